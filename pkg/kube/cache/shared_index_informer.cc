#include "kube/cache/shared_index_informer.h"

#include <thread>
#include <utility>

#include "kube/cache/internal/reflector.h"
#include "kube/util/mutex.h"

namespace kube::cache {
namespace {

detail::ListWatch ListWatchOf(const client::Client& client, const client::Target& target) {
  return {
      .list = [=](const auto&... arguments) { return client.List(target, arguments...); },
      .watch = [=](const auto&... arguments) { return client.Watch(target, arguments...); },
  };
}

}  // namespace

struct SharedInformer::State {
  State(const client::Client& client, const api::Resource& resource, detail::Decoder decode,
        const InformerOptions& options, detail::Pipeline& sink)
      : plural(resource.plural),
        inline_handlers(options.inline_handlers),
        pipeline(sink),
        reflector(plural, ListWatchOf(client, {resource, options.ns}), decode, options, sink,
                  SystemClock()) {}

  const std::string plural;
  const bool inline_handlers;
  detail::Pipeline& pipeline;
  detail::Reflector reflector;

  Mutex mutex;
  bool may_start KUBE_GUARDED_BY(mutex) = true;
  std::jthread thread KUBE_GUARDED_BY(mutex);
};

SharedInformer::SharedInformer(const client::Client& client, const api::Resource& resource,
                               detail::Decoder decode, const InformerOptions& options,
                               detail::Pipeline& sink)
    : state_(std::make_unique<State>(client, resource, decode, options, sink)) {}

SharedInformer::~SharedInformer() { Stop(); }

void SharedInformer::Start() {
  const MutexLock lock(state_->mutex);
  if (!std::exchange(state_->may_start, false)) return;
  state_->pipeline.StartListeners(state_->inline_handlers);
  state_->thread =
      std::jthread([this](const std::stop_token& stop) { state_->reflector.ListAndWatch(stop); });
}

void SharedInformer::Stop() {
  const MutexLock lock(state_->mutex);
  state_->may_start = false;
  state_->thread.request_stop();
  state_->pipeline.StopListeners();
  state_->thread = {};
}

void SharedInformer::RequestRelist(SteadyTime since) { state_->reflector.RequestRelist(since); }

bool SharedInformer::WaitForListStartedSince(SteadyTime since, const std::stop_token& stop) const {
  return state_->pipeline.WaitForListStartedSince(since, stop);
}

Result<void> SharedInformer::CheckIndexes() const {
  return state_->pipeline.store().CheckIndexes();
}

InformerStatus SharedInformer::Status() const {
  return {.resource = state_->plural,
          .size = state_->pipeline.store().size(),
          .synced = state_->pipeline.HasSynced(),
          .failure = state_->reflector.failure(),
          .out_of_reach = state_->reflector.out_of_reach()};
}

}  // namespace kube::cache
