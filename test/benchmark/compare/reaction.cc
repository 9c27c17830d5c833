#include <algorithm>

#include "apps/replica_set.h"
#include "kube/util/wait.h"
#include "test/benchmark/compare/arena.h"
#include "test/benchmark/compare/scenarios.h"
#include "test/support/cluster/usage.h"

namespace deployment_controller::bench {
namespace {

constexpr const char* kCrowdedNamespace = "crowded";

// From scaling the probe until its ReplicaSet has that size.
double MillisecondsToScale(const Arena& arena, int replicas) {
  const std::string patch = R"({"spec": {"replicas": )" + std::to_string(replicas) + "}}";
  return 1e3 * arena.Time([&] { arena.Edit(arena.probe(), patch); },
                          {apps::ReplicaSet::kResource, arena.probe().ns},
                          [&](std::string_view bytes) {
                            const auto replica_set = apps::ReplicaSet::Decode(bytes);
                            return replica_set && replica_set->size == replicas;
                          });
}

}  // namespace

void MeasureReaction(int crowd, int rounds, Figures& figures) {
  Arena arena;
  arena.plane().CreateNamespace(kCrowdedNamespace);
  int replicas = 0;

  TakeTurns(rounds, [&](Side side) {
    arena.StartController(side, kDefaultLimit);
    std::vector<double> reactions(11);
    for (double& reaction : reactions) {
      // Long enough for the last change to be over, and its share of the rate limit to be back.
      kube::wait::Sleep(std::chrono::milliseconds(300), kube::wait::NeverStop());
      reaction = MillisecondsToScale(arena, ++replicas);
    }
    std::ranges::sort(reactions);
    Record(figures, side, "Memory at rest", kube::test::ResidentMib(arena.controller()), "MiB");
    Record(figures, side, "Reaction at rest", reactions[reactions.size() / 2], "ms");

    InParallel(crowd, [&](int index) {
      arena.Create(apps::Deployment::kResource, kCrowdedNamespace,
                   Service(kCrowdedNamespace, index).Deployment());
    });
    Record(figures, side, "Reaction beside " + std::to_string(crowd) + " new Deployments",
           MillisecondsToScale(arena, ++replicas), "ms");

    arena.StopController();
    const std::string folder = "/apis/apps/v1/namespaces/" + std::string(kCrowdedNamespace) + '/';
    for (const char* plural : {"deployments", "replicasets"}) {
      kube::test::OutputOf(arena.plane().Kubectl({"delete", "--raw", folder + plural}));
    }
  });
}

}  // namespace deployment_controller::bench
