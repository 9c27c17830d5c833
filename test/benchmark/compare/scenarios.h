#pragma once

#include "test/benchmark/compare/figure.h"

// Each has a control plane of its own. docs/maintainers/benchmarks.md describes them.
namespace deployment_controller::bench {

void MeasureSettledCluster(int deployments, int rounds, Figures& figures);

// kube-controller-manager has no plans, so only our side takes part.
void MeasureHeldPlans(int plans, int rounds, Figures& figures);

// The same goes for this one. `aborts` is the number of plans that are aborted at once.
void MeasureRoutedPlans(int aborts, int rounds, Figures& figures);

void MeasureRollouts(int rollouts, int rounds, Figures& figures);

// `crowd` is the number of Deployments in the other namespace.
void MeasureReaction(int crowd, int rounds, Figures& figures);

}  // namespace deployment_controller::bench
