#pragma once

#include <memory>
#include <optional>

#include "kube/api/identity.h"
#include "kube/util/clock.h"

namespace kube::cache {

namespace detail {
class Store;
}

// Where and when a list was taken.
struct ListOrigin {
  api::ResourceVersion version;
  SteadyTime started;      // Taken before the first request was sent.
  bool consistent = true;  // False if the server was allowed to answer from its cache.
};

// How far a store has read. The version goes down only if the server's version did, as after an
// etcd restore.
struct Position {
  api::ResourceVersion version;
  std::optional<SteadyTime> list_started;  // When the last list that the store applied was started.
  // When the last consistent list that the store applied was started.
  std::optional<SteadyTime> consistent_list_started;
  // The store that has this position. A lister sets it, and only a WriteBarrier uses it.
  std::weak_ptr<detail::Store> store{};
};

}  // namespace kube::cache
