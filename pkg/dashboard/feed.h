#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <utility>
#include "commands/live_list.h"
#include "kube/util/clock.h"
#include "kube/util/mutex.h"

namespace deployment_controller::dashboard {

// The explanation of every Deployment, as JSON. Each change has a number, so that a page can ask
// for only those that it lacks.
//
// Thread-safe.
class Feed {
 public:
  // A page that has missed more deletions than this gets the whole list again.
  static constexpr size_t kMostRememberedDeletions = 1000;

  explicit Feed(const kube::Clock& clock = kube::SystemClock()) : clock_(clock) {}

  // `trouble` is why the cluster cannot be followed just now, or an empty text.
  void Apply(const commands::LiveList::Changes& changes, bool is_filled,
             const std::string& trouble);

  // The JSON that `Changes` in web/types.d.ts describes, for a page that has seen change `seen`.
  std::string After(uint64_t seen) const;

 private:
  struct Item {
    uint64_t change = 0;
    kube::SteadyTime explained;
    std::string json;
  };

  const kube::Clock& clock_;
  mutable kube::Mutex mutex_;
  uint64_t latest_ KUBE_GUARDED_BY(mutex_) = 0;
  std::map<std::string, Item> items_ KUBE_GUARDED_BY(mutex_);
  std::deque<std::pair<uint64_t, std::string>> deletions_ KUBE_GUARDED_BY(mutex_);
  uint64_t last_forgotten_ KUBE_GUARDED_BY(mutex_) = 0;
  bool is_filled_ KUBE_GUARDED_BY(mutex_) = false;
  std::string trouble_ KUBE_GUARDED_BY(mutex_);
  kube::SteadyTime last_live_ KUBE_GUARDED_BY(mutex_) = clock_.Steady();
};

}  // namespace deployment_controller::dashboard
