#include "kube/cache/pipeline.h"

#include <atomic>
#include <condition_variable>
#include <utility>

#include "kube/cache/internal/delta_fifo.h"
#include "kube/cache/internal/processor.h"
#include "kube/util/mutex.h"

namespace kube::cache::detail {

struct Pipeline::State {
  explicit State(Store& target) : store(target), fifo(target) {}

  Store& store;
  DeltaFIFO fifo;
  Processor processor;
  std::atomic<bool> synced = false;

  // Held while a batch is applied and distributed. A listener that is added meanwhile therefore
  // hears of each object exactly once.
  Mutex mutex;
  std::condition_variable_any listed;
};

Pipeline::Pipeline(Store& store) : state_(std::make_unique<State>(store)) {}
Pipeline::~Pipeline() = default;

void Pipeline::Push(Delta delta, const api::ResourceVersion& version) {
  state_->fifo.Push(std::move(delta), version);
}

void Pipeline::Bookmark(const api::ResourceVersion& version) { state_->fifo.Bookmark(version); }

void Pipeline::Replace(std::vector<Object> objects, const ListOrigin& origin) {
  state_->fifo.Replace(std::move(objects), origin);
}

void Pipeline::Resync() { state_->fifo.Resync(); }

void Pipeline::Process() {
  DeltaFIFO::Batch batch = state_->fifo.PopAll();

  MutexLock lock(state_->mutex);
  std::vector<Notification> notifications =
      state_->store.Apply(std::move(batch.deltas), &state_->fifo.position());
  if (batch.has_list) {
    notifications.push_back({Notification::Type::kRelist});
    state_->synced = true;
    state_->listed.notify_all();
  }
  if (notifications.empty()) return;
  state_->processor.Distribute(std::move(notifications));
  lock.unlock();
  state_->processor.DeliverIfInline();
}

void Pipeline::StartListeners(bool inline_handlers) { state_->processor.Start(inline_handlers); }
void Pipeline::StopListeners() { state_->processor.Stop(); }
void Pipeline::Deliver() { state_->processor.Deliver(); }

void Pipeline::AddHandler(Handler handler) {
  std::vector<Notification> backlog;
  MutexLock lock(state_->mutex);
  for (Object& object : state_->store.List()) {
    backlog.push_back({Notification::Type::kAdd, std::move(object)});
  }
  if (state_->synced) backlog.push_back({Notification::Type::kRelist});
  const auto catch_up = state_->processor.AddListener(std::move(handler), std::move(backlog));
  lock.unlock();
  catch_up();
}

bool Pipeline::HasSynced() const { return state_->synced; }

bool Pipeline::WaitForListStartedSince(SteadyTime since, const std::stop_token& stop) const {
  MutexLock lock(state_->mutex);
  return state_->listed.wait(lock, stop,
                             [&] { return state_->store.position().list_started >= since; });
}

const Store& Pipeline::store() const { return state_->store; }

}  // namespace kube::cache::detail
