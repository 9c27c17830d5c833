#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <vector>

#include "kube/api/identity.h"
#include "kube/cache/position.h"
#include "kube/cache/store.h"
#include "kube/util/clock.h"

namespace kube::cache::detail {

using Handler = std::function<void(const Notification&)>;

// The part of an informer that needs no server, for objects of any type. Changes pass through a
// DeltaFIFO into the store, and from there to the listeners.
class Pipeline {
 public:
  explicit Pipeline(Store& store);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  // Only the thread that feeds the Pipeline may call these. The first four only queue a change.
  void Push(Delta delta, const api::ResourceVersion& version);
  void Bookmark(const api::ResourceVersion& version);
  void Replace(std::vector<Object> objects, const ListOrigin& origin);
  void Resync();
  // Applies all that is queued to the store in one step, and passes it on to the listeners.
  void Process();

  // Once started, each listener has a thread, or else runs inline in Process and AddHandler.
  // Without a start, Deliver runs them all on the caller's thread.
  void StartListeners(bool inline_handlers);
  void StopListeners();
  void Deliver();

  // Any thread may call these.
  void AddHandler(Handler handler);
  bool HasSynced() const;
  bool WaitForListStartedSince(SteadyTime since, const std::stop_token& stop) const;
  const Store& store() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kube::cache::detail
