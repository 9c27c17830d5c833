#include "kube/cache/internal/reflector.h"

#include <glog/logging.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>
#include <vector>

#include "kube/cache/internal/watch_pacer.h"
#include "kube/util/error_handlers.h"
#include "kube/util/text.h"

namespace kube::cache::detail {
namespace {

using std::chrono::seconds;

constexpr Duration kInitialBackoff = std::chrono::milliseconds(100);
constexpr Duration kMaxBackoff = seconds(4);
constexpr Duration kSilenceCheckPeriod = seconds(30);
constexpr Duration kShortestHealthyWatch = seconds(1);
// Long enough for the longest Retry-After, and well within the five minutes of a continue token.
constexpr Duration kRetryPageFor = std::chrono::minutes(2);
constexpr Duration kLongestWatch = std::chrono::minutes(10);

// Each delay is shortened at random by up to half, so that replicas do not all ask at once.
wait::Backoff Jittered(Duration initial, Duration cap, const Clock& clock) {
  const auto seed = static_cast<uint64_t>(clock.Wall().time_since_epoch().count());
  return wait::Backoff({.initial = initial, .cap = cap, .jitter = 0.5, .seed = seed});
}

// A server that was unreachable may come back with a restored, older database whose version is
// nevertheless higher. Only a new list finds that out.
bool WasUnreachable(const Error& error) {
  return error.code == ErrorCode::kUnavailable || error.code == ErrorCode::kTimeout;
}

Delta::Type DeltaTypeOf(client::WatchEvent::Type type) {
  if (type == client::WatchEvent::Type::kAdded) return Delta::Type::kAdded;
  return type == client::WatchEvent::Type::kDeleted ? Delta::Type::kDeleted : Delta::Type::kUpdated;
}

}  // namespace

Reflector::Reflector(std::string name, ListWatch source, Decoder decode, InformerOptions options,
                     Pipeline& sink, const Clock& clock)
    : name_(std::move(name)),
      source_(std::move(source)),
      decode_(decode),
      options_(std::move(options)),
      sink_(sink),
      clock_(clock),
      backoff_(Jittered(kInitialBackoff, kMaxBackoff, clock)),
      watch_lifetimes_(Jittered(kLongestWatch, kLongestWatch, clock)) {
  if (options_.resync_period > Duration::zero()) {
    next_resync_ = clock_.Steady() + options_.resync_period;
  }
}

void Reflector::ListAndWatch(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const Duration delay = Step(stop);
    std::stop_source wake;
    if (out_of_reach_) {
      // The delay is long, and no back-off, so RequestRelist may end it.
      const MutexLock lock(mutex_);
      wake = interrupt_;
    }
    const std::stop_callback forward(stop, [&wake] { wake.request_stop(); });
    wait::Sleep(delay, wake.get_token());
  }
}

Duration Reflector::Step(const std::stop_token& stop) {
  std::stop_source interrupt;
  {
    const MutexLock lock(mutex_);
    if (std::exchange(relist_requested_, false)) phase_ = Phase::kList;
    if (phase_ == Phase::kList) list_started_ = clock_.Steady();
    interrupt_ = interrupt;
  }
  // RequestRelist does not interrupt a running list. If it did, frequent requests would keep every
  // list from finishing.
  if (phase_ == Phase::kList) return List(stop);

  const std::stop_callback forward(stop, [&interrupt] { interrupt.request_stop(); });
  if (phase_ == Phase::kCheckVersion) return CheckVersion(interrupt.get_token());
  ResyncIfDue();
  return Recover(Watch(interrupt.get_token()));
}

Duration Reflector::List(const std::stop_token& stop) {
  const Store& store = sink_.store();
  const bool stale = options_.allow_stale && !needs_consistent_list_;
  const SteadyTime started = clock_.Steady();

  std::vector<Object> objects;
  // Growing would hold the list twice for a moment. Room that stays unused costs no memory.
  objects.reserve(store.size() + store.size() / 4);
  const auto keep = [&](std::string_view bytes) -> Result<void> {
    Result<Object> object = decode_(bytes);
    if (!object) return object.error().Wrap("decode an object");
    if (!store.order().type->worth_storing(*object)) return {};
    // Keeping the stored copy of an equal object stops a relist from doubling the memory. The whole
    // object is compared, because an upgraded server adds default values without changing the
    // resourceVersion.
    Object stored = store.Get(store.order().KeyOf(*object));
    const bool same = stored && store.order().type->equal(stored, *object);
    objects.push_back(same ? std::move(stored) : *std::move(object));
    return {};
  };
  client::ListOptions request{
      .label_selector = options_.label_selector,
      .field_selector = options_.field_selector,
      .allow_stale = stale,
      .page_size = options_.page_size,
      .stop = stop,
      .retry_429_for = kRetryPageFor,
      .on_retry = [this](const Error& error) { Report(error.Wrap("list " + name_)); }};
  if (list_unpaged_) request.page_size = 0;
  const Result<api::ResourceVersion> version = source_.list(request, keep);
  if (!version && MayDoWithout(version.error())) return DoWithout(version.error(), started);
  out_of_reach_ = false;
  if (!version) {
    // The pages took longer than etcd keeps their version. They would again, so the next list is
    // asked for in one piece.
    if (version.error().code == ErrorCode::kExpired) list_unpaged_ = true;
    return Fail(version.error().Wrap("list " + name_));
  }
  if (version->empty()) {
    return Fail({ErrorCode::kMalformed, "the list of " + name_ + " has no resourceVersion"});
  }

  // This list is older than the store. Either the server's cache lags or the server really went
  // back, and only a consistent list can tell which.
  needs_consistent_list_ = stale && *version < store.position().version;
  if (needs_consistent_list_) return Duration::zero();

  VLOG(2) << "Listed " << objects.size() << ' ' << name_ << " at version " << version->text();
  sink_.Replace(std::move(objects), {*version, started, !stale});
  sink_.Process();
  list_unpaged_ = false;
  broke_at_.reset();
  check_due_ = clock_.Steady() + kSilenceCheckPeriod;
  phase_ = Phase::kWatch;
  return Duration::zero();
}

