#include "rollout/config/rolled_out.h"

#include <algorithm>
#include "apps/copy_name.h"
#include "rollout/config/sources.h"
#include "rollout/identity/new_replica_set.h"
#include "rollout/identity/ownership.h"
#include "rollout/identity/template_identity.h"
#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"
#include "rollout/records/stored_sentences.h"

namespace deployment_controller::rollout {
namespace {

using Names = std::vector<std::string>;
using Until = wait_for::ConfigMaps::Until;

// Changes that leave no rest for this long are reported as a stall.
constexpr std::chrono::seconds kLongestRunOfChanges(30);

// What a new revision would have at one place of the template.
struct WantedName {
  enum class Source { kPresent, kMissing, kUnreadable };

  apps::ConfigReference reference;
  std::string name;
  Source source = Source::kPresent;
};

// It is empty for a name that is not a copy's.
std::string_view ContentIn(const std::string& name) {
  return apps::CopyName::Parse(name).value_or(apps::CopyName()).content;
}

class ConfigStage {
 public:
  explicit ConfigStage(Snapshot& snapshot)
      : snapshot_(snapshot),
        applied_(*snapshot.config.applied),
        versioned_(VersionedConfigMaps(snapshot)),
        claimed_(ClaimedIn(snapshot)),
        latest_(LatestOf(claimed_)) {
    for (apps::ConfigReference& each : applied_.config_use.References()) {
      in_spec_.push_back(each.name);
      places_.push_back(WantedAt(std::move(each)));
      wanted_.push_back(places_.back().name);
    }
  }

  void Run(std::optional<kube::SteadyTime> now) {
    std::optional<wait_for::ConfigMaps> wait = Obstacle();
    if (TryLatest(/*may_wait=*/wait || !versioned_.empty())) return;

    // A ConfigMap that is missing may also just be about to be written.
    if (now && !versioned_.empty() && (!wait || wait->until != Until::kReadable)) {
      if (auto settling = Settling(*now, /*is_blocked=*/wait.has_value()))
        wait = std::move(settling);
    }
    if (!wait) return Use(wanted_);
    Use(in_spec_, /*is_awaited=*/true);
    snapshot_.config.wait = std::move(wait);
  }

 private:
  using Source = WantedName::Source;

  WantedName WantedAt(apps::ConfigReference reference) const {
    WantedName wanted{.name = reference.name};
    const std::optional<const apps::ConfigMap*> found =
        snapshot_.config.sources.Find(reference.name);
    const bool is_missing = found && *found == nullptr;
    if (!versioned_.contains(reference.name)) {
      // A copy that the spec names stands for itself.
      const std::string_view content = ContentIn(reference.name);
      const bool must_exist = !content.empty() && content != apps::CopyName::kAbsent;
      if (must_exist && is_missing) wanted.source = Source::kMissing;
      // One that was last seen missing has not come back because the role has gone.
      const bool is_in_doubt = snapshot_.config.sources.blindness.is_unknown ||
                               applied_.annotations.Get(kObservedConfig) == kAwaitedConfig;
      if (must_exist && !found && is_in_doubt) wanted.source = Source::kUnreadable;
    } else if (!found) {
      wanted.source = Source::kUnreadable;
    } else if (is_missing) {
      // Its pods must not find content that is created later, since that is another revision's.
      wanted = {.name = apps::NameOfCopy(reference.name, apps::CopyName::kAbsent, applied_.id.name),
                .source = Source::kMissing};
    } else if (!(*found)->opted_out) {
      wanted.name = apps::NameOfCopy(reference.name, (*found)->content, applied_.id.name);
    }
    wanted.reference = std::move(reference);
    return wanted;
  }

  std::optional<wait_for::ConfigMaps> Obstacle() const {
    for (const WantedName& each : places_) {
      if (each.source == Source::kUnreadable) return wait_for::ConfigMaps{Until::kReadable};
      if (each.source == Source::kMissing && !each.reference.optional)
        return wait_for::ConfigMaps{Until::kCreated, each.reference.name};
    }
    return std::nullopt;
  }

