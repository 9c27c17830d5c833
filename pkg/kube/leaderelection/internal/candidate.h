#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "kube/client/client.h"
#include "kube/leaderelection/internal/lease.h"
#include "kube/leaderelection/leader_elector.h"
#include "kube/leaderelection/options.h"
#include "kube/util/clock.h"
#include "kube/util/mutex.h"
#include "kube/util/result.h"

namespace kube::leaderelection::internal {

// The client's calls, bound to one Lease.
struct LeaseApi {
  using Write = std::function<Result<std::string>(std::string_view, const client::CallOptions&)>;

  std::function<Result<std::string>(const client::CallOptions&)> get;
  Write create;
  Write update;
};

// The rules of the election, with no thread and no sleep. Two candidates never lead at once. The
// leader counts its renew deadline from before it sent a renewal. The others count the lease
// duration, which is longer, from after they read that renewal.
//
// One thread calls Step and Resign. Any thread may call IsLeader and failure.
class Candidate {
 public:
  Candidate(LeaseApi api, Options options, Callbacks callbacks, const Clock& clock);

  // Makes one attempt to acquire or renew the Lease. Returns how long to wait before the next step,
  // or nothing once the Lease is lost.
  std::optional<Duration> Step(const std::stop_token& stop);

  // Ends the term, and releases the Lease if it is, or may be, ours.
  void Resign();

  bool IsLeader() const { return clock_.Steady() < leads_until_.load(); }
  std::optional<Error> failure() const;

 private:
  // A write of ours that the server may have applied.
  struct PendingWrite {
    std::string renew_time;
    SteadyTime sent;
  };

  Result<void> TryToHold(const std::stop_token& stop);
  Result<void> Read(const client::CallOptions& call);
  Result<void> Write(const client::CallOptions& call);
  Result<void> Observe(std::string json);
  Result<void> Release();
  void NoteAttempt(const Result<void>& tried);
  void EndTerm(const Error& why);

  Record NextRecord() const;
  bool HeldByUs() const { return seen_.holder == options_.identity; }
  SteadyTime FreeAt() const;
  Duration PollPeriod() const;
  client::CallOptions Call(const std::stop_token& stop) const;
  std::string LeaseName() const { return "Lease " + options_.ns + '/' + options_.name; }

  const LeaseApi api_;
  const Options options_;
  const Callbacks callbacks_;
  const Clock& clock_;

  std::optional<Lease> lease_;  // The Lease as we last read it, or nothing if it did not exist.
  // The last record that we read. It is kept when the Lease is deleted, because the holder may not
  // know of the deletion and still be leading.
  Record seen_;
  // When we last saw the record change. Another holder's lease duration counts from here.
  SteadyTime record_changed_at_;
  // Set before each write, and cleared when we read that write back.
  std::optional<PendingWrite> pending_write_;
  // When we sent the last write that we know to have been applied.
  SteadyTime confirmed_ = SteadyTime::min();

  bool leading_ = false;
  std::atomic<SteadyTime> leads_until_ = SteadyTime::min();

  mutable Mutex mutex_;
  std::optional<Error> failure_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace kube::leaderelection::internal
