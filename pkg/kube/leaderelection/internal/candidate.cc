#include "kube/leaderelection/internal/candidate.h"

#include <algorithm>
#include <chrono>
#include <limits>
#include <utility>

#include "kube/api/timestamp.h"
#include "kube/util/duration.h"
#include "kube/util/error_handlers.h"
#include "kube/util/text.h"

namespace kube::leaderelection::internal {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr Duration kLongestPoll = seconds(1);
constexpr Duration kReleaseTimeLimit = milliseconds(700);

bool LostRace(const Error& error) {
  return error.code == ErrorCode::kConflict || error.code == ErrorCode::kAlreadyExists;
}

}  // namespace

Candidate::Candidate(LeaseApi api, Options options, Callbacks callbacks, const Clock& clock)
    : api_(std::move(api)),
      options_(std::move(options)),
      callbacks_(std::move(callbacks)),
      clock_(clock) {}

std::optional<Duration> Candidate::Step(const std::stop_token& stop) {
  const SteadyTime confirmed_before = confirmed_;
  Result<void> tried;
  if (!leading_ || IsLeader()) {
    tried = TryToHold(stop);
    if (!tried && tried.error().code == ErrorCode::kCancelled) return Duration::zero();
    NoteAttempt(tried);
  }

  if (leading_ && !HeldByUs()) {
    const std::string holder = seen_.holder.empty() ? "nobody" : Printable(seen_.holder);
    EndTerm({ErrorCode::kConflict, LeaseName() + " is now held by " + holder});
    return std::nullopt;
  }
  // A renewal that is confirmed after the deadline does not count, because IsLeader has already
  // returned false.
  if (leading_ && !IsLeader()) {
    std::string why =
        LeaseName() + " was not renewed within " + FormatDuration(options_.renew_deadline);
    if (const std::optional<Error> cause = failure()) why += ": " + cause->message;
    EndTerm({ErrorCode::kTimeout, std::move(why)});
    return std::nullopt;
  }

  const SteadyTime now = clock_.Steady();
  const bool renewed = HeldByUs() && confirmed_ != confirmed_before;
  if (renewed && now < confirmed_ + options_.renew_deadline) {
    leads_until_ = confirmed_ + options_.renew_deadline;
    if (!std::exchange(leading_, true) && callbacks_.on_started_leading) {
      callbacks_.on_started_leading();
    }
    return std::max(confirmed_ + options_.retry_period - now, Duration::zero());
  }

  Duration delay = PollPeriod();
  if (!tried) {
    delay = std::max<Duration>(delay, tried.error().retry_after);
  } else if (!HeldByUs()) {
    delay = std::min(delay, FreeAt() - now);
  }
  if (leading_) delay = std::min(delay, leads_until_.load() - now);
  return std::max(delay, Duration::zero());
}

Result<void> Candidate::TryToHold(const std::stop_token& stop) {
  // A leader whose last write was answered knows the Lease's version, and saves the read.
  if (!leading_ || pending_write_) {
    if (Result<void> read = Read(Call(stop)); !read) return read;
    if (!HeldByUs() && (leading_ || clock_.Steady() < FreeAt())) return {};
  }

  Result<void> written = Write(Call(stop));
  if (written || written.error().retry_after > seconds(0)) return written;

  if (written.error().code == ErrorCode::kCancelled) return written;

  // The write may have been applied with only its reply lost, or sent twice by a proxy.
  const Result<void> reread = Read(Call(stop));
  const bool applied_after_all = reread && !pending_write_;
  return applied_after_all ? reread : written;
}

void Candidate::NoteAttempt(const Result<void>& tried) {
  const bool failed = !tried && !LostRace(tried.error());
  if (failed) HandleError(tried.error());
  const MutexLock lock(mutex_);
  failure_ = failed ? std::optional(tried.error()) : std::nullopt;
}

std::optional<Error> Candidate::failure() const {
  const MutexLock lock(mutex_);
  return failure_;
}

Result<void> Candidate::Read(const client::CallOptions& call) {
  Result<std::string> reply = api_.get(call);
  if (reply) return Observe(*std::move(reply));
  if (reply.error().code != ErrorCode::kNotFound) return reply.error().Wrap("read " + LeaseName());

  // The holder may have renewed the Lease once more before it was deleted, so the wait starts
  // again.
  if (std::exchange(lease_, std::nullopt)) record_changed_at_ = clock_.Steady();
  return {};
}

