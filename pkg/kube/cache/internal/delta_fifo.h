#pragma once

#include <set>
#include <vector>

#include "kube/api/identity.h"
#include "kube/cache/position.h"
#include "kube/cache/store.h"

namespace kube::cache::detail {

// What the server has said and the store has not applied yet. The store takes all of it in one
// step, so deltas simply keep their order of arrival, with no grouping by key to pay for.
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

  // Queues what it takes to turn the store into `objects`, and nothing for an equal object.
  void Replace(std::vector<Object> objects, const ListOrigin& origin);

  // Queues a kSync for each stored object that has no delta waiting.
  void Resync();

  Batch PopAll();

  // Where the store stands once it has applied all that was ever queued.
  const Position& position() const { return position_; }

 private:
  std::set<Object, KeyOrder> QueuedObjects() const;

  const Store& known_;
  Batch queued_;
  Position position_;
};

}  // namespace kube::cache::detail
