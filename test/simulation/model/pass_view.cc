#include "test/simulation/model/pass_view.h"

#include <algorithm>

#include "rollout/records/annotations.h"
#include "rollout/records/conditions.h"

namespace deployment_controller::simulation {
namespace {

// The controller compares the two templates, and then reads one of them again at least 12 times.
constexpr int kComparisons = 13;

// Whether the controller can tell from these two renderings that the templates are the same. After
// a webhook's edit, it needs the renderings that it has recorded, or the new ones in place of two
// old ones.
bool RenderingsMatch(const ReplicaSetRecord& record, bool its_is_new, bool deployments_is_new) {
  const auto recorded = [&](std::string_view key) {
    const std::string_view value = rollout::OwnAnnotation(record.object, key);
    return apps::TemplateDigest::Parse(value.substr(0, value.find('/')));
  };
  const auto submitted = recorded(rollout::kSubmittedTemplate);
  const auto stored = recorded(rollout::kStoredTemplate);
  if (record.stored == record.submitted || !submitted || !stored) {
    return its_is_new == deployments_is_new;
  }
  const std::pair on_record(RenderingOf(*stored).upgraded, RenderingOf(*submitted).upgraded);
  return on_record == std::pair(its_is_new, deployments_is_new) ||
         (on_record == std::pair(false, false) && its_is_new && deployments_is_new);
}

}  // namespace

void PassView::Begin(const apps::Deployment& deployment,
                     std::shared_ptr<const apps::Namespace> ns) {
  NoteTime();
  began_steady_ = shown_at_;
  began_ = kube::api::ToTimestamp(world_.clock.Wall());
  first_generation_ = deployment.generation;
  deployment_ = deployment;
  namespace_ = std::move(ns);
  lacks_route_ = false;
  plan_ = PlanOf(deployment_, namespace_.get(), lacks_route_);
  network_ = {};
  has_begun_ = true;
  replica_sets_.clear();
  live_pods_.clear();
  pods_listed_at_.reset();
}

void PassView::NoteTime() {
  shown_at_ = world_.clock.Steady();
  shown_at_wall_ = world_.clock.Wall();
}

const ShownReplicaSet* PassView::Named(std::string_view name) const {
  const auto found = std::ranges::find(replica_sets_, name, &ShownReplicaSet::name);
  return found != replica_sets_.end() ? &*found : nullptr;
}

const ShownReplicaSet* PassView::WithUid(const kube::api::Uid& uid) const {
  const auto found = std::ranges::find(replica_sets_, uid, &ShownReplicaSet::uid);
  return found != replica_sets_.end() ? &*found : nullptr;
}

int32_t PassView::LastingOf(std::string_view name) const {
  const ShownReplicaSet* shown = Named(name);
  return shown != nullptr ? shown->Lasting() : 0;
}

void PassView::BeginWithoutDeployment() {
  network_ = {};
  has_begun_ = false;
}

const traffic::Route* PassView::RouteNamed(std::string_view name) const {
  const auto found = std::ranges::find_if(network_.routes,
                                          [&](const auto& each) { return each->id.name == name; });
  return found != network_.routes.end() ? found->get() : nullptr;
}

int64_t PassView::EndpointsOf(std::string_view service) const {
  const auto found = std::ranges::find_if(
      network_.slices, [&](const auto& each) { return each->service == service; });
  return found != network_.slices.end() ? std::ssize((*found)->pods) : 0;
}

std::string_view PassView::PinnedHash() const {
  const traffic::Service* users = network_.FindService(kUsersService);
  return users != nullptr ? users->selector.Get(apps::kHashLabel) : "";
}

bool PassView::LacksASide() const {
  std::vector<std::string> twins;
  for (const auto& [name, service] : network_.services) twins.push_back(name);
  for (const auto& route : network_.routes) {
    for (const auto& [twin, share] : SharesIn(*route)) twins.push_back(twin);
  }
  return std::ranges::none_of(twins, IsTwin) ||
         std::ranges::any_of(twins, [&](const std::string& twin) {
           return IsTwin(twin) &&
                  Named(deployment_.id.name + twin.substr(twin.find('-'))) == nullptr;
         });
}

rollout::CheckFindings::Verdict PassView::VerdictOn(const ReplicaSetRecord& canary,
                                                    int64_t step) const {
  if (!findings_ || !plan_) return rollout::CheckFindings::Verdict::kUndecided;
  const rollout::CheckRequest& asked = findings_->request;
  const bool applies = asked.canary == canary.object.id.name && asked.checks == plan_->checks &&
                       asked.place.revision == canary.revision() && asked.place.step == step;
  return applies ? findings_->verdict : rollout::CheckFindings::Verdict::kUndecided;
}

ReplicaSetRecord* PassView::Present() const {
  const auto latest = std::ranges::max_element(replica_sets_, {}, &ShownReplicaSet::revision);
  if (latest == replica_sets_.end() ||
      std::ranges::count(replica_sets_, latest->revision, &ShownReplicaSet::revision) > 1) {
    return nullptr;
  }
  ReplicaSetRecord* record = world_.server.replica_sets.Find(latest->uid);
  const bool recognizable = record != nullptr && record->StandsFor(meaning()) &&
                            !record->unrecognizable &&
                            record->always_at_odds_in != deployment_.generation;
  // Two apiserver versions may have given the template a second ReplicaSet.
  const bool has_double =
      world_.server.has_been_mixed() &&
      std::ranges::count(replica_sets_, meaning(), &ShownReplicaSet::submitted) > 1;
  return recognizable && !has_double ? record : nullptr;
}

void PassView::ShowCached(const apps::Pod& pod) {
  NoteTrouble(pod);
  const auto owner = std::ranges::find(replica_sets_, pod.owner, &ShownReplicaSet::uid);
  if (owner == replica_sets_.end() || owner->size == 0 || owner->available > 0) return;
  if (!pod.trouble || pod.ready || pod.terminating()) return;
  // A pod that has ended may be from long ago, so it counts only once Stalled has blamed it.
  const auto* stalled = FindCondition(deployment_.status.conditions, rollout::kStalled);
  if (!pod.finished || (stalled != nullptr && stalled->reason == "PodsFailing" &&
                        stalled->message.starts_with("Pod \"" + pod.id.name + '"'))) {
    owner->failing = true;
  }
}

void PassView::ShowReply(const apps::Deployment& deployment) {
  if (deployment_.id.uid != deployment.id.uid) return;
  deployment_ = deployment;
  plan_ = PlanOf(deployment_, namespace_.get(), lacks_route_);
  for (ShownReplicaSet& each : replica_sets_) CompareRenderings(each);
}

void PassView::ShowReply(const apps::StoredReplicaSet& replica_set) {
  if (ShownReplicaSet* shown = Remember(replica_set.object)) CompareRenderings(*shown);
}

void PassView::ShowReply(const std::vector<apps::Pod>& pods) {
  live_pods_.clear();
  for (ShownReplicaSet& each : replica_sets_) CopyTroubleTo(each);
  for (const apps::Pod& pod : pods) NoteTrouble(pod);
}

void PassView::ShowNetwork(traffic::Network network) {
  network_ = std::move(network);
  lacks_route_ = RouteNamed(kRouteName) == nullptr;
  plan_ = PlanOf(deployment_, namespace_.get(), lacks_route_);
}

void PassView::ShowGone(const std::string& replica_set) {
  std::erase_if(replica_sets_, [&](const auto& each) { return each.name == replica_set; });
}

ShownReplicaSet* PassView::Remember(const apps::ReplicaSet& replica_set) {
  auto shown = std::ranges::find(replica_sets_, replica_set.id.uid, &ShownReplicaSet::uid);
  if (!Claims(deployment_, replica_set)) {
    if (shown != replica_sets_.end()) replica_sets_.erase(shown);
    return nullptr;
  }
  if (shown == replica_sets_.end()) shown = replica_sets_.insert(shown, {replica_set.id.uid});
  shown->name = replica_set.id.name;
  CopyTroubleTo(*shown);
  shown->revision = rollout::RevisionOf(replica_set).value_or(0);
  shown->record = replica_set.annotations.Get(rollout::kCanaryState);
  shown->size = replica_set.size;
  shown->available = replica_set.status.available;
  shown->upgraded = RenderingOf(replica_set.digest).upgraded;
  if (shown->available > 0) shown->failing = false;

  ReplicaSetRecord* record = world_.server.replica_sets.Find(shown->uid);
  shown->submitted = shown->stored = MeaningOf(replica_set.digest);
  shown->submitted.injected = false;
  if (record == nullptr) return &*shown;
  const bool serves = deployment_.replicas > 0 && shown->available == deployment_.replicas;
  if (serves) {
    record->seen_serving = true;
    if (record->StandsFor(meaning())) record->left_in_trouble = false;
  }
  if (shown->size > 0 && shown->available == 0 &&
      FindCondition(deployment_.status.conditions, rollout::kStalled) != nullptr) {
    record->seen_in_trouble = true;
  }
  return &*shown;
}

void PassView::NoteTrouble(const apps::Pod& pod) {
  if (pod.finished) return;
  ReplicaSetRecord* owner = pod.trouble ? world_.server.replica_sets.Find(pod.owner) : nullptr;
  if (owner != nullptr) owner->seen_in_trouble = true;
  if (pod.terminating()) return;
  live_pods_.push_back({pod.owner, pod.trouble, pod.ready});
  const auto shown = std::ranges::find(replica_sets_, pod.owner, &ShownReplicaSet::uid);
  if (shown != replica_sets_.end()) CopyTroubleTo(*shown);
}

void PassView::CopyTroubleTo(ShownReplicaSet& shown) const {
  shown.backs_off = false;
  shown.troubled = shown.pods = shown.looping_pods = shown.failing_pods = 0;
  for (const auto& [owner, trouble, ready] : live_pods_) {
    if (owner != shown.uid) continue;
    ++shown.pods;
    if (!trouble) continue;
    ++shown.troubled;
    if (!ready) ++shown.failing_pods;
    shown.backs_off = shown.backs_off || trouble->loop == apps::Trouble::Loop::kBackingOff;
    if (trouble->loop != apps::Trouble::Loop::kNone) ++shown.looping_pods;
  }
}

void PassView::CompareRenderings(ShownReplicaSet& shown) {
  ReplicaSetRecord* record = world_.server.replica_sets.Find(shown.uid);
  if (record == nullptr || !world_.server.has_been_mixed()) return;
  const bool match =
      RenderingsMatch(*record, shown.upgraded, RenderingOf(deployment_.digest).upgraded);
  shown.replies_at_odds = match ? 0 : shown.replies_at_odds + 1;
  if (shown.replies_at_odds >= kComparisons) record->always_at_odds_in = deployment_.generation;
}

}  // namespace deployment_controller::simulation
