#include "cmd/deployment-controller/daemon.h"

#include <glog/logging.h>
#include <malloc.h>

#include "cli/version.h"
#include "cmd/deployment-controller/leadership.h"
#include "controller/api_cluster.h"
#include "controller/controller.h"
#include "events/api_recorder.h"
#include "kube/cache/shared_informer_factory.h"
#include "metrics/process_metrics.h"
#include "metrics/rest_client_metrics.h"
#include "metrics/server.h"

namespace kube {
namespace {

// The three informers, from one factory.
struct Sources {
  Sources(const client::Client& client, const cli::Options& options)
      : factory(client, {.ns = options.ns, .watch_idle_timeout = options.watch_idle_timeout}),
        deployments(factory.Informer<apps::Deployment>(Resyncing(options.min_resync_period))),
        replica_sets(factory.Informer<apps::ReplicaSet>()),
        pods(factory.Informer<apps::Pod>(Stale())) {}

  // Between one and two periods, so that several daemons do not resync together.
  cache::InformerOptions Resyncing(Duration shortest) const {
    cache::InformerOptions scope = factory.defaults();
    const Duration spread = std::min(shortest, Duration::max() - shortest);
    scope.resync_period = shortest;
    if (spread.count() > 0) scope.resync_period += SystemClock().Wall().time_since_epoch() % spread;
    return scope;
  }

  // Decisions that rest on pods list them live, so the server's cache will do.
  cache::InformerOptions Stale() const {
    cache::InformerOptions scope = factory.defaults();
    scope.allow_stale = true;
    return scope;
  }

  void RelistUnlessListedSince(SteadyTime since) {
    deployments.RequestRelist(since);
    replica_sets.RequestRelist(since);
  }

  bool AwaitViewNewerThan(SteadyTime since, const std::stop_token& stop) {
    RelistUnlessListedSince(since);
    return deployments.WaitForListStartedSince(since, stop) &&
           replica_sets.WaitForListStartedSince(since, stop) && factory.WaitForCacheSync(stop);
  }

  std::vector<metrics::Sample> Sizes() const {
    std::vector<metrics::Sample> sizes;
    for (const cache::InformerStatus& each : factory.Status()) {
      sizes.push_back({{{"resource", each.resource}}, static_cast<double>(each.size)});
    }
    return sizes;
  }

  cache::SharedInformerFactory factory;
  cache::SharedIndexInformer<apps::Deployment>& deployments;
  cache::SharedIndexInformer<apps::ReplicaSet>& replica_sets;
  cache::SharedIndexInformer<apps::Pod>& pods;
};

Result<void> RunController(const cli::Options& options, const client::Client& client,
                           Leadership& leadership, metrics::Registry& registry) {
  controller::OtherController other;
  const client::Client writer =
      client.WithWriteGate([&] { return leadership.Holds() && !other.Active(); });
  const auto cluster = controller::MakeApiCluster(writer, leadership.term());
  std::optional<events::ApiRecorder> recorder;
  if (options.mode != controller::Mode::kShadow) {
    recorder.emplace(writer, events::Source{cli::kProgram, apps::Deployment::kResource},
                     options.qps, options.burst);
  }

  Sources sources(client, options);
  const auto relist = [&] {
    sources.RelistUnlessListedSince(SystemClock().Steady() - controller::kCachePatience);
  };
  controller::Controller controller(
      options.mode, {{sources.deployments, sources.replica_sets, sources.pods},
                     *cluster,
                     other,
                     recorder ? &*recorder : nullptr,
                     registry,
                     relist,
                     [&](int requests) { return client.TimeUntilBudgetFor(requests); }});
  const metrics::Registration cache_sizes =
      registry.CollectGauge("deployment_controller_cache_objects", "Objects in each cache.",
                            [&] { return sources.Sizes(); });

  std::optional<metrics::Server> server;
  if (options.metrics_address) {
    const auto ready = [&] {
      if (Result<void> caches = sources.factory.CheckReady(); !caches) return caches;
      if (Result<void> lease = leadership.CheckReady(); !lease) return lease;
      return controller.CheckReady();
    };
    auto started = metrics::Server::Start(*options.metrics_address,
                                          {.metrics = [&] { return registry.Serialize(); },
                                           .healthz = [&] { return controller.CheckHealthy(); },
                                           .readyz = ready});
    if (!started) return started.error();
    server = std::move(*started);
  }

  LOG(INFO) << "Starting " << cli::kProgram << ' ' << cli::Version() << " in "
            << ToString(options.mode) << " mode";
  // An election that is won at once spares listing everything a second time.
  leadership.Compete();
  leadership.AwaitElection(std::chrono::milliseconds(300));
  sources.factory.Start();
  if (const std::optional<SteadyTime> elected = leadership.AwaitElection();
      elected && sources.AwaitViewNewerThan(*elected, leadership.term())) {
    malloc_trim(0);  // What the lists needed for a moment.
    LOG(INFO) << "Caches are filled: " << sources.deployments.lister().size() << " Deployments, "
              << sources.replica_sets.lister().size() << " ReplicaSets, "
              << sources.pods.lister().size() << " pods. Starting " << options.workers
              << " workers";
    controller.Start(options.workers);
    leadership.AwaitEnd();
  }
  controller.Stop();
  sources.factory.Stop();
  recorder.reset();
  return leadership.Resign();
}

}  // namespace

Result<void> RunDaemon(const cli::Options& options, const client::Config& config,
                       const std::stop_token& stop) {
  metrics::Registry registry;
  metrics::AddBuildInfo(registry, cli::Version(), cli::Transport());
  const auto process_metrics = metrics::CollectProcessMetrics(registry);
  metrics::RestClientMetrics requests(registry);

  Result<client::Client> client = client::Client::Connect(
      config, {.user_agent = cli::UserAgent(),
               .qps = options.qps,
               .burst = options.burst,
               .observer = [&](const client::RequestRecord& each) { requests.Record(each); }});
  if (!client) return client.error();
  if (options.mode == controller::Mode::kShadow) {
    *client = client->WithWriteGate([] { return false; });
  }

  Leadership leadership(stop);
  if (options.leader_election.enabled) {
    const Result<void> joined = leadership.UseLease(*client, options.leader_election, registry);
    if (!joined) return joined.error();
  }
  return RunController(options, *client, leadership, registry);
}

}  // namespace kube
