#include "test/simulation/model/shop_rules.h"

#include "apps/copy_name.h"
#include "rollout/records/policy.h"
#include "test/simulation/model/config_maps.h"
#include "test/simulation/model/release_manager.h"

namespace deployment_controller::simulation {
namespace {

constexpr int64_t kEveryStep = 1000;

std::string_view RecordField(const ReplicaSetRecord& record, std::string_view field) {
  return FieldOf(record.object, rollout::kCanaryState, field);
}

}  // namespace

void ShopRules::PassBegins(uint64_t deployments_heard, uint64_t replica_sets_heard) {
  deployments_heard_ = deployments_heard;
  replica_sets_heard_ = replica_sets_heard;
}

void ShopRules::Created(const apps::Deployment& rolled_out, ReplicaSetRecord& created) {
  if (!world_.is_shop) return;
  Journal& journal = world_.journal;
  const std::vector<std::string>& names = created.stored.config_maps;
  for (const std::string& name : names) {
    created.colours.push_back(ColourOf(world_, created.object.id.ns, name));
    const std::optional<apps::CopyName> copy = apps::CopyName::Parse(name);
    journal.Require(copy || view_.deployment().annotations.Get(rollout::kConfig) != "all",
                    kTakesCopies, created);
    // Without its role, the daemon cannot look after a copy that the spec names.
    if (copy && !world_.may_read_config_maps && world_.undone.contains(name))
      world_.vandalized.insert(name);
    if (!copy || world_.vandalized.contains(name)) continue;
    const ConfigMapRecord* stored = world_.server.config_maps.Find(created.object.id.ns, name);
    const bool may_be_absent = &name != &names.front() && copy->content == apps::CopyName::kAbsent;
    journal.Require(stored != nullptr ? stored->object.content == copy->content : may_be_absent,
                    kOwnContent, created);
  }
  journal.Require(apps::DigestTemplate(rolled_out.pod_template) == rolled_out.digest,
                  kOnePerContent, "the digest is not that of the bytes");
  for (const ReplicaSetRecord* other : world_.server.ClaimedBy(rolled_out)) {
    journal.Require(
        other == &created || other->submitted != created.submitted || other->unrecognizable,
        kOnePerContent, *other);
  }
  Patched(created);
}

void ShopRules::Patched(const ReplicaSetRecord& after) {
  using State = Attempt::State;
  const apps::Deployment& shown = view_.deployment();
  if (!world_.is_shop) return;
  const auto number = [&](std::string_view field) {
    return rollout::ParseInteger(RecordField(after, field)).value_or(0);
  };
  const Place place{number("revision"), number("attempt"), number("step")};
  if (RecordField(after, "stage") == "aborted" && RecordField(after, "older").empty())
    aborted_[shown.id.name].insert(place.revision);
  if (!shown.annotations.Find(rollout::kGroup)) return;
  Attempt& attempt = members_[shown.id.name];
  if (&after != LatestRevision(world_, shown)) return;

  const std::string_view stage = RecordField(after, "stage");
  const State state = stage == "aborted"                                       ? State::kAborted
                      : stage == "finishing"                                   ? State::kFinishing
                      : stage == "done" || stage == "pending" || stage.empty() ? State::kNone
                                                                               : State::kAtStep;
  const bool is_same = after.object.id.uid == attempt.replica_set &&
                       place.revision == attempt.place.revision &&
                       place.attempt == attempt.place.attempt;
  if (state == State::kAtStep && (!is_same || attempt.state == State::kNone)) {
    if (attempt.state == State::kAborted && after.object.id.uid == attempt.replica_set &&
        place.revision == attempt.place.revision)
      CheckMayRestart(attempt, after);
    attempt = {.since = world_.server.version(),
               .edited_at = attempt.edited_at,
               .last_start = world_.server.version()};
  } else if (is_same && attempt.state == State::kAtStep && shown.replicas > 0 &&
             state != State::kAborted) {
    if (state == State::kFinishing) CheckMayPass(shown.id.name, number("steps"));
    if (state == State::kAtStep && place.step > attempt.place.step)
      CheckMayPass(shown.id.name, place.step - 1);
  }
  // A template that was waiting when another member was aborted has that abort as its first record.
  if (state == State::kAborted && (attempt.state != State::kAborted || !is_same))
    NoteAbort(shown.id.name, after, /*was_under_way=*/is_same && attempt.state != State::kNone);

  const std::string_view clearance = RecordField(after, "clearance");
  const int64_t cleared = state == State::kFinishing || clearance == "promoted-fully"
                              ? kEveryStep
                              : place.step - (clearance.empty() ? 1 : 0);
  if (state != State::kAborted) attempt.cleared = std::max(attempt.cleared, cleared);
  attempt.state = state;
  attempt.place = place;
  attempt.replica_set = after.object.id.uid;
}

void ShopRules::CheckMayPass(const std::string& name, int64_t step) {
  const Attempt& own = members_[name];
  world_.journal.Require(!DoomStands(own) || own.doomed_at > replica_sets_heard_, kNotBesideAbort,
                         name, " beside ", own.doomed_by);
  for (const DeploymentRecord& other : world_.server.deployments.rows) {
    const apps::Deployment& object = other.object;
    const Attempt& attempt = members_[object.id.name];
    if (object.id.name == name || object.replicas == 0 || attempt.edited_at > deployments_heard_)
      continue;
    const bool is_unanswered = object.status.observed_generation < object.generation &&
                               !object.paused && attempt.place.revision > 0;
    world_.journal.Require(!is_unanswered, kNotAhead, name, " does not wait for an edit of ",
                           object.id.name);
    if (attempt.state == Attempt::State::kNone || attempt.since > replica_sets_heard_ ||
        world_.server.replica_sets.Find(attempt.replica_set) == nullptr)
      continue;
    world_.journal.Require(attempt.state != Attempt::State::kAborted, kNotBesideAbort, name,
                           " beside ", object.id.name);
    world_.journal.Require(attempt.cleared >= step, kNotAhead, name, " passes step ", step,
                           " before ", object.id.name);
  }
}

void ShopRules::NoteAbort(const std::string& name, const ReplicaSetRecord& aborted,
                          bool was_under_way) {
  Attempt& own = members_[name];
  own.since = world_.server.version();
  own.follows = RecordField(aborted, "cause") == "group";
  // A release that an earlier abort should have ended says nothing about those that began since.
  if (own.follows || own.doomed_at != 0 || !was_under_way) return;
  for (auto& [other_name, other] : members_) {
    if (other_name == name || other.doomed_at != 0 || other.state == Attempt::State::kNone ||
        other.state == Attempt::State::kAborted)
      continue;
    other.doomed_at = own.since;
    other.doomed_by = name;
    other.doomed_through = aborted.object.id.uid;
  }
}

void ShopRules::CheckMayRestart(const Attempt& attempt, const ReplicaSetRecord& after) {
  const bool is_retried = FieldOf(after.object, rollout::kCanaryCommand, "verb") == "retry" &&
                          !after.commands.empty() &&
                          after.visits.at(after.commands.back().visit) == attempt.place;
  const auto runs_again = [&](const auto& other) {
    return &other.second != &attempt && other.second.last_start > attempt.last_start;
  };
  world_.journal.Require(
      is_retried || (attempt.follows && std::ranges::any_of(members_, runs_again)), kStaysAborted,
      after);
}

// A retry, or a return to the aborted template, takes the abort back before anybody has to heed it.
bool ShopRules::DoomStands(const Attempt& attempt) {
  const ReplicaSetRecord* aborted = world_.server.replica_sets.Find(attempt.doomed_through);
  if (attempt.doomed_at == 0) return false;
  const bool is_deleted = aborted == nullptr && !world_.lost_a_replica_set.empty();
  const bool is_taken_back = aborted != nullptr && (RecordField(*aborted, "stage") != "aborted");
  return !is_deleted && !is_taken_back;
}

bool ShopRules::KeepsOnlyPodsThatServe(const Attempt& attempt) {
  const ReplicaSetRecord* canary = world_.server.replica_sets.Find(attempt.replica_set);
  return canary != nullptr && RecordField(*canary, "stable-down") == "true";
}

void ShopRules::CheckAbortsHaveSpread() {
  for (const auto& [name, attempt] : members_) {
    const DeploymentRecord& deployment = *std::ranges::find(
        world_.server.deployments.rows, name, [](const auto& each) { return each.object.id.name; });
    const bool runs = attempt.state == Attempt::State::kAtStep &&
                      deployment.object.status.counts.updated > 0 &&
                      !KeepsOnlyPodsThatServe(attempt);
    world_.journal.Require(!runs || !DoomStands(attempt), kNotBesideAbort, name, " is left beside ",
                           attempt.doomed_by);
  }
}

}  // namespace deployment_controller::simulation
