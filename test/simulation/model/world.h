#pragma once

#include <cstdint>
#include <iosfwd>

#include "kube/util/clock.h"
#include "test/simulation/model/api_server.h"
#include "test/simulation/model/journal.h"
#include "test/simulation/model/random.h"

namespace deployment_controller::simulation {

// What all actors of one history share.
struct World {
  World(uint64_t seed, std::ostream* transcript)
      : random(seed), journal(clock, transcript), server(clock, journal) {}

  Random random;
  kube::ManualClock clock;
  Journal journal;
  ApiServer server;
};

}  // namespace deployment_controller::simulation