bool Reflector::MayDoWithout(const Error& error) const {
  return options_.optional &&
         (error.code == ErrorCode::kForbidden || error.code == ErrorCode::kNotFound);
}

// The objects stay, because an apiserver that is starting answers 403 for a moment.
Duration Reflector::DoWithout(const Error& error, SteadyTime started) {
  LOG_IF(INFO, !out_of_reach_.exchange(true))
      << "Going on without " << name_ << ": " << Printable(error.message);
  ReportFailureUntil(SteadyTime::min());
  sink_.Replace(sink_.store().List(), {sink_.store().position().version, started, false});
  sink_.Process();
  return options_.ask_again_after;
}

// Finds out whether the server went back, as after an etcd restore. A watch would not show it: the
// server accepts a watch from a version that it has not reached, and then sends nothing.
Duration Reflector::CheckVersion(const std::stop_token& stop) {
  // With a label selector, the server might read every object to fill the page.
  const Result<api::ResourceVersion> version =
      source_.list({.field_selector = options_.field_selector,
                    .page_size = 1,
                    .first_page_only = true,
                    .stop = stop,
                    .idle_timeout = std::max<Duration>(options_.watch_idle_timeout, kMaxBackoff),
                    .retry_429_for = Duration::zero()},
                   [](std::string_view) { return Result<void>(); });
  if (!version) {
    if (WasUnreachable(version.error()) || MayDoWithout(version.error())) phase_ = Phase::kList;
    return Fail(version.error().Wrap("list " + name_));
  }

  check_due_ = clock_.Steady() + kSilenceCheckPeriod;
  phase_ = Phase::kWatch;
  const api::ResourceVersion applied = sink_.store().position().version;
  if (*version < applied) {
    LOG(WARNING) << "The server's " << name_ << " went back from version " << applied.text()
                 << " to " << version->text() << ", as after an etcd restore; listing again";
    needs_consistent_list_ = true;
    phase_ = Phase::kList;
  }
  return Duration::zero();
}

Reflector::WatchOutcome Reflector::Watch(const std::stop_token& stop) {
  WatchOutcome outcome;
  SteadyTime opened_at = clock_.Steady();

  // Asking the server to end the watch when a resync is due saves us a timer thread.
  Duration lifetime = watch_lifetimes_.Next();
  if (next_resync_ < opened_at + lifetime) lifetime = next_resync_ - opened_at;

  const auto on_open = [&] {
    outcome.opened = true;
    opened_at = clock_.Steady();
    ReportFailureUntil(open_watches_fail_ ? opened_at + kShortestHealthyWatch : opened_at);
  };
  WatchPacer pacer(options_.batch_interval);
  const auto on_event = [&](const client::WatchEvent& event) {
    const Duration delay = pacer.DelayBefore(event.object.size(), clock_.Steady());
    if (delay > Duration::zero()) wait::Sleep(delay, stop);
    Result<void> applied = OnEvent(event);
    pacer.Handled(clock_.Steady());
    if (applied && !outcome.advanced) {
      outcome.advanced = true;
      ReportFailureUntil(SteadyTime::min());
    }
    return applied;
  };
  outcome.result =
      source_.watch({.label_selector = options_.label_selector,
                     .field_selector = options_.field_selector,
                     .from = sink_.store().position().version,
                     .server_timeout = std::max(std::chrono::ceil<seconds>(lifetime), seconds(1)),
                     .idle_timeout = options_.watch_idle_timeout,
                     .stop = stop,
                     .on_open = on_open},
                    on_event);
  outcome.lasted = outcome.opened && clock_.Steady() - opened_at >= kShortestHealthyWatch;
  if (outcome.healthy()) open_watches_fail_ = false;
  if (open_watches_fail_) ReportFailureUntil(SteadyTime::max());
  return outcome;
}