Result<void> Candidate::Write(const client::CallOptions& call) {
  const Record record = NextRecord();
  pending_write_ = PendingWrite{record.renew_time, clock_.Steady()};
  Result<std::string> reply = lease_ ? api_.update(EncodeUpdatedLease(*lease_, record), call)
                                     : api_.create(EncodeNewLease(options_.name, record), call);
  if (!reply) return reply.error().Wrap("write " + LeaseName());
  return Observe(*std::move(reply));
}

Result<void> Candidate::Observe(std::string json) {
  Result<Lease> lease = DecodeLease(std::move(json));
  if (!lease) return lease.error().Wrap("read " + LeaseName());
  lease_ = *std::move(lease);

  const Record before = std::exchange(seen_, lease_->record);
  if (seen_ != before) record_changed_at_ = clock_.Steady();

  if (HeldByUs()) {
    if (pending_write_ && pending_write_->renew_time == seen_.renew_time) {
      confirmed_ = pending_write_->sent;
      pending_write_.reset();
    }
  } else if (seen_.holder != before.holder && !seen_.holder.empty()) {
    if (callbacks_.on_new_leader) callbacks_.on_new_leader(seen_.holder);
  }
  return {};
}

void Candidate::Resign() {
  if (leading_) EndTerm({ErrorCode::kCancelled, "resigned from " + LeaseName()});
  if (!HeldByUs() && !pending_write_) return;
  if (const Result<void> released = Release(); !released) {
    HandleError(released.error().Wrap("resign"));
  }
}

Result<void> Candidate::Release() {
  const SteadyTime limit = clock_.Steady() + kReleaseTimeLimit;
  const auto call = [&] {
    return client::CallOptions{.timeout =
                                   std::max<Duration>(limit - clock_.Steady(), milliseconds(1))};
  };
  Result<void> outcome;
  // A renewal that Stop cut short may still land before our write.
  for (int attempt = 0; attempt < 2; ++attempt) {
    const bool knows_version = attempt == 0 && lease_ && HeldByUs();
    if (!knows_version) outcome = Read(call());
    if (!outcome || !lease_ || !HeldByUs()) break;

    Record released = NextRecord();
    released.holder.clear();
    released.duration_seconds = 1;
    const Result<std::string> reply = api_.update(EncodeUpdatedLease(*lease_, released), call());
    if (reply) break;
    outcome = reply.error().Wrap("release " + LeaseName());
    if (!LostRace(reply.error()) && reply.error().code != ErrorCode::kNotFound) break;
  }
  return outcome;
}

void Candidate::EndTerm(const Error& why) {
  leading_ = false;
  leads_until_ = SteadyTime::min();
  if (callbacks_.on_stopped_leading) callbacks_.on_stopped_leading(why);
}

Record Candidate::NextRecord() const {
  Record record = seen_;
  record.holder = options_.identity;
  record.duration_seconds =
      static_cast<int32_t>(std::chrono::ceil<seconds>(options_.lease_duration).count());
  record.renew_time = api::FormatMicroTime(clock_.Wall());
  if (!HeldByUs()) {
    record.acquire_time = record.renew_time;
    if (lease_ && record.transitions < std::numeric_limits<int32_t>::max()) ++record.transitions;
  }
  return record;
}

SteadyTime Candidate::FreeAt() const {
  if (seen_.holder.empty()) return clock_.Steady();
  if (seen_.duration_seconds <= 0) return record_changed_at_ + options_.lease_duration;
  return record_changed_at_ + seconds(seen_.duration_seconds);
}

// A failover can take up to one poll period longer, so the period is kept well under the retry
// period.
Duration Candidate::PollPeriod() const { return std::min(options_.retry_period / 2, kLongestPoll); }

client::CallOptions Candidate::Call(const std::stop_token& stop) const {
  Duration timeout = options_.renew_deadline / 2;
  if (leading_) timeout = std::min(timeout, leads_until_.load() - clock_.Steady());
  return {.stop = stop, .timeout = std::max<Duration>(timeout, milliseconds(1))};
}

}  // namespace kube::leaderelection::internal
