#include "snapshot/live_survey.h"

#include <utility>
#include "kube/util/wait.h"
#include "snapshot/list_objects.h"
#include "snapshot/surveyed_config.h"

namespace deployment_controller::snapshot {
namespace {

using std::chrono::seconds;

constexpr seconds kPollPeriod(1);
constexpr seconds kProbePeriod(1);
constexpr seconds kProbeTimeout(4);
// A probe also fails if the apiserver is overloaded, and lists then make that worse.
constexpr seconds kLeastTimeBetweenRelists(20);

template <typename T>
const auto& Inner(const T& read) {
  if constexpr (requires { read.object; }) {
    return read.object;
  } else {
    return read;
  }
}

// Lets an informer hold all that T::Decode reads, where it would otherwise trim or pack it.
template <typename T>
struct Whole {
  static constexpr kube::api::Resource kResource =
      std::remove_cvref_t<decltype(Inner(std::declval<T>()))>::kResource;

  static kube::Result<Whole> Decode(std::string_view bytes) {
    kube::Result<T> decoded = T::Decode(bytes);
    if (!decoded) return decoded.error();
    return Whole{Inner(*decoded).id, std::make_shared<const T>(*std::move(decoded))};
  }

  static bool WorthStoring(const Whole& whole) requires std::same_as<T, apps::PodWithMessage> {
    return apps::Pod::WorthStoring(whole.read->object);
  }

  // Most updates of a pod change nothing that is read of it.
  static bool Unchanged(const Whole& before,
                        const Whole& after) requires std::same_as<T, apps::PodWithMessage> {
    return apps::Pod::Unchanged(before.read->object, after.read->object) &&
           before.read->termination_message == after.read->termination_message;
  }

  bool operator==(const Whole& other) const { return id == other.id; }

