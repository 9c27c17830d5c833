#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kube/api/identity.h"
#include "kube/cache/object.h"
#include "kube/cache/position.h"
#include "kube/cache/store.h"

namespace kube::cache {

// Reads an Indexer. Each call sees the Indexer at one moment, and never in the middle of a relist.
// Results are ordered by namespace and then by name.
//
// Thread-safe. Copies read the same objects, and keep them alive.
template <typename T>
class Lister {
 public:
  // Null if there is no such object.
  Ptr<T> Get(std::string_view key) const { return Cast(store_->Get(api::SplitKey(key))); }
  Ptr<T> Get(std::string_view ns, std::string_view name) const {
    return Cast(store_->Get({ns, name}));
  }

  std::vector<Ptr<T>> List() const { return Cast(store_->List()); }
  // Visits what List would return. Of a packed type it holds only one object unpacked at a time.
  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (const detail::Object& object : store_->List()) visit(detail::As<T>(object));
  }
  std::vector<Ptr<T>> InNamespace(std::string_view ns) const {
    return Cast(store_->InNamespace(ns));
  }
  // Unlike InNamespace, this copies no object.
  bool HasAnyIn(std::string_view ns) const { return store_->HasAnyIn(ns); }

  // Naming an index that was never added is a bug, and throws.
  std::vector<Ptr<T>> ByIndex(std::string_view index, const std::string& value) const {
    return Cast(store_->ByIndex(index, value));
  }

  size_t CountByIndex(std::string_view index, const std::string& value) const {
    return store_->CountByIndex(index, value);
  }

  // Never waits, even while a large list is applied.
  size_t size() const { return store_->size(); }

  // How far the store has read. Objects that are read after this call are at least as new as the
  // position that it returned.
  Position position() const {
    Position position = store_->position();
    position.store = store_;
    return position;
  }

 protected:
  explicit Lister(std::shared_ptr<detail::Store> store) : store_(std::move(store)) {}
  detail::Store& store() const { return *store_; }

 private:
  static Ptr<T> Cast(detail::Object object) { return detail::ToPtr<T>(std::move(object)); }
  static std::vector<Ptr<T>> Cast(std::vector<detail::Object> objects) {
    std::vector<Ptr<T>> typed;
    typed.reserve(objects.size());
    for (detail::Object& object : objects) typed.push_back(Cast(std::move(object)));
    return typed;
  }

  std::shared_ptr<detail::Store> store_;
};

}  // namespace kube::cache
