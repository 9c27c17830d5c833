#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <memory_resource>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "kube/cache/object.h"
#include "kube/cache/position.h"
#include "kube/util/mutex.h"

namespace kube::cache::detail {

// What the server said about one object.
struct Delta {
  enum class Type {
    kAdded,
    kUpdated,
    kDeleted,
    kReplaced,  // A list contained the object.
    kVanished,  // A list lacked the object, so it was deleted and its final state is unknown.
    kSync,
  };
  Type type;
  Object object;
};

// What a delta turned out to mean, given what the store held.
struct Notification {
  enum class Type { kAdd, kUpdate, kDelete, kDeleteUnknown, kRelist };
  Type type;
  Object object;
  Object before;  // For kUpdate.
};

// Orders objects by namespace and then name, which it reads from the objects themselves.
struct KeyOrder {
  using is_transparent = void;
  using Key = ObjectKey;

  static const Key& KeyOf(const Key& key) { return key; }
  Key KeyOf(const Object& object) const { return type->key(object); }
  bool operator()(const auto& a, const auto& b) const { return KeyOf(a) < KeyOf(b); }

  const ObjectType* type;
};

// The storage behind Indexer and Lister, for objects of any type. An object costs one tree node,
// and one pointer for each of its index values. The tree is ordered by namespace, so finding a
// namespace's objects needs no index.
//
// Thread-safe.
class Store {
 public:
  using IndexFunction = std::function<std::vector<std::string>(const Object&)>;

  explicit Store(const ObjectType& type) : order_{&type}, objects_(order_, &nodes_) {}

  void AddIndex(const std::string& name, IndexFunction values_of);
  Result<void> CheckIndexes() const;

  // Applies all of `deltas` in one step, and moves to `position` if there is one.
  std::vector<Notification> Apply(std::vector<Delta> deltas, const Position* position = nullptr);

  // Makes the update that brings `version` a notification even if the type calls it unchanged.
  void NotifyAt(const api::ResourceVersion& version);

  Object Get(const KeyOrder::Key& key) const;
  std::vector<Object> List() const;
  // The objects that are not among `sorted`.
  std::vector<Object> Without(const std::vector<Object>& sorted) const;
  std::vector<Object> InNamespace(std::string_view ns) const;
  bool HasAnyIn(std::string_view ns) const;
  std::vector<Object> ByIndex(std::string_view name, const std::string& value) const;
  size_t CountByIndex(std::string_view name, const std::string& value) const;
  Position position() const;
  size_t size() const { return size_; }
  const KeyOrder& order() const { return order_; }

 private:
  using Objects = std::pmr::set<Object, KeyOrder>;

  struct Index {
    void Insert(const Object* slot, const std::vector<std::string>& values);
    void Erase(const Object* slot, const std::vector<std::string>& values);

    IndexFunction values_of;
    // Each bucket is a sorted list of pointers into objects_.
    std::unordered_map<std::string, std::vector<const Object*>> buckets;
  };

  void ApplyOne(Delta delta, std::vector<Notification>& notifications) KUBE_REQUIRES(mutex_);
  void Insert(Objects::iterator hint, const Object& object) KUBE_REQUIRES(mutex_);
  void Swap(Objects::iterator slot, const Object& object) KUBE_REQUIRES(mutex_);
  Objects::iterator Erase(Objects::iterator slot) KUBE_REQUIRES(mutex_);

  const KeyOrder order_;
  std::atomic<size_t> size_ = 0;

  mutable Mutex mutex_;
  // From malloc, each node of the tree would take a third more.
  std::pmr::unsynchronized_pool_resource nodes_{
      {.max_blocks_per_chunk = 1024, .largest_required_pool_block = 64}};
  Objects objects_ KUBE_GUARDED_BY(mutex_);
  std::map<std::string, Index, std::less<>> indexes_ KUBE_GUARDED_BY(mutex_);
  Result<void> index_conflict_ KUBE_GUARDED_BY(mutex_);
  Position position_ KUBE_GUARDED_BY(mutex_);
  // The versions that were given to NotifyAt. Each is dropped when the position reaches it.
  std::set<api::ResourceVersion> notify_at_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace kube::cache::detail
