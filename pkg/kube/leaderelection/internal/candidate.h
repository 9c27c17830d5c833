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

// The rules of the election, with no thread and no sleep. Two candidates never lead at once, since
// a leader counts its renew deadline from before it sent a record, and the others count the longer
// lease duration from after they received it.
//
// One thread drives it. IsLeader and failure are for any thread.
class Candidate {
 public:
  Candidate(LeaseApi api, Options options, Callbacks callbacks, const Clock& clock);

  // One attempt to acquire or renew. Returns how long to rest, or nothing once the Lease is lost.
  std::optional<Duration> Step(const std::stop_token& stop);

  // Ends the term, and releases the Lease if it is, or may be, ours.
  void Resign();

  bool IsLeader() const { return clock_.Steady() < leads_until_.load(); }
  std::optional<Error> failure() const;

 private:
  // A write of ours that the server may have applied.
  struct Claim {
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

  std::optional<Lease> lease_;  // As last seen; nothing if it did not exist.
  Record seen_;                 // Outlives the Lease: its holder may not know that it is gone.
  SteadyTime seen_changing_;
  std::optional<Claim> claim_;
  SteadyTime confirmed_ = SteadyTime::min();  // When the last claim known to be applied was sent.

  bool leading_ = false;
  std::atomic<SteadyTime> leads_until_ = SteadyTime::min();

  mutable Mutex mutex_;
  std::optional<Error> failure_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace kube::leaderelection::internal
