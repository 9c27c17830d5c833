#pragma once

#include <cstdint>
#include <iosfwd>

#include "kube/util/clock.h"
#include "test/simulation/model/api_server.h"
#include "test/simulation/model/journal.h"
#include "test/simulation/model/random.h"

namespace deployment_controller::simulation {

// The state that all actors of one history share.
struct World {
  World(uint64_t seed, std::ostream* transcript)
      : random(seed), journal(clock, transcript), server(clock, journal, random) {}

  Random random;
  kube::ManualClock clock;
  Journal journal;
  ApiServer server;
  // While this is true, crashed containers are restarted and evicted pods' replacements are
  // scheduled. Once it is false, they stay down, so that the cluster can come to rest.
  bool pods_flap = true;
  int pods_created = 0;  // Pods are named by this count.
};

}  // namespace deployment_controller::simulation