  // What the latest revision has in the place of a name in the spec.
  std::string HadAt(const WantedName& place) const {
    const std::string& original = place.reference.name;
    if (!ContentIn(original).empty()) return original;
    if (std::ranges::binary_search(latest_->copies, place.name)) return place.name;
    const std::string stem = apps::StemOf(original);
    const auto copy = std::ranges::find_if(latest_->copies, [&](const std::string& each) {
      return apps::StemOf(each) == stem && std::ranges::count(in_spec_, each) == 0;
    });
    return copy != latest_->copies.end() ? *copy : original;
  }

  // Whether a release is under way, or has failed. A new revision would cut it short, or start the
  // failed version again.
  bool ReleaseIsOpen() const {
    const std::optional<CanaryRecord> record = CanaryRecordOf(*latest_);
    if (record && (record->IsUnderWay() || record->HoldsBack())) return true;
    const apps::Condition* progressing = StoredProgressing(applied_);
    return (progressing != nullptr && progressing->reason == kTimedOut &&
            NamedReplicaSet(*progressing) == latest_->id.name) ||
           std::ranges::any_of(claimed_,
                               [&](const auto* each) { return each != latest_ && each->size > 0; });
  }

  // Whether the wanted names would only lead back to the version that serves.
  bool WantsServingVersion() const {
    const apps::TemplateDigest wanted = DigestWith(wanted_);
    return std::ranges::any_of(claimed_, [&](const apps::ReplicaSet* each) {
      return each != latest_ && each->digest == wanted && each->size > 0 && !IsUnreleased(*each);
    });
  }

  // Whether `had` differs from the wanted name only in that one is a copy and the other is not.
  bool IsOnlySwitched(const WantedName& place, const std::string& had) const {
    if (had == place.reference.name) return true;
    if (place.name != place.reference.name) return false;
    const apps::ConfigMap* original = snapshot_.config.sources.Find(place.name).value_or(nullptr);
    return original == nullptr || original->content == ContentIn(had);
  }

  // The latest revision's names, unless some ConfigMap is known to ask for another revision. `why`
  // gets the reasons for any difference from the wanted names.
  std::optional<Names> NamesToKeep(Config& why) const {
    Names kept;
    for (const WantedName& place : places_) {
      const std::string& had = kept.emplace_back(HadAt(place));
      if (place.source == Source::kUnreadable) {
        why.is_blind = true;
      } else if (place.source == Source::kMissing) {
        if (had == place.name) continue;
        // To withdraw an optional ConfigMap takes back the release that has brought it.
        if (place.reference.optional && ReleaseIsOpen() && WantsServingVersion())
          return std::nullopt;
        why.deleted = place.reference.name;
      } else if (ContentIn(had) != ContentIn(place.name)) {
        if (!IsOnlySwitched(place, had) || !ReleaseIsOpen() || WantsServingVersion())
          return std::nullopt;
        why.switch_waits = true;
      }
    }
    // A change that was seen before the ConfigMaps became unreadable is still there.
    if (why.is_blind && (StatusIsAbout(kAwaitedConfig) || CreateIsRefused(applied_)))
      return std::nullopt;
    return kept;
  }

  // Gives the snapshot the latest revision's template, and returns whether that may stay there.
  bool TryLatest(bool may_wait) {
    if (latest_ == nullptr) return false;
    const std::pair compared(applied_.generation, RevisionOf(*latest_).value_or(0));
    if (snapshot_.hints.generation_unlike_revision == compared) return false;
    Config why;
    const std::optional<Names> kept = NamesToKeep(why);
    if (!kept) return false;
    Use(*kept);
    const apps::ReplicaSet* current = FindCurrent(snapshot_, claimed_);
    if (current != nullptr && RevisionOf(*current) >= RevisionOf(*latest_)) {
      snapshot_.hints.config_change.reset();
    } else if (may_wait || *kept != wanted_) {
      // After an upgrade of the apiserver only reads can tell. The stage runs again after each.
      const PassFacts& facts = snapshot_.facts;
      const bool is_between_reads = facts.templates_compared && !facts.compared_with.empty() &&
                                    !facts.read_names.contains(facts.compared_with);
      if (current != nullptr ||
          (!is_between_reads &&
           !AwaitsComparison({snapshot_, *snapshot_.deployment, {}, claimed_}))) {
        snapshot_.hints.generation_unlike_revision = compared;
        return false;
      }
    }
    snapshot_.config.deleted = std::move(why.deleted);
    snapshot_.config.is_blind = why.is_blind;
    snapshot_.config.switch_waits = why.switch_waits;
    return true;
  }

