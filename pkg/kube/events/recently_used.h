#pragma once

#include <cstddef>
#include <list>
#include <unordered_map>
#include <utility>

namespace kube::events {

// A map that holds at most `capacity` keys, and drops the one that went unused the longest.
//
// Not thread-safe.
template <typename Key, typename Value>
class RecentlyUsed {
 public:
  explicit RecentlyUsed(size_t capacity) : capacity_(capacity) {}

  // Makes a default value for a key that is absent.
  Value& operator[](const Key& key) {
    if (const auto found = by_key_.find(key); found != by_key_.end()) {
      entries_.splice(entries_.begin(), entries_, found->second);
      return found->second->second;
    }
    if (entries_.size() >= capacity_) {
      by_key_.erase(entries_.back().first);
      entries_.pop_back();
    }
    entries_.emplace_front(key, Value());
    by_key_.emplace(key, entries_.begin());
    return entries_.front().second;
  }

 private:
  using Entries = std::list<std::pair<Key, Value>>;

  size_t capacity_;
  Entries entries_;  // The latest first.
  std::unordered_map<Key, typename Entries::iterator> by_key_;
};

}  // namespace kube::events
