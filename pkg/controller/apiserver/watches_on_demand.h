#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>
#include "controller/apiserver/readers.h"
#include "kube/cache/shared_index_informer.h"
#include "kube/client/client.h"
#include "kube/util/mutex.h"
#include "rollout/model/blindness.h"

namespace deployment_controller::controller {

// The cache of a kind that only some Deployments need. It watches nothing until one of them reads.
// It then watches the daemon's whole scope or, if the role does not allow that, each namespace that
// has such a Deployment.
//
// Thread-safe.
template <typename T>
class WatchesOnDemand {
 public:
  static constexpr const char* kByOwner = "owner";

  struct Options {
    kube::cache::InformerOptions informer;
    std::string role;  // The folder that has the rights.
    std::string (*topic_of)(const T&) = [](const T& each) { return each.id.name; };
    std::vector<std::string> (*owners_of)(const T&) = nullptr;  // For the index kByOwner.
  };
  // Returns the topics that it has read.
  using Reading = std::function<std::vector<std::string>(const kube::cache::Lister<T>&)>;

  WatchesOnDemand(kube::client::Client client, Options options)
      : client_(std::move(client)), options_(std::move(options)) {}

  void Start(std::function<void(const std::string& key)> wake) { readers_.Start(std::move(wake)); }

  // Calls `reading`, unless the cache is blind. Until the next call for the Deployment, or Forget,
  // that is woken whenever the result may have changed.
  rollout::Blindness Read(const kube::api::Identity& deployment, const Reading& reading) {
    // It is a reader before it chooses a watch, so that it hears when that choice is outdated.
    readers_.Add(deployment.Key());
    const std::shared_ptr<Watch> watch = WatchFor(deployment.ns);
    rollout::Blindness blindness;
    readers_.Read(deployment.Key(), [&] {
      blindness = watch->FindBlindness(options_.role);
      return blindness ? std::vector<std::string>() : reading(watch->lister());
    });
    return blindness;
  }

  void Forget(const std::string& key) {
    if (!readers_.Remove(key)) return;
    const std::string ns(kube::api::SplitKey(key).first);
    {
      const kube::MutexLock lock(mutex_);
      if (by_namespace_.erase(ns) == 0) return;
    }
    readers_.WakeAllIn(ns);  // Another Deployment may just have begun to use that watch.
  }

 private:
  class Watch {
   public:
    Watch(WatchesOnDemand& owner, const std::string& ns)
        : informer_(owner.client_, OptionsIn(ns, owner.options_.informer)) {
      if (owner.options_.owners_of != nullptr)
        informer_.AddIndex(kByOwner, owner.options_.owners_of);
      const auto changed = [&owner](const T& each) {
        owner.readers_.Wake(each.id.ns, owner.options_.topic_of(each));
      };
      informer_.AddEventHandler({
          .on_add = changed,
          .on_update =
              [changed](const T& before, const T& after) {
                changed(before);
                changed(after);
              },
          .on_delete = [changed](const T& last, bool) { changed(last); },
          .on_relist =
              [this, &owner, ns] {
                if (NoteList()) owner.readers_.WakeAllIn(ns);
              },
      });
      informer_.Start();
    }

    bool IsRefused() const { return access_ == Access::kRefused; }
    const kube::cache::Lister<T>& lister() const { return informer_.lister(); }

    rollout::Blindness FindBlindness(const std::string& role) const {
      const kube::cache::InformerStatus status = informer_.Status();
      if (IsRefused() || (status.failure && status.failure->code == kube::ErrorCode::kForbidden))
        return {.problem =
                    "the daemon may not list and watch them in this namespace. Bind the role of " +
                    role + '.'};
      if (access_ == Access::kGranted && !status.out_of_reach) return {};
      if (status.synced || kube::SystemClock().Steady() - started_ < kLongestFirstList)
        return {.is_unknown = true};
      return {.problem =
                  status.failure ? status.failure->message : "their first list takes too long."};
    }

   private:
    enum class Access { kUndecided, kGranted, kRefused };
    static constexpr std::chrono::minutes kLongestFirstList{1};

    static kube::cache::InformerOptions OptionsIn(const std::string& ns,
                                                  kube::cache::InformerOptions options) {
      options.ns = ns;
      options.optional = true;
      return options;
    }

    // Returns whether the access has changed. An apiserver that is starting refuses everybody for a
    // moment, so a right that we have had is lost only by the second refusal.
    bool NoteList() {
      const Access before = access_;
      const Access refused = before == Access::kGranted ? Access::kUndecided : Access::kRefused;
      access_ = informer_.Status().out_of_reach ? refused : Access::kGranted;
      return access_ != before;
    }

    const kube::SteadyTime started_ = kube::SystemClock().Steady();
    std::atomic<Access> access_ = Access::kUndecided;
    kube::cache::SharedIndexInformer<T> informer_;
  };

  std::shared_ptr<Watch> WatchFor(const std::string& ns) {
    const kube::MutexLock lock(mutex_);
    const std::string& scope = options_.informer.ns;
    if (!whole_) whole_ = std::make_shared<Watch>(*this, scope);
    if (!whole_->IsRefused() || !scope.empty()) {
      by_namespace_.clear();
      return whole_;
    }
    std::shared_ptr<Watch>& watch = by_namespace_[ns];
    if (!watch) watch = std::make_shared<Watch>(*this, ns);
    return watch;
  }

  const kube::client::Client client_;
  const Options options_;
  Readers readers_;
  // To end a watch waits for its handlers, which take the mutex of `readers_`.
  kube::Mutex mutex_;
  std::shared_ptr<Watch> whole_ KUBE_GUARDED_BY(mutex_);
  std::map<std::string, std::shared_ptr<Watch>> by_namespace_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace deployment_controller::controller
