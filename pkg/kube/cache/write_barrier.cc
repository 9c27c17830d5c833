#include "kube/cache/write_barrier.h"

#include "kube/cache/store.h"

namespace kube::cache {

void WriteBarrier::Wrote(const api::Uid& owner, const api::ResourceVersion& version) {
  const SteadyTime now = clock_.Steady();
  const MutexLock lock(mutex_);
  if (const auto store = store_.lock()) store->NotifyAt(version);
  std::vector<Write>& writes = unseen_[owner];
  // A write can return a lower version than an earlier write did, if it changed nothing or if etcd
  // was restored in between. Both writes are then kept. One merged entry would wait for the higher
  // version or for a list after the later write, and neither may ever come.
  std::erase_if(writes, [&](const Write& write) { return write.version <= version; });
  writes.push_back({version, now});
}

bool WriteBarrier::CaughtUp(const api::Uid& owner, const Position& seen) {
  const MutexLock lock(mutex_);
  if (const auto store = store_.expired() ? seen.store.lock() : nullptr) {
    store_ = store;
    for (const auto& [each_owner, writes] : unseen_) {
      for (const Write& write : writes) store->NotifyAt(write.version);
    }
  }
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
