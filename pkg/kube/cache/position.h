#pragma once

#include <optional>

#include "kube/api/identity.h"
#include "kube/util/clock.h"

namespace kube::cache {

// Where and when a list was taken.
struct ListOrigin {
  api::ResourceVersion version;
  SteadyTime started;      // Before the first request was sent.
  bool consistent = true;  // False if the server was allowed to answer from its cache.
};

// How far a store has read. Its version goes down only if the server's did, as after a restore.
struct Position {
  api::ResourceVersion version;
  std::optional<SteadyTime> list_started;             // Of the last list that was applied.
  std::optional<SteadyTime> consistent_list_started;  // Of the last consistent one.
};

}  // namespace kube::cache
