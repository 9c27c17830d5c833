#include "cmd/deployment-controller/daemon.h"

#include <glog/logging.h>
#include <malloc.h>

#include "analysis/checker.h"
#include "cli/version.h"
#include "cmd/deployment-controller/scheduled_checks.h"
#include "cmd/deployment-controller/sources.h"
#include "controller/apiserver/api_cluster.h"
#include "controller/controller.h"
#include "kube/runtime/manager.h"
#include "notify/sender.h"
#include "traffic/server_network.h"

namespace deployment_controller {
namespace {

kube::runtime::ManagerOptions ManagerOptionsOf(const cli::Options& options) {
  kube::runtime::ManagerOptions result{
      .name = cli::kProgram,
      .user_agent = cli::UserAgent(),
      .qps = options.qps,
      .burst = options.burst,
      .read_only = !WritePolicyOf(options.mode).writes,
      .informers = {.ns = options.ns, .watch_idle_timeout = options.watch_idle_timeout},
      .metrics_address = options.metrics_address};
  if (const cli::LeaderElectionOptions& election = options.leader_election; election.enabled) {
    result.lease = {.ns = election.ns,
                    .name = election.name,
                    .lease_duration = election.lease_duration,
                    .renew_deadline = election.renew_deadline,
                    .retry_period = election.retry_period};
  }
  return result;
}

void LogFilledCaches(const snapshot::Informers& caches, int workers) {
  LOG(INFO) << "Caches are filled: " << caches.deployments.lister().size() << " Deployments, "
            << caches.replica_sets.lister().size() << " ReplicaSets, "
            << caches.pods.lister().size() << " pods. Starting " << workers << " workers";
}

kube::Result<void> RunController(const cli::Options& options, kube::runtime::Manager& manager,
                                 const std::stop_token& stop) {
  const WritePolicy policy = WritePolicyOf(options.mode);
  const kube::client::Client& client = manager.client();
  kube::metrics::Registry& registry = manager.registry();
  controller::OtherController other(/*expected=*/options.mode == Mode::kCoexist);
  const controller::ApiClusterOptions requests{
      .event_client = client.WithBudget(options.qps, options.burst),
      .may_write_in = [&](const std::string& ns) { return !other.ActiveIn(ns); },
      .stop = manager.term()};
  const auto cluster = controller::MakeApiCluster(client, requests);
  Sources sources(manager.informers(), options);
  std::unique_ptr<traffic::NetworkApi> network;
  std::unique_ptr<controller::ConfigStore> config_maps;
  std::unique_ptr<controller::TestRunner> tests;
  if (policy.RunsRollouts()) {
    config_maps = controller::MakeApiConfigStore(client, requests, manager.informers().defaults());
    tests = controller::MakeApiTestRunner(client, requests, manager.informers().defaults());
    network = traffic::MakeServerNetwork(client, manager.informers().defaults(), manager.term());
  }
  std::unique_ptr<analysis::Checker> checker;
  std::optional<ScheduledChecks> checks;
  if (!options.checks_file.empty()) {
    auto opened = analysis::Checker::Open(options.checks_file, cli::UserAgent(), registry);
    if (!opened) return opened.error();
    checker = *std::move(opened);
    checks.emplace(checker->scheduler());
  }
  std::unique_ptr<notify::Sender> sender;
  if (!options.notifications_file.empty()) {
    auto opened = notify::Sender::Open(options.notifications_file, cli::UserAgent(), registry);
    if (!opened) return opened.error();
    sender = *std::move(opened);
  }
  const auto relist = [&] {
    sources.RelistUnlessListedSince(kube::SystemClock().Steady() - controller::kLongestCacheWait);
  };
  manager.OnStart([&] {
    malloc_trim(0);  // Returns the memory that only the lists needed.
    LogFilledCaches(sources.informers(), options.workers);
  });
  controller::Controller controller(
      manager, policy, options.workers,
      {sources.informers(),
       *cluster,
       other,
       relist,
       {.fence = sources.fence(),
        .checks = checks ? &*checks : nullptr,
        .network = network.get(),
        .routing = {options.route_drain_time, options.copied_service_metadata},
        .config_maps = config_maps.get(),
        .tests = tests.get(),
        .notifier = sender.get()}});
  const kube::metrics::Registration cache_sizes =
      registry.CollectGauge("deployment_controller_cache_objects", "Objects in each cache.",
                            [&] { return sources.Sizes(); });

  LOG(INFO) << "Starting " << cli::kProgram << ' ' << cli::Version() << " in "
            << ToString(options.mode) << " mode";
  if (checker) checker->Start();
  if (sender) sender->WatchFile();
  kube::Result<void> ran = manager.Run(stop);
  if (checker) checker->Stop();
  if (sender) sender->Stop();
  // Their watches wake the controller.
  config_maps.reset();
  tests.reset();
  return ran;
}

}  // namespace

kube::Result<void> RunDaemon(const cli::Options& options, const kube::client::Config& config,
                             const std::stop_token& stop) {
  const auto manager = kube::runtime::Manager::Create(config, ManagerOptionsOf(options));
  if (!manager) return manager.error();
  (*manager)
      ->registry()
      .AddGauge("deployment_controller_build_info", "Always 1. Its labels describe the build.")
      .With({{"version", cli::Version()}, {"transport", cli::Transport()}})
      .Set(1);
  return RunController(options, **manager, stop);
}

}  // namespace deployment_controller
