#include "kube/cache/write_barrier.h"

namespace kube::cache {

void WriteBarrier::Wrote(const api::Uid& owner, const api::ResourceVersion& version) {
  const SteadyTime now = clock_.Steady();
  const MutexLock lock(mutex_);
  std::vector<Write>& writes = unseen_[owner];
  // A write with a lower version is a no-op, or follows a restore. Merging it into the higher one
  // would then ask for a version and a list that may both never come.
  std::erase_if(writes, [&](const Write& write) { return write.version <= version; });
  writes.push_back({version, now});
}

bool WriteBarrier::CaughtUp(const api::Uid& owner, const Position& seen) {
  const MutexLock lock(mutex_);
  const auto entry = unseen_.find(owner);
  if (entry == unseen_.end()) return true;

  std::erase_if(entry->second, [&](const Write& write) {
    return seen.version >= write.version || seen.consistent_list_started > write.returned;
  });
  if (!entry->second.empty()) return false;
  unseen_.erase(entry);
  return true;
}

void WriteBarrier::Forget(const api::Uid& owner) {
  const MutexLock lock(mutex_);
  unseen_.erase(owner);
}

size_t WriteBarrier::size() const {
  const MutexLock lock(mutex_);
  return unseen_.size();
}

}  // namespace kube::cache
