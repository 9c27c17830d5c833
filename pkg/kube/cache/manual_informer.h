#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "kube/api/identity.h"
#include "kube/cache/informer.h"
#include "kube/cache/position.h"

namespace kube::cache {

// An informer for tests and simulations. It has the real DeltaFIFO, Indexer and listeners, but no
// server, thread or clock. The caller feeds it in place of a Reflector, and decides when each stage
// runs.
//
// Not thread-safe.
template <typename T>
class ManualInformer : public Informer<T> {
 public:
  // These only queue a change. As in a watch, a deleted object carries the version of its deletion.
  void Add(T object) { Push(detail::Delta::Type::kAdded, std::move(object)); }
  void Update(T object) { Push(detail::Delta::Type::kUpdated, std::move(object)); }
  void Delete(T object) { Push(detail::Delta::Type::kDeleted, std::move(object)); }
  void Bookmark(const api::ResourceVersion& version) { this->pipeline().Bookmark(version); }
  void Resync() { this->pipeline().Resync(); }
  void Replace(std::vector<T> objects, const ListOrigin& origin) {
    std::vector<detail::Object> shared;
    shared.reserve(objects.size());
    for (T& object : objects) shared.push_back(detail::ToObject(std::move(object)));
    this->pipeline().Replace(std::move(shared), origin);
  }

  // Applies what is queued to the store.
  void Process() { this->pipeline().Process(); }

  // Calls the handlers for what has been processed, until no notification is left.
  void Deliver() { this->pipeline().Deliver(); }

  void Flush() {
    Process();
    Deliver();
  }

 private:
  void Push(detail::Delta::Type type, T object) {
    const api::ResourceVersion version = object.id.version;
    this->pipeline().Push({type, detail::ToObject(std::move(object))}, version);
  }
};

}  // namespace kube::cache
