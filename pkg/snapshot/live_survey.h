#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <thread>
#include <vector>
#include "kube/cache/shared_informer_factory.h"
#include "kube/util/mutex.h"
#include "snapshot/holdings.h"
#include "snapshot/survey.h"

namespace deployment_controller::snapshot {

// A survey of many Deployments that follows the cluster with informers. After the first lists, its
// cost depends on what changes, and not on how much there is. What the user may list but not watch
// is listed again every second. Its snapshots have no routes, ConfigMaps or Events, and so show
// what the daemon has stored about those.
//
// A key is a Deployment's "namespace/name". Only one thread may use it.
class LiveSurvey {
 public:
  // It goes by the scope's namespace and label selector. It fails if that cannot be listed.
  static kube::Result<std::unique_ptr<LiveSurvey>> Start(const kube::client::Client& client,
                                                         const SurveyScope& scope);

  // Returns the keys of the Deployments that have come, changed or gone since the last call. There
  // are none until every kind has been listed.
  std::set<std::string> TakeChanges();

  // Returns false if the Deployment is gone, or is no longer selected.
  bool Visit(const std::string& key, const SurveyVisitor& visit);

  bool is_filled() const { return awaited_lists_.empty(); }

  // Why the cluster cannot be followed just now, or an empty text.
  std::string Trouble() const;

 private:
  LiveSurvey(const kube::client::Client& client, const SurveyScope& scope);

  template <typename T>
  void Follow(const kube::cache::InformerOptions& options);
  void FollowSelection(const kube::cache::InformerOptions& options);
  std::function<void()> AwaitList(const kube::cache::SharedInformer& informer);
  void Enqueue(std::function<void()> change);
  void KeepProbing(const std::stop_token& stop);
  kube::Result<void> Probe(const std::stop_token& stop);

  const kube::client::Client client_;
  const SurveyScope scope_;
  Holdings holdings_;
  std::set<const kube::cache::SharedInformer*> awaited_lists_;
  std::set<std::string> selected_;  // It is used only with a label selector.
  std::set<std::string> reselected_;

  mutable kube::Mutex mutex_;
  // The informers' threads leave their changes here, and TakeChanges applies them.
  std::vector<std::function<void()>> queue_ KUBE_GUARDED_BY(mutex_);
  std::string probe_failure_ KUBE_GUARDED_BY(mutex_);

  // These come last, so that their threads end before the other members do.
  kube::cache::SharedInformerFactory factory_;
  std::jthread prober_;
};

}  // namespace deployment_controller::snapshot
