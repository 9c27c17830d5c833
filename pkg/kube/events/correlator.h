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

namespace kube::events {

// Turns occurrences into as few Events as Kubernetes' own controllers would:
//
// - One that repeats raises the count of its Event.
// - From the tenth distinct message for an object, type and reason, all share one Event, until ten
//   minutes pass without any.
// - An object may send 25 of each type, and regains one every five minutes.
//
// Not thread-safe.
class Correlator {
 public:
  static constexpr size_t kRememberedKeys = 4096;

  // The Event to write, or nothing if the object has spent its allowance.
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
  bool SpendAllowance(Hash object, SteadyTime now);
  std::string NewName(const Occurrence& occurrence);

  RecentlyUsed<Hash, Similar> similar_{kRememberedKeys};
  RecentlyUsed<Hash, Series> series_{kRememberedKeys};
  RecentlyUsed<Hash, SteadyTime> allowance_full_at_{kRememberedKeys};
  uint64_t last_stamp_ = 0;
};

}  // namespace kube::events
