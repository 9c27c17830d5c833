// Run by hack/benchmark.sh. Prints a Markdown table, and reports its progress on standard error.

#include <gflags/gflags.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <thread>

#include "test/benchmark/compare/chart.h"
#include "test/benchmark/compare/scenarios.h"
#include "test/benchmark/objects/service.h"
#include "test/support/cluster/files.h"
#include "test/support/cluster/process.h"

DEFINE_int32(deployments, 300, "The size of the settled cluster; 0 leaves that scenario out");
DEFINE_int32(plans, 300, "How many canary plans are in a hold; 0 leaves that scenario out");
DEFINE_int32(aborts, 60, "How many routed plans are aborted at once; 0 leaves that scenario out");
DEFINE_int32(rollouts, 20, "How many rollouts run at once; 0 leaves that scenario out");
DEFINE_int32(crowd, 100,
             "New Deployments beside the one that is timed; 0 leaves that scenario out");
DEFINE_int32(rounds, 3, "How often each controller goes through each scenario");
DEFINE_string(chart, "", "Where to write the chart, as SVG");

namespace deployment_controller::bench {
namespace {

void CheckFlags() {
  constexpr int kLargest = 15'000;
  for (const int size :
       {FLAGS_deployments, FLAGS_plans, FLAGS_aborts, FLAGS_rollouts, FLAGS_crowd}) {
    if (size >= 0 && size <= kLargest) continue;
    throw std::invalid_argument(
        "--deployments, --plans, --aborts, --rollouts and --crowd go from 0 to " +
        std::to_string(kLargest));
  }
  if (FLAGS_rounds < 1) throw std::invalid_argument("--rounds must be at least 1");
}

// The rest of the first line that has `label`.
std::string After(const std::string& text, std::string_view label) {
  const size_t at = text.find(label);
  if (at == std::string::npos) return "unknown";
  const size_t start = at + label.size();
  return text.substr(start, text.find('\n', start) - start);
}

// What a reader needs to know to judge the figures. Called first, to see the others' load alone.
std::string Conditions() {
  const std::string load = kube::test::ReadFile("/proc/loadavg");
  return "Kubernetes " +
         After(kube::test::OutputOf({{"kube-controller-manager", "--version"}}), "Kubernetes v") +
         " on " + std::to_string(std::thread::hardware_concurrency()) + " cores (" +
         After(kube::test::ReadFile("/proc/cpuinfo"), "model name\t: ") +
         "), with a load average of " + load.substr(0, load.find(' ')) +
         " at the start.\nThe settled cluster has " + std::to_string(FLAGS_deployments) +
         " Deployments, " + std::to_string(FLAGS_deployments * Service::kRevisions) +
         " ReplicaSets and " + std::to_string(FLAGS_deployments * Service::kReplicas) +
         " pods. Rounds: " + std::to_string(FLAGS_rounds) + ".\n";
}

void Compare() {
  CheckFlags();
  const std::string conditions = Conditions();
  Figures figures;
  const auto run = [&](const char* name, int size, auto measure) {
    if (size == 0) return;
    std::cerr << name << '\n';
    measure(size, FLAGS_rounds, figures);
  };
  run("A settled cluster", FLAGS_deployments, MeasureSettledCluster);
  run("Rollouts", FLAGS_rollouts, MeasureRollouts);
  run("Reaction", FLAGS_crowd, MeasureReaction);
  run("Held plans", FLAGS_plans, MeasureHeldPlans);
  run("Routed plans", FLAGS_aborts, MeasureRoutedPlans);

  std::cout << conditions << '\n' << MarkdownTable(figures);
  if (!FLAGS_chart.empty() && !(std::ofstream(FLAGS_chart) << SvgChart(figures) << std::flush)) {
    throw std::runtime_error("cannot write " + FLAGS_chart);
  }
}

}  // namespace
}  // namespace deployment_controller::bench

int main(int argc, char** argv) try {
  gflags::SetUsageMessage("compares deployment-controller with kube-controller-manager");
  gflags::ParseCommandLineFlags(&argc, &argv, true);
  if (argc > 1) throw std::invalid_argument(std::string("unexpected argument ") + argv[1]);
  deployment_controller::bench::Compare();
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << "benchmark_compare: " << error.what() << '\n';
  return EXIT_FAILURE;
}
