#pragma once

#include <chrono>
#include <list>
#include <string>
#include <unordered_map>

#include "controller/ports/notifier.h"
#include "kube/util/token_bucket.h"
#include "notify/backlog.h"
#include "notify/outcome.h"
#include "notify/sinks/sinks_file.h"

namespace deployment_controller::notify {

// News that has waited this long is given up at the next failure.
inline constexpr std::chrono::hours kPatience(1);

// So many deliveries that are over are remembered, unless the caller forgets them.
inline constexpr size_t kMostRemembered = 20'000;

// Decides what is posted to one sink and when, and knows what has become of each piece of news.
// One request at a time may be under way: call Take, post the batch, and then call Settle.
//
// Not thread-safe.
class Outbox {
 public:
  using Delivery = controller::Notifier::Delivery;

  // As Notifier::Send, DeliveryOf and Forget.
  bool Add(const rollout::News& news, kube::SteadyTime now);
  Delivery DeliveryOf(const std::string& id) const;
  void Forget(const std::string& id);

  // Returns what to post now, or nothing. A chat gets all that waits in one message, at a pace that
  // people can read. Any other sink gets each piece by itself.
  Batch Take(Format format, kube::SteadyTime now);
  // When to call Take again, after it has returned nothing while news waits.
  kube::SteadyTime NextTry(Format format, kube::SteadyTime now) const;

  // Returns the news that is now over. After a failure, that is the news that has been given up.
  Batch Settle(const Batch& batch, const Outcome& outcome, kube::SteadyTime now);
  // Gives up the news of namespaces that may no longer use the sink, and returns it.
  Batch Restrict(const Sink& sink);

  const Backlog& backlog() const { return backlog_; }

 private:
  kube::SteadyTime OpensAt(Format format) const;
  Batch Remember(Batch over);

  Backlog backlog_;
  int failures_ = 0;  // In a row, whichever news they were about.
  kube::SteadyTime paused_until_;
  kube::SteadyTime last_answered_;  // When the sink last took or rejected a message.
  kube::TokenBucket chat_tokens_;   // Each such message takes one.
  std::list<std::string> over_;     // The ids, oldest first.
  std::unordered_map<std::string, std::list<std::string>::iterator> over_by_id_;
};

}  // namespace deployment_controller::notify
