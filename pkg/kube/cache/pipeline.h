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

// An informer without its source: DeltaFIFO -> store -> listeners, for objects of any type.
class Pipeline {
 public:
  explicit Pipeline(Store& store);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  // For the one thread that feeds it. The first four only queue.
  void Push(Delta delta, const api::ResourceVersion& version);
  void Bookmark(const api::ResourceVersion& version);
  void Replace(std::vector<Object> objects, const ListOrigin& origin);
  void Resync();
  // Applies all that is queued to the store in one step, and passes it on to the listeners' queues.
  void Process();

  // Either give each listener a thread, or run them all on the caller's with Deliver.
  void StartListeners();
  void StopListeners();
  void Deliver();

  // For any thread.
  void AddHandler(Handler handler);
  bool HasSynced() const;
  bool WaitForListStartedSince(SteadyTime since, const std::stop_token& stop) const;
  const Store& store() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kube::cache::detail
