// Run by hack/soak.sh.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

#include "kube/util/duration.h"
#include "kube/util/wait.h"
#include "test/support/cluster/daemon.h"
#include "test/support/cluster/eventually.h"
#include "test/support/cluster/fault_proxy.h"
#include "test/support/cluster/tenant.h"

namespace kube::test {
namespace {

constexpr int kDeploymentsPerRound = 3;
constexpr std::chrono::seconds kRoundPeriod{10};

// What the daemon holds between two rounds, when the cluster is always the same size.
struct Footprint {
  double private_kib = 0;  // Resident, without the code that the kernel pages in and out.
  double descriptors = 0;
  double threads = 0;
  double series = 0;
};

Footprint FootprintOf(const Daemon& daemon) {
  const std::map<std::string, double> series = daemon.Series();
  const std::string status = ReadFile("/proc/" + std::to_string(daemon.pid()) + "/status");
  constexpr std::string_view kPrivate = "RssAnon:";
  return {.private_kib = std::stod(status.substr(status.find(kPrivate) + kPrivate.size())),
          .descriptors = series.at("process_open_fds"),
          .threads = series.at("process_threads"),
          .series = static_cast<double>(series.size())};
}

// The lowest value in the `quarter`th quarter, counted from 1. A leak raises it, and a busy moment
// does not.
double Floor(const std::vector<Footprint>& samples, int quarter, double Footprint::*figure) {
  const auto boundary = [&](int quarters) {
    return samples.begin() + std::ssize(samples) * quarters / 4;
  };
  return (*std::ranges::min_element(boundary(quarter - 1), boundary(quarter), {}, figure)).*figure;
}

class Soak : public ::testing::Test {
 protected:
  Soak() { plane.StartNode(); }

  // Names and images are never used twice, so whatever is kept for one adds up.
  void PlayRound(int round) {
    const std::string tag = std::to_string(round);
    const Tenant visitor(plane, "round-" + tag);
    std::vector<std::string> names;
    for (int i = 0; i < kDeploymentsPerRound; ++i) {
      names.push_back("web-" + tag + "-" + std::to_string(i));
      visitor.Create(names.back(), 1, "app:1",
                     i == 0 ? R"({"spec": {"strategy": {"type": "Recreate"}}})" : "{}");
    }
    resident.SetImage("resident", "app:" + tag);
    for (const std::string& name : names) visitor.AwaitComplete(name);

    for (const std::string& name : names) {
      visitor.SetImage(name, name == names.back() ? "pull-error:" + tag : "app:2");
    }
    ForceRelist();
    for (const std::string& name : names) {
      if (name != names.back()) visitor.AwaitComplete(name);
    }
    visitor.AwaitReason(names.back(), "deployment-controller.io/Stalled", "ImagePullBackOff");
    resident.AwaitComplete("resident");
    visitor.Clear();
  }

  void ForceRelist() {
    proxy.Inject(ExpireWatches(3, 3));
    proxy.CutConnections();
    Await("three relists", [this] { return proxy.Spent(); });
  }

  ControlPlane plane;
  FaultProxy proxy{plane};
  const Tenant resident{plane, "resident"};
};

TEST_F(Soak, TheFootprintStaysFlat) {
  const char* setting = std::getenv("SOAK_DURATION");
  const Result<Duration> duration = ParseDuration(setting != nullptr ? setting : "20m");
  ASSERT_TRUE(duration) << "SOAK_DURATION: " << duration.error().message;

  // The Lease is long, so that a machine that stalls does not end the run.
  Daemon daemon(plane, CreateDaemonAccount(plane, resident.ns()),
                {"--master=" + proxy.url(), "--leader-elect-lease-duration=90s",
                 "--leader-elect-renew-deadline=60s"});
  daemon.AwaitReady();
  resident.Create("resident", 2, "app:0", R"({"spec": {"revisionHistoryLimit": 2}})");

  std::vector<Footprint> samples;
  const SteadyTime start = SystemClock().Steady();
  std::cout << "round   private KiB  descriptors  threads  series\n";
  for (int round = 1; round <= 4 || SystemClock().Steady() - start < *duration; ++round) {
    PlayRound(round);
    wait::Sleep(start + round * kRoundPeriod - SystemClock().Steady(), wait::NeverStop());
    ASSERT_FALSE(daemon.ExitCode()) << daemon.LogTail();
    const Footprint& now = samples.emplace_back(FootprintOf(daemon));
    std::cout << std::setw(5) << round << std::setw(14) << now.private_kib << std::setw(13)
              << now.descriptors << std::setw(9) << now.threads << std::setw(8) << now.series
              << std::endl;
  }

  std::cout << daemon.Metric("deployment_controller_rollouts_total") << " rollouts ended, "
            << samples.size() * kDeploymentsPerRound << " Deployments were deleted, and "
            << samples.size() * 3 << " relists were forced.\n";

  // The first quarter warms up pools and bounded histories. A status code seen for the first time
  // adds a series, and connections come and go.
  const struct {
    const char* name;
    double Footprint::*figure;
    double allowed_growth;
  } limits[] = {{"private KiB", &Footprint::private_kib, 1024},
                {"descriptors", &Footprint::descriptors, 2},
                {"threads", &Footprint::threads, 0},
                {"series", &Footprint::series, 3}};
  for (const auto& limit : limits) {
    const double early = Floor(samples, 2, limit.figure);
    const double late = Floor(samples, 4, limit.figure);
    std::cout << limit.name << ": " << early << " in the second quarter, " << late
              << " in the last\n";
    EXPECT_LE(late, early + limit.allowed_growth) << limit.name;
  }
  EXPECT_EQ(daemon.Terminate(), 0);
}

}  // namespace
}  // namespace kube::test
