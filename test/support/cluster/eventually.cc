#include "test/support/cluster/eventually.h"

#include <stdexcept>

#include "kube/util/wait.h"

namespace kube::test {

bool Eventually(const std::function<bool()>& condition, Duration timeout) {
  using std::chrono::milliseconds;

  // Short waits end promptly, and long ones leave the cores to what they wait for.
  wait::Backoff pauses({.initial = milliseconds(10), .cap = milliseconds(160)});
  const SteadyTime deadline = SystemClock().Steady() + timeout;
  while (!condition()) {
    if (SystemClock().Steady() > deadline) return false;
    wait::Sleep(pauses.Next(), wait::NeverStop());
  }
  return true;
}

void Await(const std::string& what, const std::function<bool()>& condition, Duration timeout) {
  if (!Eventually(condition, timeout)) throw std::runtime_error("timed out waiting for " + what);
}

bool Throughout(Duration period, const std::function<bool()>& condition) {
  return !Eventually([&] { return !condition(); }, period);
}

}  // namespace kube::test
