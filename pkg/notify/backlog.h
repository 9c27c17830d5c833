#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <unordered_set>

#include "kube/io/byte_size.h"
#include "kube/util/clock.h"
#include "notify/message.h"

namespace deployment_controller::notify {

inline constexpr size_t kMaxBacklogBytes = 8 * kube::io::kMebibyte;

// How long to wait after so many failures in a row: 1 s, doubling up to 20 s.
kube::Duration RetryDelay(int failures);

// The news that waits for one sink. Namespaces take turns, and the news of one Deployment keeps its
// order. News stays here while it is being posted.
//
// Not thread-safe.
class Backlog {
 public:
  using Filter = std::function<bool(const rollout::News& news, kube::SteadyTime added)>;

  // Keeps a copy whose texts are printable and bounded. A namespace may hold only as much as is
  // still free, so it always leaves room for the others. Returns false if it has that much.
  bool Add(const rollout::News& news, kube::SteadyTime now);

  bool Has(const std::string& id) const { return ids_.contains(id); }
  size_t size() const { return ids_.size(); }
  std::optional<kube::SteadyTime> OldestAdded() const;

  // The next piece of news whose turn it is. It is empty if all that could go is resting.
  Batch Next(kube::SteadyTime now);
  Batch All() const;

  // Lets `news` rest, and moves its Deployment behind the others. So a message that always fails
  // holds up only its own Deployment.
  void Postpone(const rollout::News& news, kube::SteadyTime now);

  // Both return what they have removed.
  Batch Remove(const Batch& batch);
  Batch RemoveIf(const Filter& filter);

 private:
  struct Item {
    std::shared_ptr<const rollout::News> news;
    kube::SteadyTime added;
    kube::SteadyTime rests_until;
    int failures = 0;
  };
  struct Share {
    std::list<Item> items;
    size_t bytes = 0;
  };

  std::map<std::string, Share> shares_;  // By namespace. None is empty.
  std::string served_last_;              // A namespace.
  std::unordered_set<std::string> ids_;
  size_t bytes_ = 0;
};

}  // namespace deployment_controller::notify
