#include "notify/courier.h"

#include <utility>

#include "kube/util/error_handlers.h"
#include "notify/cloud_event.h"
#include "notify/poster.h"
#include "notify/slack.h"

namespace deployment_controller::notify {

Courier::Courier(std::string name, const Sink& sink, const Context& context)
    : name_(std::move(name)), context_(context), sink_(std::make_shared<const Sink>(sink)) {
  // An alert sees the first loss only if the series was 0 before.
  for (const char* result : {"delivered", "rejected", "expired", "overflow"}) Count(result);
}

void Courier::Configure(const Sink& sink) {
  kube::MutexLock lock(mutex_);
  sink_ = std::make_shared<const Sink>(sink);
  const Batch dropped = outbox_.Restrict(sink);
  lock.unlock();
  changed_.notify_one();
  if (!dropped.empty()) Finish(dropped, "disallowed");
}

bool Courier::Admits(const std::string& ns) const {
  const kube::MutexLock lock(mutex_);
  return sink_->Admits(ns);
}

bool Courier::Send(const rollout::News& news) {
  const kube::MutexLock lock(mutex_);
  if (stop_.stop_requested() || !sink_->Admits(news.ns)) return false;
  if (!outbox_.Add(news, kube::SystemClock().Steady())) {
    Count("overflow").Add();
    return false;
  }
  if (!thread_.joinable()) thread_ = std::jthread([this] { Run(); });
  changed_.notify_one();
  return true;
}

Outbox::Delivery Courier::DeliveryOf(const std::string& id) const {
  const kube::MutexLock lock(mutex_);
  return outbox_.DeliveryOf(id);
}

void Courier::Forget(const std::string& id) {
  const kube::MutexLock lock(mutex_);
  outbox_.Forget(id);
}

Courier::Waiting Courier::waiting() const {
  const kube::MutexLock lock(mutex_);
  const kube::SteadyTime now = kube::SystemClock().Steady();
  return {outbox_.backlog().size(), now - outbox_.backlog().OldestAdded().value_or(now)};
}

void Courier::Stop() {
  stop_.request_stop();
  kube::MutexLock lock(mutex_);
  std::jthread thread = std::move(thread_);
  lock.unlock();
  changed_.notify_one();
  if (thread.joinable()) thread.join();
}

void Courier::Run() {
  Poster poster(context_.user_agent);
  for (Errand errand = AwaitErrand(); !errand.batch.empty(); errand = AwaitErrand()) {
    const Batch batch = std::move(errand.batch);
    const Outcome outcome = poster.Post(
        *errand.sink,
        errand.sink->format == Format::kSlack ? SlackMessage(batch) : CloudEvent(*batch.front()),
        stop_.get_token());
    if (!stop_.stop_requested()) Settle(batch, outcome);
  }
}

Courier::Errand Courier::AwaitErrand() {
  kube::MutexLock lock(mutex_);
  while (!stop_.stop_requested()) {
    const kube::SteadyTime now = kube::SystemClock().Steady();
    if (Batch batch = outbox_.Take(sink_->format, now); !batch.empty()) {
      return {sink_, std::move(batch)};
    }
    if (outbox_.backlog().size() == 0) {
      changed_.wait(lock.native());
    } else {
      changed_.wait_until(lock.native(), outbox_.NextTry(sink_->format, now));
    }
  }
  return {};
}

void Courier::Settle(const Batch& batch, const Outcome& outcome) {
  kube::MutexLock lock(mutex_);
  const Batch over = outbox_.Settle(batch, outcome, kube::SystemClock().Steady());
  lock.unlock();

  const std::string kind(Outcome::kKindNames[static_cast<size_t>(outcome.kind)]);
  context_.requests.With({{"sink", name_}, {"result", kind}}).Add();
  if (outcome.kind == Outcome::Kind::kTaken) return Finish(over, "delivered");

  std::string message = "notify the sink " + name_ + ": " + outcome.problem;
  if (!over.empty()) {
    message += ". Giving up the news of " + over.front()->ns + '/' + over.front()->deployment;
  }
  if (over.size() > 1) message += " and " + std::to_string(over.size() - 1) + " more";
  kube::HandleError({kube::ErrorCode::kUnavailable, message});
  Finish(over, outcome.kind == Outcome::Kind::kRejected ? "rejected" : "expired");
}

void Courier::Finish(const Batch& over, const std::string& result) const {
  Count(result).Add(static_cast<double>(over.size()));
  for (const auto& news : over) context_.wake(news->ns + '/' + news->deployment);
}

kube::metrics::Counter Courier::Count(const std::string& result) const {
  return context_.notifications.With({{"sink", name_}, {"result", result}});
}

}  // namespace deployment_controller::notify
