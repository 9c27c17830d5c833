#include "controller/apiserver/config_watches.h"

#include <atomic>
#include "kube/cache/shared_index_informer.h"
#include "rollout/config/sources.h"

namespace deployment_controller::controller {
namespace {

constexpr const char* kByOwningDeployment = "deployment";
// A first list that takes longer than this is reported.
constexpr std::chrono::minutes kLongestFirstList(1);
// A ConfigMap may be 1 MiB, and the apiserver holds a whole page in memory.
constexpr int kConfigMapsInPage = 100;

size_t InterestIn(const std::string& ns, const std::string& name) {
  return std::hash<std::string>()(ns + '/' + name);
}

kube::cache::InformerOptions ForConfigMaps(const kube::cache::InformerOptions& scope,
                                           const std::string& ns) {
  return {.ns = ns,
          .watch_idle_timeout = scope.watch_idle_timeout,
          .optional = true,
          .page_size = kConfigMapsInPage};
}

}  // namespace

class ConfigWatches::Watch {
 public:
  enum class Access { kUndecided, kGranted, kRefused };

  Watch(ConfigWatches& owner, const std::string& ns)
      : informer_(owner.client_, ForConfigMaps(owner.scope_, ns)) {
    informer_.AddIndex(kByOwningDeployment, [](const apps::ConfigMap& each) {
      std::vector<std::string> owners;
      for (const kube::api::Uid& uid : each.deployments) owners.push_back(uid.ToString());
      return owners;
    });
    const auto changed = [&owner](const apps::ConfigMap& each) { owner.WakeThoseWhoRead(each.id); };
    informer_.AddEventHandler({
        .on_add = changed,
        .on_update = [changed](const auto&, const apps::ConfigMap& after) { changed(after); },
        .on_delete = [changed](const apps::ConfigMap& last, bool) { changed(last); },
        .on_relist =
            [this, &owner, ns] {
              if (NoteList()) owner.WakeAllIn(ns);
            },
    });
    informer_.Start();
  }

  Access access() const { return access_; }
  const kube::cache::Lister<apps::ConfigMap>& lister() const { return informer_.lister(); }

  // It is empty if the store can be trusted. Otherwise it has no ConfigMap, and says why.
  std::optional<rollout::ConfigSources> Blindness() const {
    const kube::cache::InformerStatus status = informer_.Status();
    if (access_ == Access::kRefused ||
        (status.failure && status.failure->code == kube::ErrorCode::kForbidden))
      return {{.problem = "the daemon may not list and watch them in this namespace. Bind the role "
                          "of deploy/config."}};
    if (access_ == Access::kGranted && !status.out_of_reach) return std::nullopt;
    if (status.synced || kube::SystemClock().Steady() - started_ < kLongestFirstList)
      return {{.is_unknown = true}};
    return {
        {.problem = status.failure ? status.failure->message : "their first list takes too long."}};
  }

 private:
  // Returns whether the access has changed. An apiserver that is starting refuses everybody for a
  // moment, so a right that we have had is lost only by the second refusal.
  bool NoteList() {
    const Access before = access_;
    const Access refused = before == Access::kGranted ? Access::kUndecided : Access::kRefused;
    access_ = informer_.Status().out_of_reach ? refused : Access::kGranted;
    return access_ != before;
  }

  const kube::SteadyTime started_ = kube::SystemClock().Steady();
  std::atomic<Access> access_ = Access::kUndecided;
  kube::cache::SharedIndexInformer<apps::ConfigMap> informer_;
};

ConfigWatches::ConfigWatches(kube::client::Client client, kube::cache::InformerOptions scope)
    : client_(std::move(client)), scope_(std::move(scope)) {}

ConfigWatches::~ConfigWatches() = default;

rollout::ConfigSources ConfigWatches::LookUp(const rollout::Snapshot& snapshot) {
  const kube::api::Identity& deployment = snapshot.config.applied->id;
  {
    // It is a user before it chooses a watch, so that it hears when that choice is outdated.
    const kube::MutexLock lock(users_mutex_);
    users_.try_emplace(deployment.Key());
  }
  const std::shared_ptr<Watch> watch = WatchFor(deployment.ns);

  // A handler runs after the store has changed. So while this is held, a change is either read
  // here, or finds the new interests.
  const kube::MutexLock lock(users_mutex_);
  if (std::optional<rollout::ConfigSources> blind = watch->Blindness()) {
    SetInterests(deployment.Key(), {});
    return *std::move(blind);
  }
  const kube::api::ResourceVersion position = watch->lister().position().version;
  rollout::ConfigSources sources = rollout::CollectConfigMaps(
      snapshot, [&](const std::string& name) { return watch->lister().Get(deployment.ns, name); },
      /*idle_too=*/true);
  sources.position = position;
  for (auto& owned : watch->lister().ByIndex(kByOwningDeployment, deployment.uid.ToString())) {
    if (owned->id.ns != deployment.ns) continue;
    sources.owned.push_back(owned->id.name);
    sources.looked_up[sources.owned.back()] = std::move(owned);
  }

  std::vector<size_t> interests;
  interests.reserve(sources.looked_up.size());
  for (const auto& [name, found] : sources.looked_up)
    interests.push_back(InterestIn(deployment.ns, name));
  SetInterests(deployment.Key(), std::move(interests));
  return sources;
}

void ConfigWatches::Forget(const std::string& key) {
  const std::string ns(kube::api::SplitKey(key).first);
  {
    const kube::MutexLock lock(users_mutex_);
    if (!users_.contains(key)) return;
    SetInterests(key, {});
    users_.erase(key);
    const auto neighbour = users_.lower_bound(ns + '/');
    if (neighbour != users_.end() && neighbour->first.starts_with(ns + '/')) return;
  }
  {
    const kube::MutexLock lock(watches_mutex_);
    if (by_namespace_.erase(ns) == 0) return;
  }
  WakeAllIn(ns);  // Another Deployment may just have begun to use that watch.
}

std::shared_ptr<ConfigWatches::Watch> ConfigWatches::WatchFor(const std::string& ns) {
  const kube::MutexLock lock(watches_mutex_);
  if (!whole_) whole_ = std::make_shared<Watch>(*this, scope_.ns);
  if (whole_->access() != Watch::Access::kRefused || !scope_.ns.empty()) {
    by_namespace_.clear();
    return whole_;
  }
  std::shared_ptr<Watch>& watch = by_namespace_[ns];
  if (!watch) watch = std::make_shared<Watch>(*this, ns);
  return watch;
}

void ConfigWatches::SetInterests(const std::string& key, std::vector<size_t> interests) {
  auto& [stored_key, stored] = *users_.try_emplace(key).first;
  if (stored == interests) return;
  for (const size_t each : stored) readers_.erase({each, &stored_key});
  stored = std::move(interests);
  for (const size_t each : stored) readers_.emplace(each, &stored_key);
}

void ConfigWatches::WakeThoseWhoRead(const kube::api::Identity& config_map) {
  const size_t interest = InterestIn(config_map.ns, config_map.name);
  const kube::MutexLock lock(users_mutex_);
  for (auto each = readers_.lower_bound({interest, nullptr});
       each != readers_.end() && each->first == interest; ++each)
    wake_(*each->second);
}

void ConfigWatches::WakeAllIn(const std::string& ns) {
  const std::string prefix = ns.empty() ? "" : ns + '/';
  const kube::MutexLock lock(users_mutex_);
  for (auto each = users_.lower_bound(prefix);
       each != users_.end() && each->first.starts_with(prefix); ++each)
    wake_(each->first);
}

}  // namespace deployment_controller::controller
