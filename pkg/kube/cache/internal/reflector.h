#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "kube/cache/informer_options.h"
#include "kube/cache/pipeline.h"
#include "kube/client/client.h"
#include "kube/util/clock.h"
#include "kube/util/mutex.h"
#include "kube/util/result.h"
#include "kube/util/wait.h"

namespace kube::cache::detail {

// Client::List and Client::Watch, bound to one resource and namespace.
struct ListWatch {
  using OnItem = std::function<Result<void>(std::string_view)>;
  using OnEvent = std::function<Result<void>(const client::WatchEvent&)>;

  std::function<Result<api::ResourceVersion>(const client::ListOptions&, const OnItem&)> list;
  std::function<Result<void>(const client::WatchOptions&, const OnEvent&)> watch;
};

// Keeps a Pipeline in step with the server, whatever the server does:
//
//   a watch ends in good order                   watch again from the last event
//   it breaks or is garbled                      check the server's version, then watch again
//   it falls silent                              likewise, but check at most every 30 s
//   it breaks twice at the same event            list
//   410, or the server cannot be reached         list
//   the server's version is below the store's    list, consistently
//
// One thread runs it. RequestRelist and failure are for any thread.
class Reflector {
 public:
  Reflector(std::string name, ListWatch source, Decoder decode, InformerOptions options,
            Pipeline& sink, const Clock& clock);

  void ListAndWatch(const std::stop_token& stop);

  // Makes the next list, check or watch, and returns how long to rest after it.
  Duration Step(const std::stop_token& stop);

  void RequestRelist(SteadyTime since);
  std::optional<Error> failure() const;

 private:
  enum class Phase { kList, kCheckVersion, kWatch };

  enum class Ending {
    kOrderly,
    kInterrupted,
    kOverloaded,
    kExpired,
    kServerAway,
    kRefused,
    kSilent,
    kBroken,
    kStuck,  // Broken again at the same event.
  };

  struct WatchOutcome {
    Result<void> result;
    bool opened = false;
    bool advanced = false;  // It brought an event.
    bool lasted = false;    // It was open long enough for reopening to be no hot loop.

    bool healthy() const { return advanced || lasted; }
  };

  Duration List(const std::stop_token& stop);
  Duration CheckVersion(const std::stop_token& stop);
  WatchOutcome Watch(const std::stop_token& stop);
  Duration Recover(const WatchOutcome& outcome);
  Ending Classify(const WatchOutcome& outcome) const;
  Phase PhaseAfter(Ending ending) const;
  Result<void> OnEvent(const client::WatchEvent& event);
  void ResyncIfDue();

  Duration Fail(const Error& error);
  Duration RestAfter(const Error& error);
  void ReportFailureUntil(SteadyTime end);

  const std::string name_;
  const ListWatch source_;
  const Decoder decode_;
  const InformerOptions options_;
  Pipeline& sink_;
  const Clock& clock_;

  Phase phase_ = Phase::kList;
  bool distrust_server_cache_ = false;            // Until the next list is applied.
  bool pages_expire_ = false;                     // Likewise.
  std::optional<api::ResourceVersion> broke_at_;  // Where the last watch broke, if it did.
  bool open_watches_fail_ = false;                // So opening one is no sign of recovery.
  SteadyTime check_due_ = SteadyTime::min();      // From when silence calls for a check.
  SteadyTime next_resync_ = SteadyTime::max();
  wait::Backoff backoff_;
  wait::Backoff watch_lifetimes_;

  mutable Mutex mutex_;
  bool relist_requested_ KUBE_GUARDED_BY(mutex_) = false;
  SteadyTime list_started_ KUBE_GUARDED_BY(mutex_) = SteadyTime::min();  // Of the last attempt.
  std::stop_source interrupt_ KUBE_GUARDED_BY(mutex_);  // Ends the current watch or check.
  Error failure_ KUBE_GUARDED_BY(mutex_);
  SteadyTime failure_ends_ KUBE_GUARDED_BY(mutex_) = SteadyTime::min();
};

}  // namespace kube::cache::detail
