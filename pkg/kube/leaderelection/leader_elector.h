#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kube/client/client.h"
#include "kube/leaderelection/options.h"
#include "kube/util/result.h"

namespace kube::leaderelection {

// Any of these callbacks may be left empty. They run on the elector's thread and hold up its
// renewals, so they should only signal another thread. They must not call Stop.
struct Callbacks {
  std::function<void()> on_started_leading;

  // Called once after each on_started_leading. After Stop, the code of `why` is kCancelled. Any
  // other code means that the Lease was lost, and the process should stop writing and exit.
  std::function<void(const Error& why)> on_stopped_leading;

  // Called when another process is found to hold the Lease.
  std::function<void(const std::string& identity)> on_new_leader;
};

// Competes for a Lease, leads for at most one term, and then ends. While it stands by it never
// gives up; errors go to HandleError. Only monotonic time counts, so hosts' clocks may disagree.
//
// Thread-safe.
class LeaderElector {
 public:
  // Checks the options, and sends nothing. The elector's requests do not count against the rate
  // limit of `client`. Do not pass a client whose write gate asks this elector.
  static Result<std::unique_ptr<LeaderElector>> Create(const client::Client& client,
                                                       Options options, Callbacks callbacks = {});

  LeaderElector(const LeaderElector&) = delete;
  LeaderElector& operator=(const LeaderElector&) = delete;
  ~LeaderElector();

  // Does nothing the second time, or after Stop.
  void Start();

  // Releases the Lease, so that a standby takes over at once. Stop your workers before you call it.
  // It takes under a second even if the server is unreachable.
  void Stop();

  // Whether this process leads. The function reads the clock, so it turns false on time even in a
  // process that was frozen. Use it as the gate of Client::WithWriteGate.
  bool IsLeader() const;

  // Why the last attempt to read or write the Lease failed, if it did. Standing by, or losing a
  // race for the Lease, is no failure.
  Result<void> CheckReady() const;

 private:
  struct State;
  explicit LeaderElector(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace kube::leaderelection