Duration Reflector::Recover(const WatchOutcome& outcome) {
  const WatchEnd end_kind = Classify(outcome);
  if (options_.poll_period > Duration::zero() && end_kind == WatchEnd::kRefused &&
      outcome.result.error().code == ErrorCode::kForbidden) {
    ReportFailureUntil(SteadyTime::min());
    phase_ = Phase::kList;
    return options_.poll_period;
  }
  phase_ = PhaseAfter(end_kind);
  if (outcome.healthy()) backoff_.Reset();

  const auto error = [&] { return outcome.result.error().Wrap("watch " + name_); };
  switch (end_kind) {
    case WatchEnd::kInterrupted:
      return Duration::zero();
    case WatchEnd::kOrderly:
      check_due_ = SteadyTime::min();  // A server that shuts down ends its watches in this way.
      [[fallthrough]];
    case WatchEnd::kSilent:
      return outcome.healthy() ? Duration::zero() : backoff_.Next();
    case WatchEnd::kExpired:
      VLOG(2) << "Listing again: " << error().message;
      return DelayAfter(error());
    case WatchEnd::kBroken:
      broke_at_ = sink_.store().position().version;
      HandleError(error());
      return DelayAfter(error());
    case WatchEnd::kOverloaded:
    case WatchEnd::kUnreachable:
    case WatchEnd::kRefused:
    case WatchEnd::kStuck:
      break;
  }
  open_watches_fail_ = outcome.opened;
  return Fail(error());
}

Reflector::WatchEnd Reflector::Classify(const WatchOutcome& outcome) const {
  if (outcome.result) return WatchEnd::kOrderly;
  const Error& error = outcome.result.error();
  if (error.code == ErrorCode::kCancelled) return WatchEnd::kInterrupted;
  if (error.code == ErrorCode::kTooManyRequests) return WatchEnd::kOverloaded;
  if (error.code == ErrorCode::kExpired) return WatchEnd::kExpired;
  if (!outcome.opened) return WasUnreachable(error) ? WatchEnd::kUnreachable : WatchEnd::kRefused;
  if (error.code == ErrorCode::kTimeout) return WatchEnd::kSilent;

  // Load balancers cut quiet connections. So a watch that was open for a while and then broke is no
  // sign that the next event is bad.
  const bool event_may_be_bad = !outcome.lasted || error.code == ErrorCode::kMalformed;
  const bool same_event = broke_at_ == sink_.store().position().version;
  return event_may_be_bad && same_event ? WatchEnd::kStuck : WatchEnd::kBroken;
}

Reflector::Phase Reflector::PhaseAfter(WatchEnd end_kind) const {
  switch (end_kind) {
    case WatchEnd::kExpired:
    case WatchEnd::kUnreachable:
    case WatchEnd::kStuck:
      return Phase::kList;
    case WatchEnd::kRefused:
    case WatchEnd::kBroken:
      return Phase::kCheckVersion;
    case WatchEnd::kSilent:
      return clock_.Steady() >= check_due_ ? Phase::kCheckVersion : Phase::kWatch;
    case WatchEnd::kOrderly:
    case WatchEnd::kInterrupted:
    case WatchEnd::kOverloaded:
      break;
  }
  return Phase::kWatch;
}

Result<void> Reflector::OnEvent(const client::WatchEvent& event) {
  if (event.type == client::WatchEvent::Type::kBookmark) {
    sink_.Bookmark(event.version);
  } else {
    Result<Object> object = decode_(event.object);
    if (!object) return object.error().Wrap("decode an object");
    sink_.Push({DeltaTypeOf(event.type), *std::move(object)}, event.version);
  }
  // The store is updated on this thread, so an event that no listener needs wakes no other thread.
  sink_.Process();
  return {};
}

void Reflector::ResyncIfDue() {
  const SteadyTime now = clock_.Steady();
  if (now < next_resync_) return;
  next_resync_ = now + options_.resync_period;
  sink_.Resync();
  sink_.Process();
}

Duration Reflector::Fail(const Error& error) {
  if (error.code == ErrorCode::kCancelled) return Duration::zero();
  Report(error);
  return DelayAfter(error);
}

void Reflector::Report(const Error& error) {
  {
    const MutexLock lock(mutex_);
    failure_ = error;
    failure_ends_ = SteadyTime::max();
  }
  HandleError(error);
}

Duration Reflector::DelayAfter(const Error& error) {
  return std::max<Duration>(backoff_.Next(), error.retry_after);
}

void Reflector::RequestRelist(SteadyTime since) {
  std::stop_source interrupt(std::nostopstate);
  {
    const MutexLock lock(mutex_);
    if (list_started_ >= since) return;
    relist_requested_ = true;
    interrupt = interrupt_;
  }
  interrupt.request_stop();
}

// This takes a time, because a watch counts as recovered after it has been open for a while, and
// during a quiet watch this thread is blocked and cannot say so.
void Reflector::ReportFailureUntil(SteadyTime end) {
  const MutexLock lock(mutex_);
  failure_ends_ = end;
}

std::optional<Error> Reflector::failure() const {
  const MutexLock lock(mutex_);
  if (clock_.Steady() >= failure_ends_) return std::nullopt;
  return failure_;
}

}  // namespace kube::cache::detail
