#pragma once

#include <cstddef>
#include <memory>
#include <unordered_map>
#include <vector>

#include "kube/api/identity.h"
#include "kube/cache/position.h"
#include "kube/util/clock.h"
#include "kube/util/mutex.h"

namespace kube::cache {

// Tells whether a store has seen an owner's own writes yet. A controller that waits for this never
// decides from a cache that lacks its previous decision. Versions can be compared only within one
// resource, so each store needs a barrier of its own.
//
// The informer's handlers get the update that each write causes, even if the type's Unchanged would
// hide it, so that they can wake the owner.
//
// Thread-safe.
class WriteBarrier {
 public:
  explicit WriteBarrier(const Clock& clock = SystemClock()) : clock_(clock) {}

  // Call this after each successful write, with the version that the write returned.
  void Wrote(const api::Uid& owner, const api::ResourceVersion& version);

  // Whether the store has seen all of the owner's writes. A write is seen once the store has
  // reached its version. It is also seen once the store has applied a consistent list that was
  // started after the write, because a restored server may never reach that version again. Seen
  // writes are forgotten. Read `seen` from the store first, and the objects afterwards.
  bool CaughtUp(const api::Uid& owner, const Position& seen);

  void Forget(const api::Uid& owner);

  // The number of owners with writes outstanding.
  size_t size() const;

 private:
  struct Write {
    api::ResourceVersion version;
    SteadyTime returned;
  };

  const Clock& clock_;
  mutable Mutex mutex_;
  std::weak_ptr<detail::Store> store_
      KUBE_GUARDED_BY(mutex_);  // CaughtUp learns it from a position.
  std::unordered_map<api::Uid, std::vector<Write>> unseen_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace kube::cache
