#include "kube/util/clock.h"

namespace kube {

const Clock& SystemClock() {
  class Machine final : public Clock {
    SteadyTime Steady() const override { return std::chrono::steady_clock::now(); }
    WallTime Wall() const override { return std::chrono::system_clock::now(); }
  };
  static const Machine machine;
  return machine;
}

}  // namespace kube
