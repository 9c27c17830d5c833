#include "test/benchmark/compare/arena.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <iostream>
#include <stdexcept>
#include <thread>

#include "test/support/cluster/daemon.h"
#include "test/support/cluster/eventually.h"
#include "test/support/cluster/loopback.h"
#include "test/support/cluster/metrics_page.h"

namespace deployment_controller::bench {
namespace {

constexpr int kProbeNumber = 999'999;
constexpr std::chrono::minutes kLongestTiming(15);

template <typename T>
T Must(kube::Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

}  // namespace

Arena::Arena() : probe_("probe", kProbeNumber) {
  plane_.CreateNamespace(probe_.ns);
  account_ = plane_.CreateAccount(probe_.ns, "controller");
  kube::test::OutputOf(
      plane_.Kubectl({"create", "clusterrolebinding", "controller", "--clusterrole=cluster-admin",
                      "--serviceaccount=" + account_.ns + ':' + account_.name}));
  Create(apps::Deployment::kResource, probe_.ns, probe_.Deployment());
  Edit(probe_, R"({"spec": {"replicas": 0}})");
}

kube::test::Command Arena::ControllerCommand(Side side, RateLimit limit) const {
  kube::test::Command command =
      side == Side::kUpstream
          ? plane_.ControllerManager("deployment")
          : kube::test::Command{
                {kube::test::Daemon::Program(),
                 "--metrics-bind-address=" + kube::test::LoopbackAddress(kube::test::FreePort())}};
  command.argv.insert(command.argv.end(),
                      {"--kubeconfig=" + account_.kubeconfig, "--leader-elect=false",
                       "--kube-api-qps=" + std::to_string(limit.qps),
                       "--kube-api-burst=" + std::to_string(limit.burst)});
  return command;
}

double Arena::StartController(Side side, RateLimit limit) {
  StopController();
  const int64_t generation =
      Edit(probe_, R"({"spec": {"revisionHistoryLimit": )" + std::to_string(++starts_) + "}}");
  const kube::test::Command command = ControllerCommand(side, limit);
  const std::string log = plane_.folder() / ("controller-" + std::to_string(starts_) + ".log");
  return Time([&] { controller_.emplace(command, log); }, {apps::Deployment::kResource, probe_.ns},
              [&](std::string_view bytes) {
                const auto probe = apps::Deployment::Decode(bytes);
                return probe && probe->status.observed_generation >= generation;
              });
}

// No other client here is a ServiceAccount. The audit log would miss watches.
double Arena::Requests() const {
  const double all = kube::test::MetricOnPage(Must(admin().GetPath("/metrics")),
                                              "apiserver_flowcontrol_dispatched_requests_total",
                                              R"(flow_schema="service-accounts")");
  return all - std::ranges::count(plane_.WritesBy(account_), "events",
                                  &kube::test::AuditedWrite::resource);
}

double Arena::WritesBesideProbe() const {
  return std::ranges::count_if(
      plane_.WritesBy(account_), [this](const kube::test::AuditedWrite& write) {
        return write.resource != "events" && !write.name.starts_with(probe_.name);
      });
}

std::string Arena::Create(const kube::api::Resource& resource, const std::string& ns,
                          const std::string& object) const {
  return Must(admin().Create({resource, ns}, object));
}

void Arena::SetStatus(const kube::api::Resource& resource, const std::string& ns,
                      const std::string& name, const std::string& object) const {
  Must(admin().Update({resource, ns, name, "status"}, object));
}

int64_t Arena::Edit(const Service& service, const std::string& patch) const {
  const std::string edited =
      Must(admin().Patch({apps::Deployment::kResource, service.ns, service.name},
                         kube::client::PatchType::kStrategicMerge, patch));
  return Must(apps::Deployment::Decode(edited)).generation;
}

double Arena::Time(const std::function<void()>& action, const kube::client::Target& collection,
                   const std::function<bool(std::string_view)>& awaited) const {
  const kube::api::ResourceVersion present =
      Must(admin().List(collection, {.page_size = 1, .first_page_only = true},
                        [](std::string_view) { return kube::Result<void>(); }));
  std::atomic<bool> open = false;
  std::optional<kube::SteadyTime> arrival;
  kube::Result<void> watched;
  std::jthread watcher([&](const std::stop_token& stop) {
    watched = admin().Watch(
        collection,
        {.from = present,
         .server_timeout = kLongestTiming,
         .stop = stop,
         .on_open = [&] { open = true; }},
        [&](const kube::client::WatchEvent& event) -> kube::Result<void> {
          if (event.type == kube::client::WatchEvent::Type::kBookmark || !awaited(event.object))
            return {};
          arrival = kube::SystemClock().Steady();
          return kube::Error{kube::ErrorCode::kCancelled, "it has arrived"};
        });
  });
  kube::test::Await("a watch to open", [&] { return open.load(); });

  const kube::SteadyTime start = kube::SystemClock().Steady();
  action();
  watcher.join();
  if (arrival) return std::chrono::duration<double>(*arrival - start).count();
  throw std::runtime_error((watched ? "the controller did not finish" : watched.error().message) +
                           '\n' + controller().LogTail());
}

void TakeTurns(int rounds, const std::function<void(Side)>& turn) {
  Side first = Side::kUpstream;
  Side second = Side::kOurs;
  for (int round = 1; round <= rounds; ++round, std::swap(first, second)) {
    std::cerr << "  round " << round << " of " << rounds << '\n';
    turn(first);
    turn(second);
  }
}

void InParallel(int count, const std::function<void(int)>& work) {
  constexpr int kThreads = 4;
  std::vector<std::future<void>> threads(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    threads[thread] = std::async(std::launch::async, [&, thread] {
      for (int index = thread; index < count; index += kThreads) work(index);
    });
  }
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace deployment_controller::bench