  bool StatusIsAbout(std::string_view mark) const {
    return applied_.status.observed_generation == applied_.generation &&
           applied_.annotations.Get(kObservedConfig) == mark;
  }

  std::optional<wait_for::ConfigMaps> Settling(kube::SteadyTime now, bool is_blocked) {
    std::shared_ptr<const UnsettledConfig>& seen = snapshot_.hints.config_change;
    const bool is_same =
        seen && seen->names == wanted_ &&
        (seen->generation == applied_.generation || seen->digest == applied_.digest);
    if (!is_same) {
      UnsettledConfig change{applied_.generation, applied_.digest, wanted_, now, now};
      if (seen && now < seen->last + 2 * kConfigSettlingTime) change.first = seen->first;
      // An earlier process has seen all this already.
      if (!seen && StatusIsAbout(is_blocked ? std::string(kAwaitedConfig) : MarkOf(wanted_)))
        change.last -= kConfigSettlingTime;
      seen = std::make_shared<const UnsettledConfig>(std::move(change));
    }
    if (now >= seen->last + kConfigSettlingTime) return std::nullopt;
    snapshot_.config.settles_at = seen->last + kConfigSettlingTime;
    return wait_for::ConfigMaps{now - seen->first < kLongestRunOfChanges ? Until::kSettled
                                                                         : Until::kQuiet};
  }

  apps::TemplateDigest DigestWith(const Names& names) const {
    return names == in_spec_ ? applied_.digest : applied_.config_use.DigestWith(names);
  }

  std::string MarkOf(const Names& names) const {
    return names == in_spec_ ? "" : ShortHash(apps::TemplateDigest().With(names).ToString());
  }

  void Use(const Names& names, bool is_awaited = false) {
    Config& config = snapshot_.config;
    config.copies = apps::CopiesAmong(names);
    config.mark = is_awaited ? std::string(kAwaitedConfig) : MarkOf(names);
    const bool is_observed = applied_.annotations.Get(kObservedConfig) == config.mark;
    if (config.mark.empty() && is_observed) {
      snapshot_.deployment = config.applied;
      return;
    }

    apps::Deployment rolled_out = applied_;
    rolled_out.digest = is_awaited ? applied_.digest.With({config.mark}) : DigestWith(names);
    if (!applied_.pod_template.empty())
      rolled_out.pod_template = apps::WithConfigMaps(applied_.pod_template, names);
    int64_t& observed = rolled_out.status.observed_generation;
    if (!is_observed) observed = std::min(observed, applied_.generation - 1);
    snapshot_.deployment = std::make_shared<const apps::Deployment>(std::move(rolled_out));
  }

  Snapshot& snapshot_;
  const apps::Deployment& applied_;
  const std::set<std::string> versioned_;
  const ReplicaSets claimed_;
  const apps::ReplicaSet* const latest_;
  // These three have an entry for each place where the template names a ConfigMap.
  std::vector<WantedName> places_;
  Names in_spec_;
  Names wanted_;
};

}  // namespace

void RollOutConfig(Snapshot& snapshot, std::optional<kube::SteadyTime> now) {
  Config& config = snapshot.config;
  if (!config.applied) return;
  config = {std::move(config.applied), std::move(config.sources)};
  snapshot.deployment = config.applied;
  if (!config.applied->undecodable && ConcernsConfigMaps(snapshot)) ConfigStage(snapshot).Run(now);
}

}  // namespace deployment_controller::rollout
