#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "apps/meta.h"
#include "apps/pod.h"
#include "apps/replica_set.h"

// Why a Deployment is not getting where it should. Pure: no I/O and no clock.
namespace deployment_controller::diagnosis {

// Of several that apply, the first wins.
inline constexpr std::string_view kReasons[] = {"WriteRefused",
                                                "FailedCreate",
                                                "ImagePullBackOff",
                                                "InvalidImageName",
                                                "CreateContainerConfigError",
                                                "CrashLoopBackOff",
                                                "Unschedulable",
                                                "PodsTerminating",
                                                "NotReady"};

struct Stall {
  std::string reason;
  std::string message;

  bool operator==(const Stall&) const = default;
};

struct Evidence {
  std::optional<std::string> refused_write;
  std::vector<const apps::ReplicaSet*> replica_sets;  // Those to blame first come first.
  std::vector<const apps::Pod*> pods;
  std::optional<std::chrono::seconds> deadline;
  // The stall on record. It holds steady while the kubelet alternates between attempts and waits.
  std::optional<Stall> reported;
};

struct Diagnosis {
  std::optional<Stall> stall;
  std::optional<apps::Timestamp> recheck_at;  // When time alone may change the answer.
};

Diagnosis Diagnose(const Evidence& evidence, apps::Timestamp now);

}  // namespace deployment_controller::diagnosis
