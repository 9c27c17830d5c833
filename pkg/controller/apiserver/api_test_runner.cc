#include "controller/apiserver/api_cluster.h"

#include "controller/apiserver/requests.h"
#include "controller/apiserver/watches_on_demand.h"

namespace deployment_controller::controller {
namespace {

class ApiTestRunner final : public TestRunner {
  using JobWatches = WatchesOnDemand<apps::Job>;

 public:
  ApiTestRunner(kube::client::Client client, const ApiClusterOptions& options,
                const kube::cache::InformerOptions& scope)
      : requests_(std::move(client), options),
        cron_jobs_(requests_.reader(),
                   {.informer = {.ns = scope.ns, .watch_idle_timeout = scope.watch_idle_timeout},
                    .role = kRole}),
        jobs_(requests_.reader(),
              {.informer = {.ns = scope.ns,
                            .label_selector = std::string(apps::kTestRunLabel),
                            .watch_idle_timeout = scope.watch_idle_timeout},
               .role = kRole,
               .topic_of = [](const apps::Job& each) { return each.owner.ToString(); },
               .owners_of =
                   [](const apps::Job& each) { return std::vector{each.owner.ToString()}; }}) {}

  void Start(std::function<void(const std::string&)> wake) override {
    cron_jobs_.Start(wake);
    jobs_.Start(std::move(wake));
  }

  rollout::TestSources LookUp(const rollout::Snapshot& snapshot,
                              const std::set<std::string>& cron_jobs) override {
    const kube::api::Identity& deployment = snapshot.deployment->id;
    rollout::TestSources sources{.blindness = {}};
    const auto to_offers = cron_jobs_.Read(deployment, [&](const auto& lister) {
      for (const std::string& name : cron_jobs) {
        if (const auto found = lister.Get(deployment.ns, name))
          sources.offers[name] = found->is_offered;
      }
      return std::vector(cron_jobs.begin(), cron_jobs.end());
    });
    const auto to_jobs = jobs_.Read(deployment, [&](const auto& lister) {
      std::vector<std::string> owners;
      for (const auto& replica_set : snapshot.replica_sets) {
        if (replica_set->owner != deployment.uid) continue;
        owners.push_back(replica_set->id.uid.ToString());
        for (auto& job : lister.ByIndex(JobWatches::kByOwner, owners.back())) {
          if (job->id.ns == deployment.ns) sources.jobs.push_back(std::move(job));
        }
      }
      return owners;
    });
    if (!to_offers && !to_jobs) return sources;
    return {.blindness = !to_offers.problem.empty() || !to_jobs ? to_offers : to_jobs};
  }

  void Forget(const std::string& key) override {
    cron_jobs_.Forget(key);
    jobs_.Forget(key);
  }

  kube::Result<apps::Job> Get(const std::string& ns, const std::string& name) override {
    return DecodeReply<apps::Job>(requests_.Get({apps::Job::kResource, ns, name}));
  }

  kube::Result<apps::Job> Create(const apps::NewJob& wanted) override {
    // JSON keeps the fields of the template that this release does not know.
    constexpr auto kJson = kube::api::Encoding::kJson;
    const std::string& ns = wanted.replica_set.ns;
    const kube::Result<std::string> source =
        requests_.Get({apps::CronJob::kResource.As(kJson), ns, wanted.cron_job});
    const kube::Result<std::string> job = source ? apps::EncodeJob(wanted, *source) : source;
    if (!job) return job.error();
    const kube::Result<std::string> created =
        requests_.Create({apps::Job::kResource.As(kJson), ns}, *job);
    return created ? Get(ns, wanted.name) : created.error();
  }

  kube::Result<void> Delete(const apps::Job& job) override {
    return requests_.Delete(TargetOf<apps::Job>(job.id),
                            {.preconditions = {job.id.uid}, .with_dependents = true});
  }

 private:
  static constexpr const char* kRole = "deploy/tests";

  const Requests requests_;
  WatchesOnDemand<apps::CronJob> cron_jobs_;
  JobWatches jobs_;
};

}  // namespace

std::unique_ptr<TestRunner> MakeApiTestRunner(kube::client::Client client,
                                              const ApiClusterOptions& options,
                                              const kube::cache::InformerOptions& scope) {
  return std::make_unique<ApiTestRunner>(std::move(client), options, scope);
}

}  // namespace deployment_controller::controller
