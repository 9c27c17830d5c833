#include "kube/util/error_handlers.h"

#include <glog/logging.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <thread>
#include <utility>

#include "kube/util/mutex.h"
#include "kube/util/text.h"

namespace kube {
namespace {

class HandlerChain {
 public:
  using Handlers = std::shared_ptr<const std::vector<ErrorHandler>>;

  // The chain is never destroyed, because a thread may report an error while the process exits.
  static HandlerChain& Instance() {
    static auto* const chain = new HandlerChain;
    return *chain;
  }

  Handlers Get() {
    const MutexLock lock(mutex_);
    return handlers_;
  }

  Handlers Exchange(std::vector<ErrorHandler> handlers) {
    const MutexLock lock(mutex_);
    return std::exchange(handlers_, std::make_shared<Handlers::element_type>(std::move(handlers)));
  }

 private:
  HandlerChain() { Exchange({LogErrors(), ThrottleErrors(std::chrono::milliseconds(1))}); }

  Mutex mutex_;
  Handlers handlers_ KUBE_GUARDED_BY(mutex_);
};

class RepeatCounter {
 public:
  // Returns how often `message` has come since it was last logged, or nothing if it should not be
  // logged now.
  std::optional<size_t> Count(const std::string& message, SteadyTime now) {
    const size_t key = std::hash<std::string>()(message);
    const MutexLock lock(mutex_);
    const auto known = messages_.find(key);
    // A message that returns after a pause is about a new fault, so its count starts again.
    if (known == messages_.end() || now - known->second.seen > kSummaryPeriod) {
      if (known == messages_.end() && messages_.size() >= kCapacity) ForgetOldest();
      messages_[key] = {.seen = now, .summary_due = now + kFirstSummary};
      return 1;
    }
    History& history = known->second;
    history.seen = now;
    ++history.unlogged;
    if (now < history.summary_due || history.unlogged == 1) return std::nullopt;
    history.summary_due = now + kSummaryPeriod;
    return std::exchange(history.unlogged, 0);
  }

 private:
  static constexpr size_t kCapacity = 1024;
  static constexpr Duration kFirstSummary = std::chrono::seconds(5);
  static constexpr Duration kSummaryPeriod = std::chrono::minutes(1);

  struct History {
    SteadyTime seen;
    SteadyTime summary_due;
    size_t unlogged = 0;
  };

  void ForgetOldest() KUBE_REQUIRES(mutex_) {
    messages_.erase(std::ranges::min_element(
        messages_, {}, [](const auto& message) { return message.second.seen; }));
  }

  Mutex mutex_;
  // The key is the hash of the message.
  std::map<size_t, History> messages_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace

void HandleError(const Error& error, CallSite site) {
  const HandlerChain::Handlers handlers = HandlerChain::Instance().Get();
  for (const ErrorHandler& handler : *handlers) handler(error, site);
}

std::vector<ErrorHandler> SetErrorHandlers(std::vector<ErrorHandler> handlers) {
  return *HandlerChain::Instance().Exchange(std::move(handlers));
}

ErrorHandler LogErrors(const Clock& clock) {
  return [&clock, repeats = std::make_shared<RepeatCounter>()](const Error& error, CallSite site) {
    const std::optional<size_t> count = repeats->Count(error.message, clock.Steady());
    if (!count) return;
    google::LogMessage line(site.file, site.line, google::GLOG_ERROR);
    line.stream() << Printable(error.message, 4096);
    if (*count > 1) line.stream() << " (repeated " << *count << " times)";
  };
}

ErrorHandler ThrottleErrors(Duration spacing) {
  return [spacing, next = std::make_shared<std::atomic<SteadyTime>>()](const Error&, CallSite) {
    const SteadyTime now = SystemClock().Steady();
    SteadyTime turn = next->load();
    while (!next->compare_exchange_weak(turn, std::max(turn, now) + spacing)) {
    }
    std::this_thread::sleep_until(turn);
  };
}

}  // namespace kube
