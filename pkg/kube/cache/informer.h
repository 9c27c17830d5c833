#pragma once

#include <functional>
#include <string>
#include <utility>

#include "kube/cache/indexer.h"
#include "kube/cache/lister.h"
#include "kube/cache/pipeline.h"

namespace kube::cache {

// Any of these may be left empty. They are called one at a time, in order, after the store has
// changed, so the store may be ahead of their arguments but never behind.
template <typename T>
struct EventHandler {
  std::function<void(const T& object)> on_add;

  // On a resync, `before` and `after` are the same object. They always have the same UID.
  std::function<void(const T& before, const T& after)> on_update;

  // If the deletion itself was missed, `last` is merely the last state that was seen.
  std::function<void(const T& last, bool final_state_unknown)> on_delete;

  // Follows the changes of every list, the first too, even if there were none.
  std::function<void()> on_relist;
};

// A store that follows the server, and the listeners that hear of its changes: all that a
// controller needs from a SharedIndexInformer, or from a ManualInformer in a test.
//
// Thread-safe.
template <typename T>
class Informer {
 public:
  Informer(const Informer&) = delete;
  Informer& operator=(const Informer&) = delete;

  // A handler that comes late first gets an on_add for each stored object. What it refers to must
  // live until the informer has stopped.
  void AddEventHandler(EventHandler<T> handler) {
    pipeline_.AddHandler([handler = std::move(handler)](const detail::Notification& notification) {
      Dispatch(handler, notification);
    });
  }

  void AddIndex(const std::string& name, IndexFunction<T> values_of) {
    indexer_.AddIndex(name, std::move(values_of));
  }

  const Lister<T>& lister() const { return indexer_; }

  // Whether the store holds a whole list. Handlers may not have heard of all of it yet.
  bool HasSynced() const { return pipeline_.HasSynced(); }

 protected:
  Informer() : pipeline_(indexer_.store()) {}
  ~Informer() = default;
  detail::Pipeline& pipeline() { return pipeline_; }

 private:
  static void Dispatch(const EventHandler<T>& handler, const detail::Notification& what) {
    using detail::As;
    using Type = detail::Notification::Type;
    switch (what.type) {
      case Type::kAdd:
        if (handler.on_add) handler.on_add(As<T>(what.object));
        break;
      case Type::kUpdate:
        if (handler.on_update) handler.on_update(As<T>(what.before), As<T>(what.object));
        break;
      case Type::kDelete:
      case Type::kDeleteUnknown:
        if (handler.on_delete) handler.on_delete(As<T>(what.object), what.type != Type::kDelete);
        break;
      case Type::kRelist:
        if (handler.on_relist) handler.on_relist();
        break;
    }
  }

  Indexer<T> indexer_;
  detail::Pipeline pipeline_;
};

}  // namespace kube::cache
