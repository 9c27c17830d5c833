#include "kube/runtime/manager.h"

#include <list>
#include <map>
#include <set>
#include <thread>

#include "kube/events/api_recorder.h"
#include "kube/metrics/process_metrics.h"
#include "kube/metrics/rest_client_metrics.h"
#include "kube/metrics/server.h"
#include "kube/runtime/internal/leadership.h"

namespace kube::runtime {
namespace {

// A new leader must list after its election. If it wins this soon, its first list already counts.
constexpr std::chrono::milliseconds kQuickElection(300);

Result<void> FirstFailure(const std::vector<Manager::Check>& checks) {
  for (const Manager::Check& check : checks) {
    if (Result<void> result = check(); !result) return result;
  }
  return {};
}

}  // namespace

// A member may use those above it.
struct Manager::State {
  explicit State(ManagerOptions its_options) : options(std::move(its_options)) {}

  Result<void> Connect(const client::Config& config) {
    const Result<client::Client> connected = client::Client::Connect(
        config, {.user_agent = options.user_agent.empty() ? options.name : options.user_agent,
                 .qps = options.qps,
                 .burst = options.burst,
                 .observer = [this](const client::RequestRecord& each) { requests.Record(each); }});
    if (!connected) return connected.error();
    client = std::make_unique<client::Client>(
        connected->WithWriteGate([this] { return !options.read_only && leadership.Holds(); }));
    factory = std::make_unique<cache::SharedInformerFactory>(*client, options.informers);
    ready_checks = {[this] { return factory->CheckReady(); },
                    [this] { return leadership.CheckReady(); }};
    return options.lease ? leadership.UseLease(*connected, *options.lease, registry)
                         : Result<void>();
  }

  Result<void> CheckDeclarations() const {
    std::set<std::string> names;
    for (const Controller& controller : controllers) {
      if (Result<void> valid = controller.Validate(); !valid) return valid;
      if (!names.insert(controller.name()).second) {
        return Error{.message = "two controllers have the name " + controller.name()};
      }
    }
    return factory->CheckConflicts();
  }

  void Lead() {
    for (const auto& start : starts) start();
    for (Controller& controller : controllers) {
      controller.Start([this](int count) { return client->TimeUntilBudgetFor(count); },
                       options.burst);
    }
    std::vector<std::jthread> threads;
    threads.reserve(tasks.size());
    for (const auto& task : tasks) threads.emplace_back([&] { task(leadership.term()); });
    leadership.AwaitEnd();
    // No controller may take further keys while another finishes its last ones.
    for (Controller& controller : controllers) controller.queue().ShutDown();
    for (Controller& controller : controllers) controller.Stop();
  }

  const ManagerOptions options;
  metrics::Registry registry;
  const std::vector<metrics::Registration> process = metrics::CollectProcessMetrics(registry);
  metrics::RestClientMetrics requests{registry};
  internal::Leadership leadership;
  std::unique_ptr<client::Client> client;

  Mutex mutex;
  // By group and plural.
  std::map<std::string, events::ApiRecorder> recorders KUBE_GUARDED_BY(mutex);

  std::list<Controller> controllers;
  std::unique_ptr<cache::SharedInformerFactory> factory;  // Its handlers use the queues.
  std::vector<std::function<void()>> starts;
  std::vector<std::function<void(const std::stop_token&)>> tasks;
  std::vector<Check> health_checks;
  std::vector<Check> ready_checks;
  std::vector<std::shared_ptr<void>> kept;
  bool has_run = false;
};

Result<std::unique_ptr<Manager>> Manager::Create(const client::Config& config,
                                                 ManagerOptions options) {
  if (options.name.empty()) return Error{.message = "a manager needs a name"};
  if (options.read_only && options.lease) {
    return Error{.message = "a read-only manager cannot hold a Lease"};
  }
  auto state = std::make_unique<State>(std::move(options));
  if (const Result<void> connected = state->Connect(config); !connected) return connected.error();
  return std::unique_ptr<Manager>(new Manager(std::move(state)));
}

Manager::Manager(std::unique_ptr<State> state) : state_(std::move(state)) {}
Manager::~Manager() = default;

const std::string& Manager::name() const { return state_->options.name; }
const client::Client& Manager::client() const { return *state_->client; }
client::CallOptions Manager::call_options() const { return {.stop = term(), .retry_429_for = {}}; }
std::stop_token Manager::term() const { return state_->leadership.term(); }
cache::SharedInformerFactory& Manager::informers() { return *state_->factory; }
metrics::Registry& Manager::registry() { return state_->registry; }

events::Recorder& Manager::EventsAbout(const api::Resource& resource) {
  const MutexLock lock(state_->mutex);
  const auto [recorder, made] = state_->recorders.try_emplace(
      std::string(resource.group) + '/' + std::string(resource.plural), client(),
      events::Source{name(), resource}, state_->options.qps, state_->options.burst);
  return recorder->second;
}

Controller& Manager::AddController(const std::string& name, const ControllerOptions& options) {
  Controller& controller = state_->controllers.emplace_back(name, options, state_->registry);
  AddHealthCheck([&controller] { return controller.CheckHealthy(); });
  return controller;
}

void Manager::OnStart(std::function<void()> start) { state_->starts.push_back(std::move(start)); }

void Manager::AddTask(std::function<void(const std::stop_token&)> task) {
  state_->tasks.push_back(std::move(task));
}

void Manager::Keep(std::shared_ptr<void> state) { state_->kept.push_back(std::move(state)); }

void Manager::AddHealthCheck(Check check) { state_->health_checks.push_back(std::move(check)); }
void Manager::AddReadyCheck(Check check) { state_->ready_checks.push_back(std::move(check)); }

Result<void> Manager::Run(const std::stop_token& stop) {
  State& state = *state_;
  if (std::exchange(state.has_run, true)) return Error{.message = "a manager runs only once"};
  if (Result<void> declared = state.CheckDeclarations(); !declared) return declared;
  std::optional<metrics::Server> server;
  if (state.options.metrics_address) {
    Result<metrics::Server> started =
        metrics::Server::Start(*state.options.metrics_address,
                               {.metrics = [&] { return state.registry.Serialize(); },
                                .healthz = [&] { return FirstFailure(state.health_checks); },
                                .readyz = [&] { return FirstFailure(state.ready_checks); }});
    if (!started) return started.error();
    server = *std::move(started);
  }

  const std::stop_callback on_stop(stop, [&] { state.leadership.EndTerm(); });
  state.leadership.Compete();
  state.leadership.AwaitElection(kQuickElection);
  state.factory->Start();
  const std::optional<SteadyTime> elected = state.leadership.AwaitElection();
  if (elected && state.factory->AwaitViewNewerThan(*elected, term())) state.Lead();

  state.factory->Stop();
  {
    const MutexLock lock(state.mutex);
    for (auto& [resource, recorder] : state.recorders) recorder.Stop();
  }
  return state.leadership.Resign();
}

}  // namespace kube::runtime
