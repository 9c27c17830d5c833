#include "rollout/records/canary_command.h"

#include <algorithm>
#include "rollout/records/annotations.h"

namespace deployment_controller::rollout {
namespace {

constexpr std::string_view kVerbNames[] = {"promote", "promote-full", "abort", "retry"};
constexpr std::string_view kUserField = " user=";
constexpr std::string_view kOutcomeNames[] = {"pending", "done", "refused", "expired"};

}  // namespace

std::optional<CanaryCommand> CanaryCommand::Parse(std::string_view text) {
  const size_t user_at = std::min(text.find(kUserField), text.size());
  const std::string user(text.substr(std::min(user_at + kUserField.size(), text.size())));
  const StoredFields fields = StoredFields::Parse(text.substr(0, user_at));
  const std::optional<CanaryPlace> place = CanaryPlace::From(fields);
  const auto verb = fields.Choice<Verb>("verb", kVerbNames);
  const auto outcome = fields.Choice<Outcome>("outcome", kOutcomeNames);
  const auto expires = fields.Milliseconds("expires");
  if (!place || !verb || !outcome || !expires) return std::nullopt;
  return CanaryCommand{fields.Text("id"),
                       *verb,
                       *place,
                       Moment(*expires),
                       *outcome,
                       fields.Text("to") == "group",
                       user};
}

std::string CanaryCommand::ToString() const {
  StoredFields fields;
  place.AddTo(fields);
  fields.Set("id", id);
  fields.Set("verb", kVerbNames[static_cast<size_t>(verb)]);
  fields.Set("expires", expires.time_since_epoch().count());
  fields.Set("outcome", kOutcomeNames[static_cast<size_t>(outcome)]);
  if (to_group) fields.Set("to", "group");
  return fields.ToString() + (user.empty() ? "" : std::string(kUserField) + user);
}

std::optional<CanaryCommand> CanaryCommandOf(const apps::ReplicaSet& replica_set) {
  return CanaryCommand::Parse(OwnAnnotation(replica_set, kCanaryCommand));
}

bool HasPendingCommand(const apps::ReplicaSet& replica_set) {
  const std::optional<CanaryCommand> command = CanaryCommandOf(replica_set);
  return command && command->outcome == CanaryCommand::Outcome::kPending;
}

std::string_view Describe(CanaryCommand::Verb verb) {
  if (verb == CanaryCommand::Verb::kPromoteFully) return "promote --full";
  return kVerbNames[static_cast<size_t>(verb)];
}

}  // namespace deployment_controller::rollout
