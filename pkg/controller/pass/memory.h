#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "controller/pass/kept_hints.h"
#include "controller/pass/pod_event_reader.h"
#include "controller/pass/report.h"
#include "controller/pass/retry.h"
#include "diagnosis/stall.h"
#include "kube/api/identity.h"
#include "kube/util/clock.h"
#include "rollout/model/plan.h"
#include "rollout/model/snapshot.h"

namespace deployment_controller::controller {

// A write after which we do not know the state of its object. Nothing is planned until we do.
struct UnsettledWrite {
  enum class Cause {
    kNoReply,
    // A conflict on an object whose next event wakes the Deployment. That event settles the write
    // without a read.
    kWatchedConflict,
    kOtherConflict,
    // The reply showed that the object exists although the cache lacks it, or the reverse.
    kCacheWasWrong,
  };

  rollout::ObjectRef object;
  Cause cause = Cause::kNoReply;
  kube::SteadyTime at;            // When the write failed.
  rollout::ObjectVersion before;  // The object as the write expected it.
};

// A write that the WritePolicy kept us from making, and that another controller should make.
struct WithheldWrite {
  std::string description;
  kube::SteadyTime since;  // Since when every pass has withheld one write or another.
  bool overdue = false;    // The other controller has had its time.
};

// A change of the status that moves only its counts, and waits for them to come to rest.
struct UnwrittenCounts {
  apps::DeploymentCounts counts;
  kube::SteadyTime first_changed;
  kube::SteadyTime last_changed;
};

// The reads of one troubled pod's Events. diagnose.cc sets every field.
struct PodEventReads {
  kube::api::Uid pod;
  std::shared_ptr<const apps::PodEvents> known;  // From the latest read that succeeded, or null.
  PodEventReader::Answer answer;                 // It is valid while a read is under way.
  kube::SteadyTime asked;                        // When the latest read was asked for.
  bool for_recovery = false;                     // Whether a recovery has asked for it.
  int count = 0;                                 // How many reads have been asked for.
  bool forbidden = false;                        // Whether the role did not allow the latest read.
};

// How far the return of a Deployment to the built-in controller has got. See hand_back.h.
struct HandOver {
  enum class Stage : uint8_t { kTouch, kTouchAgain, kDone };

  Stage stage = Stage::kTouch;
  bool was_ours = false;      // An earlier pass of this process ran its rollouts.
  kube::SteadyTime again_at;  // When kTouchAgain is due.
  // The generation at which a pass has found that the marks no longer keep the Deployment, or 0.
  int64_t let_go_at = 0;
};

// What a request has shown of a copy of a ConfigMap, which the cache may not know yet.
struct CopyReply {
  std::shared_ptr<const apps::ConfigMap> copy;
  bool is_deleted = false;
  kube::SteadyTime at;
};

// What one Deployment's passes tell the next. It is dropped when the Deployment is deleted, and a
// restart loses it. There is one for every Deployment, so what is rare is held by a pointer.
struct Memory {
  // Tells a Deployment from an earlier one of the same name.
  kube::api::Uid uid;
  // Each pass copies them into its snapshot, and back at its end.
  KeptHints hints;
  // The executor sets it when a write fails. The next pass clears it by reading the object, unless
  // the watch has brought a newer version by then.
  std::unique_ptr<const UnsettledWrite> unsettled;
  // Set and cleared after each pass, as NextRetry says.
  std::shared_ptr<const Backoff> backoff;
  // Set and cleared after each pass, by whether it has withheld a write.
  std::unique_ptr<WithheldWrite> withheld;
  // The Reconciler sets it when the caches lack a write of ours, and clears it when a pass begins.
  std::optional<kube::SteadyTime> waiting_since;
  // Set by a pass that leaves the counts for later, and cleared once they no longer wait.
  std::unique_ptr<UnwrittenCounts> unwritten_counts;
  // The standing Warnings that have been sent. Each pass replaces them with those that still hold.
  std::vector<rollout::Event> warned;
  // The latest diagnosis, replaced by each pass that gets as far as the status. Where the status is
  // not written, this is the only record of it.
  std::unique_ptr<const diagnosis::Stall> stall;
  // Replaced at the same time. It is null unless a plan is under way.
  std::unique_ptr<const RunningPlan> plan;
  // Each diagnosis replaces it if it suspects another pod, and clears it if it suspects none.
  std::unique_ptr<PodEventReads> pod_events;
  // The LastFailure condition, from when its cause is known until a status write has stored it.
  std::unique_ptr<const apps::Condition> unwritten_failure;
  // Each write of a copy adds one, and each pass drops those that the cache has caught up with.
  std::vector<CopyReply> copy_replies;
  // In coexist mode, each pass behind the fence starts it afresh, and those outside move it on.
  HandOver hand_over;
  // The batches of writes of the passes just before, which ended only because their turn was over.
  uint8_t write_batches = 0;
  // Whether the CheckSource has a request for it.
  bool checking = false;
  // Whether the ConfigStore wakes it, and whether the TestRunner does.
  bool reads_config_maps = false;
  bool reads_tests = false;
  // Whether the latest goal was a restore, so that each restore is announced once. Each plan sets
  // it.
  bool restoring = false;
  // Whether we have begun to put its route back while we yield. Every other pass clears it.
  bool route_given_up = false;
};

}  // namespace deployment_controller::controller
