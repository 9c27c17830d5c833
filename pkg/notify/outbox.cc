#include "notify/outbox.h"

#include <algorithm>

namespace deployment_controller::notify {
namespace {

// A chat gets messages a second apart until it has had a burst, and then one in each period.
constexpr std::chrono::seconds kChatGap(1);
constexpr kube::TokenBucket::Rate kChatRate{.interval = std::chrono::seconds(15), .burst = 8};

}  // namespace

bool Outbox::Add(const rollout::News& news, kube::SteadyTime now) {
  return DeliveryOf(news.id) != Delivery::kUnknown || backlog_.Add(news, now);
}

Outbox::Delivery Outbox::DeliveryOf(const std::string& id) const {
  if (backlog_.Has(id)) return Delivery::kQueued;
  return over_by_id_.contains(id) ? Delivery::kOver : Delivery::kUnknown;
}

void Outbox::Forget(const std::string& id) {
  if (const auto entry = over_by_id_.extract(id)) over_.erase(entry.mapped());
}

Batch Outbox::Take(Format format, kube::SteadyTime now) {
  if (now < OpensAt(format)) return {};
  return format == Format::kSlack ? backlog_.All() : backlog_.Next(now);
}

kube::SteadyTime Outbox::NextTry(Format format, kube::SteadyTime now) const {
  const kube::SteadyTime opens = OpensAt(format);
  // If the sink is open, then the news itself is resting.
  return now < opens ? opens : now + RetryDelay(1);
}

Batch Outbox::Settle(const Batch& batch, const Outcome& outcome, kube::SteadyTime now) {
  if (outcome.kind != Outcome::Kind::kFailed) {
    failures_ = 0;
    last_answered_ = now;
    chat_tokens_.Take(kChatRate, now);
    return Remember(backlog_.Remove(batch));
  }
  paused_until_ = now + std::max(RetryDelay(++failures_), outcome.retry_after);
  backlog_.Postpone(*batch.front(), now);
  return Remember(backlog_.RemoveIf(
      [&](const rollout::News&, kube::SteadyTime added) { return now - added >= kPatience; }));
}

Batch Outbox::Restrict(const Sink& sink) {
  return Remember(backlog_.RemoveIf(
      [&](const rollout::News& news, kube::SteadyTime) { return !sink.Admits(news.ns); }));
}

kube::SteadyTime Outbox::OpensAt(Format format) const {
  if (format != Format::kSlack) return paused_until_;
  return std::max({paused_until_, last_answered_ + kChatGap, chat_tokens_.HasAt(kChatRate, 1)});
}

Batch Outbox::Remember(Batch over) {
  for (const auto& news : over) over_by_id_[news->id] = over_.insert(over_.end(), news->id);
  while (over_.size() > kMostRemembered) Forget(over_.front());
  return over;
}

}  // namespace deployment_controller::notify
