#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kube/api/timestamp.h"
#include "kube/events/event.h"
#include "kube/events/recently_used.h"
#include "kube/util/clock.h"
#include "kube/util/token_bucket.h"

namespace kube::events {

// Turns occurrences into as few Events as Kubernetes' own controllers would:
//
// - An occurrence that repeats an earlier one raises the count of that Event.
// - From the tenth distinct message for an object, type and reason, the messages share one Event.
//   That ends when ten minutes pass without such a message.
// - An object may send a burst of 25 Events of each type, and then one every five minutes.
// - Milestones are never combined, and have a burst of 150 of their own.
//
// Not thread-safe.
class Correlator {
 public:
  static constexpr size_t kRememberedKeys = 4096;

  // Returns the Event to write, or nothing if the object is over its rate limit.
  std::optional<Event> Correlate(Occurrence occurrence, SteadyTime now);

 private:
  // Hashes stand in for texts, which bounds the memory. A collision would only merge two counts.
  using Hash = size_t;

  struct Similar {
    std::vector<Hash> messages;
    SteadyTime last;
  };
  struct Series {
    std::string name;
    api::Timestamp first_time;
    int32_t count = 0;
    bool sent = false;
  };

  bool ShouldCombine(Hash reason, Hash message, SteadyTime now);
  std::string NewName(const Occurrence& occurrence);

  RecentlyUsed<Hash, Similar> similar_{kRememberedKeys};
  RecentlyUsed<Hash, Series> series_{kRememberedKeys};
  RecentlyUsed<Hash, TokenBucket> buckets_{kRememberedKeys};
  uint64_t last_stamp_ = 0;
};

}  // namespace kube::events
