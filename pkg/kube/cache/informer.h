#pragma once

#include <functional>
#include <string>
#include <utility>

#include "kube/cache/indexer.h"
#include "kube/cache/lister.h"
#include "kube/cache/pipeline.h"

namespace kube::cache {

// Any of these callbacks may be left empty. They are called one at a time, in order, after the
// store has changed. The store may therefore be newer than their arguments, but is never older.
template <typename T>
struct EventHandler {
  std::function<void(const T& object)> on_add;

  // On a resync, `before` and `after` are the same object, or copies of it if the type is packed.
  // They always have the same UID.
  std::function<void(const T& before, const T& after)> on_update;

  // `final_state_unknown` means that the informer missed the deletion itself. `last` is then only
  // the last state that it saw.
  std::function<void(const T& last, bool final_state_unknown)> on_delete;

  // Called after the callbacks for a list's changes. This happens for every list, including the
  // first and those that changed nothing.
  std::function<void()> on_relist;
};

// A store that follows the server, together with the handlers that are told of its changes. A
// controller that takes this base class works with a SharedIndexInformer, and with a ManualInformer
// in tests.
//
// Thread-safe.
template <typename T>
class Informer {
 public:
  Informer(const Informer&) = delete;
  Informer& operator=(const Informer&) = delete;

  // A handler that is added later first gets an on_add for each object that is stored already.
  // With InformerOptions::inline_handlers, it gets those before this call returns.
  // Whatever the handler refers to must live until the informer has stopped.
  void AddEventHandler(EventHandler<T> handler) {
    pipeline_.AddHandler([handler = std::move(handler)](const detail::Notification& notification) {
      Dispatch(handler, notification);
    });
  }

  void AddIndex(const std::string& name, IndexFunction<T> values_of) {
    indexer_.AddIndex(name, std::move(values_of));
  }

  const Lister<T>& lister() const { return indexer_; }

  // Whether the store holds a whole list. The handlers may not have been called for all of it yet.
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
