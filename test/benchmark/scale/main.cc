// Run by hack/test-scale.sh. Prints Markdown tables, and fails if a figure is beyond its bound.

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <iomanip>
#include <iostream>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>

#include "kube/api/timestamp.h"
#include "kube/util/wait.h"
#include "rollout/config/rolled_out.h"
#include "test/benchmark/scale/replay.h"
#include "test/support/cluster/loopback.h"
#include "test/support/cluster/usage.h"

namespace deployment_controller::bench {
namespace {

// Of two CPU times that should be equal. Work that grew with the cluster would show as several
// times.
constexpr double kNoise = 1.5;

class BoundsTable {
 public:
  explicit BoundsTable(std::string_view title) {
    std::cout << "\n| " << title << " | Measured | Bound |\n|---|--:|--:|\n";
  }

  void Show(std::string_view figure, double value) const {
    std::cout << "| " << figure << " | " << value << " | |" << std::endl;
  }

  void Check(std::string_view figure, double value, double bound) {
    std::cout << "| " << figure << " | " << value << " | " << bound
              << (value <= bound ? "" : " MISSED") << " |" << std::endl;
    held_ = held_ && value <= bound;
  }

  bool held() const { return held_; }

 private:
  bool held_ = true;
};

double SecondsSince(kube::SteadyTime start) {
  return std::chrono::duration<double>(kube::SystemClock().Steady() - start).count();
}

bool HoldsAtKubernetesLimit() {
  BoundsTable table(
      "15,000 Deployments, 75,000 ReplicaSets, 150,000 pods, and 50,000 pods of Jobs");
  Replay replay({.deployments = 15'000, .job_pods = 50'000});

  int failed_scrapes = 0;
  double slowest_scrape = 0;
  const auto scrape = [&] {
    const kube::SteadyTime start = kube::SystemClock().Steady();
    if (kube::test::HttpGet(replay.metrics_port(), "/metrics").status != 200) ++failed_scrapes;
    slowest_scrape = std::max(slowest_scrape, SecondsSince(start));
  };
  std::jthread scraper([&](const std::stop_token& stop) {
    kube::wait::Until(scrape, std::chrono::milliseconds(100), stop);
  });

  replay.AwaitStart();
  const double start_cpu = kube::test::CpuSeconds(replay.daemon());
  table.Show("Start CPU, s", start_cpu);
  table.Show("Memory after the start, MiB", kube::test::ResidentMib(replay.daemon()));
  // A second and a third show whether the memory of the first is used again.
  constexpr int kRelists = 3;
  for (int i = 0; i < kRelists; ++i) replay.Relist();
  kube::test::AwaitIdle(replay.daemon());
  scraper = {};

  table.Show("CPU for a relist, s",
             (kube::test::CpuSeconds(replay.daemon()) - start_cpu) / kRelists);
  table.Check("Peak memory with three relists, MiB", kube::test::PeakResidentMib(replay.daemon()),
              120);
  table.Check("Failed scrapes of `/metrics`", failed_scrapes, 0);
  table.Check("Slowest scrape, s", slowest_scrape, 2);
  return table.held();
}

bool HoldsPlansCheaply() {
  constexpr int kPlans = 1000;
  constexpr std::chrono::seconds kWatched(30);
  constexpr std::chrono::seconds kScrapePeriod(15);
  const auto settle = [](Replay& replay) {
    replay.AwaitStart();
    kube::test::AwaitIdle(replay.daemon());
  };
  const auto watch = [&](const Replay& replay) {
    for (auto left = kWatched; left.count() > 0; left -= kScrapePeriod) {
      std::this_thread::sleep_for(kScrapePeriod);
      kube::test::HttpGet(replay.metrics_port(), "/metrics");
    }
  };
  Replay settled({.deployments = kPlans});
  settle(settled);
  Replay held(
      {.deployments = kPlans, .held_since = kube::api::ToTimestamp(kube::SystemClock().Wall())});
  settle(held);

  const double cpu = kube::test::CpuSeconds(held.daemon());
  std::jthread other([&] { watch(settled); });
  watch(held);
  other.join();
  const double used = kube::test::CpuSeconds(held.daemon()) - cpu;

  BoundsTable table("1,000 plans in a hold");
  table.Check("Plans that the metrics do not show at their first step",
              std::abs(kPlans - held.Metric("deployment_controller_canary_step")), 0);
  table.Check("Writes", held.Writes(), 0);
  table.Check("CPU, % of a core", 100 * used / kWatched.count(), 1);
  table.Check(
      "Peak memory above the same Deployments without plans, MiB",
      kube::test::PeakResidentMib(held.daemon()) - kube::test::PeakResidentMib(settled.daemon()),
      5);
  return table.held();
}

struct Cost {
  double memory_mib = std::numeric_limits<double>::max();
  double start_ms = std::numeric_limits<double>::max();
  double reconcile_us = std::numeric_limits<double>::max();
};

// The least of several runs, since other work on the machine only ever adds to a figure.
Cost CostOf(const MadeUpCluster& cluster) {
  constexpr int kRuns = 3;
  constexpr int kBursts = 10;
  constexpr int kTouchesPerBurst = 300;  // No Deployment twice, or the queue would merge them.

  Cost least;
  for (int run = 0; run < kRuns; ++run) {
    Replay replay(cluster);
    replay.AwaitStart();
    const double start_cpu = kube::test::CpuSeconds(replay.daemon());
    least.start_ms = std::min(least.start_ms, start_cpu * 1e3);
    least.memory_mib = std::min(least.memory_mib, kube::test::PeakResidentMib(replay.daemon()));
    if (cluster.deployments == 0) continue;

    // The pods of the first list may wake their Deployments once more, a second later.
    kube::test::AwaitIdle(replay.daemon());
    const double reconciles = replay.Reconciles();
    const double cpu = kube::test::CpuSeconds(replay.daemon());
    for (int burst = 0; burst < kBursts; ++burst) replay.TouchDeployments(kTouchesPerBurst);
    least.reconcile_us =
        std::min(least.reconcile_us, (kube::test::CpuSeconds(replay.daemon()) - cpu) * 1e6 /
                                         (replay.Reconciles() - reconciles));
  }
  return least;
}

bool GrowsInProportion() {
  const double rest_mib = CostOf({}).memory_mib;
  const auto measure = [&](std::string_view name, const MadeUpCluster& cluster) {
    Cost cost = CostOf(cluster);
    cost.memory_mib -= rest_mib;
    std::cout << "| " << name << " | " << cost.memory_mib << " | " << cost.start_ms << " | "
              << cost.reconcile_us << " |" << std::endl;
    return cost;
  };
  std::cout << "\n| Deployments | Peak memory above rest, MiB | Start CPU, ms | "
               "CPU for an event and its reconcile, µs |\n|---|--:|--:|--:|\n";
  const Cost small = measure("300", {.deployments = 300});
  const Cost large = measure("3,000", {.deployments = 3000});
  const Cost together =
      measure("3,000 in one namespace", {.deployments = 3000, .deployments_per_namespace = 3000});
  const Cost crowded =
      measure("The same beside 20,000 unrelated ReplicaSets, half of them orphans",
              {.deployments = 3000, .deployments_per_namespace = 3000, .strangers = 20'000});

  BoundsTable table("Ratio");
  table.Check("Memory, 3,000 to 300", large.memory_mib / small.memory_mib, 12);
  table.Check("Start CPU, 3,000 to 300", large.start_ms / small.start_ms, 12);
  table.Check("A reconcile, 3,000 to 300", large.reconcile_us / small.reconcile_us, kNoise);
  table.Check("Memory, one namespace to 60", together.memory_mib / large.memory_mib, 1.1);
  table.Check("Start CPU, one namespace to 60", together.start_ms / large.start_ms, kNoise);
  table.Check("A reconcile, one namespace to 60", together.reconcile_us / large.reconcile_us,
              kNoise);
  table.Check("A reconcile, with unrelated ReplicaSets to without",
              crowded.reconcile_us / together.reconcile_us, kNoise);
  return table.held();
}

struct Memory {
  double rest_mib = std::numeric_limits<double>::max();
  double peak_mib = std::numeric_limits<double>::max();
};

// The least of three runs. The peak is that of a start, and the rest is what follows it.
Memory MemoryOf(const MadeUpCluster& cluster) {
  Memory least;
  for (int run = 0; run < 3; ++run) {
    Replay replay(cluster);
    replay.AwaitStart();
    // A ConfigMap that the daemon took for an edit would make it write within this time.
    std::this_thread::sleep_for(rollout::kConfigSettlingTime);
    kube::test::AwaitIdle(replay.daemon());
    least.rest_mib = std::min(least.rest_mib, kube::test::ResidentMib(replay.daemon()));
    least.peak_mib = std::min(least.peak_mib, kube::test::PeakResidentMib(replay.daemon()));
    replay.TouchDeployments(1);  // This throws if the daemon has written anything.
  }
  return least;
}

// Without a bound, the figures are only shown.
void Compare(BoundsTable& table, const std::string& what, const Memory& with, const Memory& without,
             std::optional<double> bound) {
  for (const auto& [when, more] : {std::pair(", at rest", with.rest_mib - without.rest_mib),
                                   std::pair(", peak", with.peak_mib - without.peak_mib)}) {
    bound ? table.Check(what + when, more, *bound) : table.Show(what + when, more);
  }
}

bool ReleasesConfigCheaply() {
  const auto memory_with = [](Settings::Use use) {
    return MemoryOf({.deployments = 1000, .settings = use});
  };
  BoundsTable table("1,000 Deployments with three ConfigMaps each, MiB");
  const Memory plain = memory_with(Settings::Use::kPlain);
  Compare(table, "Without `config`", plain, {0, 0}, std::nullopt);
  Compare(table, "More with `config: all`", memory_with(Settings::Use::kReleased), plain, 3);
  Compare(table, "The same if each revision had edited a ConfigMap",
          memory_with(Settings::Use::kEdited), plain, std::nullopt);
  return table.held();
}

bool IgnoresTheSizeOfConfigMaps() {
  const auto memory_beside = [](int count) {
    constexpr size_t kGigabyte = 1'000'000'000;
    return MemoryOf({.deployments = 1000,
                     .settings = Settings::Use::kReleased,
                     .unused_config_maps = count,
                     .bytes_of_each_unused = count == 0 ? 0 : kGigabyte / count});
  };
  BoundsTable table("More beside 1 GB of other ConfigMaps, MiB");
  const Memory alone = memory_beside(0);
  Compare(table, "1,000 of 1 MB", memory_beside(1000), alone, 2);
  Compare(table, "10,000 of 100 kB", memory_beside(10'000), alone, 2);
  Compare(table, "100,000 of 10 kB", memory_beside(100'000), alone, std::nullopt);
  return table.held();
}

constexpr struct {
  std::string_view name;
  bool (*holds)();
} kParts[] = {{"limit", HoldsAtKubernetesLimit},
              {"plans", HoldsPlansCheaply},
              {"growth", GrowsInProportion},
              {"config", ReleasesConfigCheaply},
              {"gigabyte", IgnoresTheSizeOfConfigMaps}};

}  // namespace
}  // namespace deployment_controller::bench

int main(int argc, char** argv) try {
  const std::string_view only = argc > 1 ? argv[1] : "";
  using deployment_controller::bench::kParts;
  const auto is_asked = [&](const auto& part) { return only.empty() || only == part.name; };
  if (argc > 2 || std::ranges::none_of(kParts, is_asked)) {
    throw std::invalid_argument("the one argument is limit, plans, growth, config or gigabyte");
  }
  std::cout << std::setprecision(4);
  bool held = true;
  for (const auto& part : kParts) {
    if (is_asked(part)) held &= part.holds();
  }
  return held ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << "benchmark_scale: " << error.what() << '\n';
  return EXIT_FAILURE;
}
