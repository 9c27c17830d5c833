#pragma once

#include <set>
#include <vector>

#include "kube/api/identity.h"
#include "kube/cache/position.h"
#include "kube/cache/store.h"

namespace kube::cache::detail {

// Queues the changes that the server has reported and the store has not applied yet. The store
// applies the whole queue in one step, so the deltas stay in their order of arrival and need no
// grouping by key.
//
// Not thread-safe: the thread that fills it also drains it.
class DeltaFIFO {
 public:
  struct Batch {
    std::vector<Delta> deltas;
    bool has_list = false;
  };

  explicit DeltaFIFO(const Store& known) : known_(known) {}

  void Push(Delta delta, const api::ResourceVersion& version);
  void Bookmark(const api::ResourceVersion& version);

  // Queues the deltas that turn the store's contents into `objects`. An object that equals the
  // stored one gets no delta.
  void Replace(std::vector<Object> objects, const ListOrigin& origin);

  // Queues a kSync for each stored object that has no delta waiting.
  void Resync();

  Batch PopAll();

  // The position that the store will have once it has applied everything in the queue.
  const Position& position() const { return position_; }

 private:
  std::set<Object, KeyOrder> QueuedObjects() const;

  const Store& known_;
  Batch queued_;
  Position position_;
};

}  // namespace kube::cache::detail