  kube::api::Identity id;
  std::shared_ptr<const T> read;
};

kube::Result<void> TryList(const kube::client::Client& client, const kube::api::Resource& resource,
                           const SurveyScope& scope, const std::string& label_selector = "") {
  const auto listed = client.List({resource, scope.ns},
                                  {.label_selector = label_selector,
                                   .page_size = 1,
                                   .first_page_only = true,
                                   .stop = scope.stop},
                                  [](std::string_view) { return kube::Result<void>(); });
  if (listed) return {};
  return listed.error().Wrap(ListAction({resource, scope.ns}));
}

}  // namespace

kube::Result<std::unique_ptr<LiveSurvey>> LiveSurvey::Start(const kube::client::Client& client,
                                                            const SurveyScope& scope) {
  kube::Result<void> tried =
      TryList(client, apps::Deployment::kResource, scope, scope.label_selector);
  if (tried) tried = TryList(client, apps::ReplicaSet::kResource, scope);
  if (tried) tried = TryList(client, apps::Pod::kResource, scope);
  if (!tried) return tried.error();

  auto own = scope.ns.empty() ? std::vector<apps::Namespace>() : ReadNamespaces(client, scope);
  if (!own) return own.error();

  std::unique_ptr<LiveSurvey> survey(new LiveSurvey(client, scope));
  for (apps::Namespace& each : *own) survey->holdings_.Put(std::move(each));
  return survey;
}

LiveSurvey::LiveSurvey(const kube::client::Client& client, const SurveyScope& scope)
    : client_(client.WithBudget(/*qps=*/0, /*burst=*/0)), scope_(scope), factory_(client_) {
  kube::cache::InformerOptions options{.ns = scope.ns, .poll_period = kPollPeriod};
  // A group's members count for one another, whether or not their labels are selected.
  Follow<apps::Deployment>(options);
  Follow<apps::StoredReplicaSet>(options);
  Follow<apps::PodWithMessage>(options);
  if (scope.ns.empty()) Follow<apps::Namespace>({.optional = true, .poll_period = kPollPeriod});
  options.label_selector = scope.label_selector;
  if (!options.label_selector.empty()) FollowSelection(options);
  factory_.Start();
  prober_ = std::jthread([this](const std::stop_token& stop) { KeepProbing(stop); });
}

template <typename T>
void LiveSurvey::Follow(const kube::cache::InformerOptions& options) {
  const auto put = [this](const Whole<T>& object) {
    Enqueue([this, read = object.read] { holdings_.Put(*read); });
  };
  auto& informer = factory_.Informer<Whole<T>>(options);
  informer.AddEventHandler(
      {.on_add = put,
       .on_update = [put](const Whole<T>&, const Whole<T>& after) { put(after); },
       .on_delete = [this](
                        const Whole<T>& last,
                        bool) { Enqueue([this, read = last.read] { holdings_.Remove(*read); }); },
       .on_relist = AwaitList(informer)});
}

void LiveSurvey::FollowSelection(const kube::cache::InformerOptions& options) {
  const auto select = [this](const apps::Deployment& deployment, bool is_selected) {
    Enqueue([this, key = deployment.id.Key(), is_selected] {
      reselected_.insert(key);
      selected_.erase(key);
      if (is_selected) selected_.insert(key);
    });
  };
  auto& informer = factory_.Informer<apps::Deployment>(options);
  informer.AddEventHandler(
      {.on_add = [select](const apps::Deployment& added) { select(added, true); },
       .on_delete = [select](const apps::Deployment& last, bool) { select(last, false); },
       .on_relist = AwaitList(informer)});
}

std::function<void()> LiveSurvey::AwaitList(const kube::cache::SharedInformer& informer) {
  awaited_lists_.insert(&informer);
  return [this, &informer] { Enqueue([this, &informer] { awaited_lists_.erase(&informer); }); };
}

void LiveSurvey::Enqueue(std::function<void()> change) {
  const kube::MutexLock lock(mutex_);
  queue_.push_back(std::move(change));
}

// A watch whose connection has died in silence looks like a quiet cluster, so only a request tells.
void LiveSurvey::KeepProbing(const std::stop_token& stop) {
  const auto note = [this](const std::string& failure) {
    const kube::MutexLock lock(mutex_);
    probe_failure_ = failure;
  };
  bool was_lost = false;
  kube::SteadyTime next_relist = kube::SteadyTime::min();
  while (kube::wait::Sleep(kProbePeriod, stop)) {
    const kube::Result<void> answer = Probe(stop);
    const kube::SteadyTime now = kube::SystemClock().Steady();
    if (!answer && answer.error().http_status == 0) {
      was_lost = true;
      note(answer.error().message);
    } else if (was_lost && now >= next_relist) {
      factory_.RequestRelist(now);
      factory_.WaitForListsStartedSince(now, stop);
      was_lost = false;
      next_relist = now + kLeastTimeBetweenRelists;
      note("");
    }
  }
}

// It also reads the scope's Namespace, which a role in that namespace cannot allow to be watched.
kube::Result<void> LiveSurvey::Probe(const std::stop_token& stop) {
  const kube::client::CallOptions call{.stop = stop, .timeout = kProbeTimeout, .retry_429_for = {}};
  if (scope_.ns.empty()) {
    const kube::Result<std::string> version = client_.GetPath("/version", call);
    return version ? kube::Result<void>() : version.error();
  }
  auto own = GetObject<apps::Namespace>(client_, {apps::Namespace::kResource, "", scope_.ns}, call);
  if (!own) return own.error();
  Enqueue([this, ns = *std::move(own)] { holdings_.Put(ns); });
  return {};
}

std::set<std::string> LiveSurvey::TakeChanges() {
  kube::MutexLock lock(mutex_);
  const std::vector<std::function<void()>> changes = std::exchange(queue_, {});
  lock.unlock();
  for (const auto& apply : changes) apply();
  if (!is_filled()) return {};

  std::set<std::string> keys = holdings_.Settle();
  keys.merge(std::exchange(reselected_, {}));
  return keys;
}

bool LiveSurvey::Visit(const std::string& key, const SurveyVisitor& visit) {
  if (!scope_.label_selector.empty() && !selected_.contains(key)) return false;
  std::optional<rollout::Snapshot> snapshot = holdings_.SnapshotOf(key);
  if (!snapshot) return false;
  AddRolledOutTemplate(client_, scope_.stop, /*reads=*/false, *snapshot);
  visit(*std::move(snapshot),
        {.events = [](const apps::Pod&) { return nullptr; },
         .termination_message =
             [this](const apps::Pod& pod) { return holdings_.TerminationMessageOf(pod); }});
  return true;
}

std::string LiveSurvey::Trouble() const {
  {
    const kube::MutexLock lock(mutex_);
    if (!probe_failure_.empty()) return probe_failure_;
  }
  for (const kube::cache::InformerStatus& each : factory_.Status()) {
    if (each.failure) return each.failure->message;
  }
  return "";
}

}  // namespace deployment_controller::snapshot
