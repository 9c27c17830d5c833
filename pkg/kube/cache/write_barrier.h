#pragma once

#include <cstddef>
#include <unordered_map>
#include <vector>

#include "kube/api/identity.h"
#include "kube/cache/position.h"
#include "kube/util/clock.h"
#include "kube/util/mutex.h"

namespace kube::cache {

// Holds an owner back until one store has seen that owner's writes, so that nothing is decided from
// a view older than the previous decision. Versions compare only within a resource, so each store
// needs a barrier of its own.
//
// Thread-safe.
class WriteBarrier {
 public:
  explicit WriteBarrier(const Clock& clock = SystemClock()) : clock_(clock) {}

  // Call it once the write has returned `version`.
  void Wrote(const api::Uid& owner, const api::ResourceVersion& version);

  // A write is seen once the store has reached its version, or has applied a consistent list that
  // was started after it: a restored server may never reach that version again. Seen writes are
  // forgotten. Read `seen` from the store before reading the objects it vouches for.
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
  std::unordered_map<api::Uid, std::vector<Write>> unseen_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace kube::cache
