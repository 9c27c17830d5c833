#include "controller/pass/kept_hints.h"

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <vector>

#include "rollout/planner/update_hints.h"
#include "rollout/planner/view.h"
#include "test/support/fixtures/objects.h"

namespace deployment_controller::controller {
namespace {

using rollout::Hints;

// What a pass leaves behind that has found the rollout complete, and its status stored.
Hints HintsOfSettled(int32_t replicas) {
  fixtures::Scene scene("v1", replicas, 3, 2);
  const kube::api::Uid current = scene.Add("v1", replicas, replicas).id.uid;
  scene.deployment.status = scene.Status().status;
  const rollout::Snapshot snapshot = scene.Snapshot();
  Hints hints{.progressing_template = scene.deployment.digest,
              .progressing_replica_set = current,
              .progressing_generation = scene.deployment.generation};
  const kube::ManualClock clock;
  UpdateHints(rollout::ViewOf(snapshot), /*observing=*/false, clock.Wall(), clock.Steady(), hints);
  return hints;
}

TEST(KeptHints, HoldThoseOfASettledDeploymentInTheSmallForm) {
  for (const int32_t replicas : {0, 10}) {
    const KeptHints kept(HintsOfSettled(replicas));
    EXPECT_TRUE(kept.is_small()) << replicas;
    EXPECT_TRUE(kept.Get() == HintsOfSettled(replicas)) << replicas;
  }
}

TEST(KeptHints, LoseNothing) {
  EXPECT_TRUE(KeptHints().Get() == Hints());
  const std::vector<std::function<void(Hints&)>> changes = {
      [](Hints& hints) { hints = {}; },
      [](Hints& hints) { hints.match.proved = false; },
      [](Hints& hints) { hints.match.digests.back() = {}; },
      [](Hints& hints) { hints.good.last = kube::api::Uid("another"); },
      [](Hints& hints) { hints.good.previous = kube::api::Uid("another"); },
      [](Hints& hints) { hints.clock_offset.reset(); },
      [](Hints& hints) { hints.progress = std::make_shared<rollout::ProgressRecord>(); },
      [](Hints& hints) { hints.disowned = "web-1"; }};
  for (size_t index = 0; index < changes.size(); ++index) {
    Hints hints = HintsOfSettled(10);
    changes[index](hints);
    EXPECT_TRUE(KeptHints(hints).Get() == hints) << index;
  }
}

}  // namespace
}  // namespace deployment_controller::controller
