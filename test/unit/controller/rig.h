#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "controller/reconciler.h"
#include "kube/cache/manual_informer.h"
#include "test/support/fixtures/objects.h"

namespace deployment_controller::controller {

// A manual clock whose wall time can also jump by itself.
struct SteppingClock final : kube::Clock {
  kube::SteadyTime Steady() const override { return manual.Steady(); }
  kube::WallTime Wall() const override { return manual.Wall() + wall_step; }
  void Advance(kube::Duration duration) { manual.Advance(duration); }

  kube::ManualClock manual;
  kube::Duration wall_step{};
};

// A real Reconciler over a Scene that plays the apiserver. Its caches hear of changes only at Sync.
class Rig final : public Cluster {
 public:
  // In coexist mode, `managed` says whether the namespace has the label. Any `network` must
  // outlive the rig, and its changes drain at once.
  explicit Rig(fixtures::Scene initial, Mode mode = Mode::kManage, bool managed = true,
               traffic::NetworkApi* network = nullptr);

  // Gives the objects that a test has edited a new version, and lets the caches catch up.
  void Sync();

  // For coexist mode, which starts with a fence that knows marks.
  void SetManaged(bool managed);
  void SetFence(const apps::FencePolicy& policy);

  // Lets the cache hear of another Deployment. Without a selector, it causes no request.
  void PublishNeighbour(apps::Deployment neighbour);

  // Reconciles whatever is due. Returns the requests that this made.
  fixtures::Lines Drain();
  // The same for only the next key, which must be due.
  fixtures::Lines RunOnePass();

  // Syncs and drains, ten times a second.
  fixtures::Lines Run(kube::Duration duration);

  std::string ReasonOf(std::string_view condition) const;

  fixtures::Scene scene;
  // Answers requests that start with the text. `applied` makes it a lost reply.
  struct Fault {
    std::string request;
    kube::Error error;
    bool applied = false;
  };
  std::optional<Fault> fault;
  std::function<void()> on_request;
  std::string status_reply_template;       // If set, replies to status writes have it.
  std::string undo_brings_image;           // If set, a rollback gives the template this one.
  bool admission_pins_template = false;    // A rollback succeeds, and changes nothing.
  std::vector<apps::PodEvent> pod_events;  // Every pod has these.
  bool answers_for_events = true;          // Otherwise reads of Events hang.
  fixtures::Lines events;                  // Their reasons.
  Report last_report;
  SteppingClock clock;
  OtherController other;
  kube::workqueue::WorkQueue queue{{}, clock};

 private:
  kube::Result<apps::Deployment> GetDeployment(const kube::api::Identity& id) override;
  kube::Result<StoredReplicaSet> GetReplicaSet(const std::string& ns,
                                               const std::string& name) override;
  kube::Result<std::vector<apps::Pod>> ListPods(const apps::Deployment& deployment) override;
  kube::Result<apps::PodEvents> ListPodEvents(const kube::api::Identity& pod) override;
  kube::Result<StoredReplicaSet> CreateReplicaSet(const apps::Deployment& owner,
                                                  const apps::NewReplicaSet& wanted) override;
  kube::Result<StoredReplicaSet> PatchReplicaSet(const apps::ReplicaSet& replica_set,
                                                 const ReplicaSetPatch& patch) override;
  kube::Result<void> DeleteReplicaSet(const apps::ReplicaSet& replica_set) override;
  kube::Result<apps::Deployment> RollBack(const apps::Deployment& deployment,
                                          const rollout::RollBack& edit) override;
  kube::Result<apps::Deployment> ReturnFields(const apps::Deployment& deployment) override;
  kube::Result<apps::Deployment> PatchStatus(const apps::Deployment& deployment,
                                             const rollout::StatusUpdate& update) override;

  void RunPass(const std::string& key);
  template <typename Apply>
  auto Serve(const std::string& request, const Apply& apply) -> decltype(apply());
  template <typename T>
  void Publish(kube::cache::ManualInformer<T>& informer, T& object);
  apps::ReplicaSet* Find(const std::string& name);
  kube::api::ResourceVersion NextVersion() {
    return kube::api::ResourceVersion(std::to_string(++version_));
  }

  int version_ = 1;
  fixtures::Lines requests_;
  kube::cache::ManualInformer<apps::Deployment> deployments_;
  kube::cache::ManualInformer<apps::ReplicaSet> replica_sets_;
  kube::cache::ManualInformer<apps::Pod> pods_;
  kube::cache::ManualInformer<apps::Namespace> namespaces_;
  kube::cache::ManualInformer<apps::FencePolicy> policies_;
  kube::cache::ManualInformer<apps::FenceBinding> bindings_;
  Fence fence_{{namespaces_, policies_, bindings_}, clock};
  Reconciler reconciler_;
};

}  // namespace deployment_controller::controller
