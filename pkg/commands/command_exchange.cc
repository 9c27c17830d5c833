#include "commands/command_exchange.h"

#include <nlohmann/json.hpp>
#include <random>

#include "cli/version.h"
#include "commands/connection.h"
#include "kube/util/wait.h"
#include "rollout/records/annotations.h"
#include "snapshot/list_objects.h"

namespace deployment_controller::commands {
namespace {

using rollout::CanaryCommand;
using std::chrono::milliseconds;
using std::chrono::seconds;

// The apiserver's time is cut to whole seconds, so a command outlives our patience by up to 1 s.
constexpr seconds kCommandLifetime = kAnswerPatience + seconds(1);
constexpr seconds kWithdrawalPatience(5);
constexpr seconds kRequestTimeout(3);

std::string RandomId() {
  constexpr std::string_view kLetters = "0123456789abcdefghijklmnopqrstuvwxyz";
  std::random_device random;
  std::string id(12, ' ');
  for (char& letter : id) letter = kLetters[random() % kLetters.size()];
  return id;
}

// The time that the apiserver has recorded for our write, in its reply.
std::optional<kube::api::Timestamp> TimeOfOurWrite(const std::string& reply) {
  using Json = nlohmann::json;
  const Json object = Json::parse(reply, nullptr, /*allow_exceptions=*/false);
  const Json::json_pointer entries("/metadata/managedFields");
  if (!object.contains(entries)) return std::nullopt;
  for (Json entry : object[entries]) {
    if (entry.is_object() && entry["manager"] == cli::kPluginProgram && entry["time"].is_string()) {
      return kube::api::ParseTimestamp(entry["time"].get<std::string>());
    }
  }
  return std::nullopt;
}

class Sender {
 public:
  Sender(const kube::client::Client& client, apps::ReplicaSet canary, CanaryCommand command)
      : client_(client), canary_(std::move(canary)), command_(std::move(command)) {}

  kube::Result<Answer> Run(const std::stop_token& stop) {
    const kube::SteadyTime give_up = Now() + kAnswerPatience;
    if (const kube::Result<void> set = SetExpiry(stop); !set) {
      if (stop.stop_requested()) return Answer::kUnanswered;
      return set.error();
    }
    kube::wait::Backoff pause({.initial = milliseconds(20), .cap = milliseconds(400)});
    while (Now() < give_up && !stop.stop_requested()) {
      if (!IsOurs() && trail_ != Trail::kSeen) {
        if (const kube::Result<void> written = Write(); !written) return written.error();
      }
      kube::wait::Sleep(pause.Next(), stop);
      const kube::Result<void> read = Read();
      if (!read && !IsTransient(read.error())) break;
      if (std::optional<Answer> answer = FindAnswer()) return *answer;
    }
    return Withdraw();
  }

 private:
  // What we know of our command.
  enum class Trail {
    kUnsent,     // It is not on the ReplicaSet, and has never been.
    kUncertain,  // A write has had no reply, so it may have been applied, or may yet be.
    kSeen,       // It has been on the ReplicaSet.
  };

  static kube::SteadyTime Now() { return kube::SystemClock().Steady(); }

  bool IsOurs() const {
    const std::optional<CanaryCommand> found = rollout::CanaryCommandOf(canary_);
    return found && found->id == command_.id;
  }

  // Sets the annotation or, with a null, removes it. A real write is conditional.
  kube::Result<std::string> Patch(const nlohmann::json& value,
                                  const kube::client::CallOptions& options) const {
    nlohmann::json patch;
    patch["metadata"]["annotations"][std::string(rollout::kCanaryCommand)] = value;
    if (!options.dry_run) patch["metadata"]["resourceVersion"] = canary_.id.version.text();
    const auto resource = apps::ReplicaSet::kResource.As(kube::api::Encoding::kJson);
    auto reply = client_.Patch({resource, canary_.id.ns, canary_.id.name, "status"},
                               kube::client::PatchType::kMerge, patch.dump(), options);
    return reply ? reply : reply.error().Wrap("write to ReplicaSet " + canary_.id.name);
  }

  std::string Annotation() const {
    return rollout::OwnAnnotationValue(canary_.id.name, command_.ToString());
  }

  // A laptop's clock may be minutes off, so a dry run asks the apiserver for the time. It records
  // none for an object whose managedFields have been cleared.
  kube::Result<void> SetExpiry(const std::stop_token& stop) {
    const kube::Result<std::string> reply =
        Patch(Annotation(), {.stop = stop, .timeout = kAnswerPatience, .dry_run = true});
    if (!reply) return reply.error();
    started_ = TimeOfOurWrite(*reply).value_or(kube::api::ToTimestamp(kube::SystemClock().Wall()));
    command_.expires = started_ + kCommandLifetime;
    return {};
  }

  // Fails only if the command is not on the ReplicaSet, and will not get there. A write is not cut
  // short by a signal, because only its reply tells whether there is anything to withdraw.
  kube::Result<void> Write() {
    const std::optional<CanaryCommand> other = rollout::CanaryCommandOf(canary_);
    if (other && other->outcome == CanaryCommand::Outcome::kPending && other->expires > started_) {
      return kube::Error{kube::ErrorCode::kConflict, "somebody else's " +
                                                         std::string(Describe(other->verb)) +
                                                         " is still waiting for the controller"};
    }
    const kube::Result<std::string> written = Patch(Annotation(), {.timeout = kRequestTimeout});
    if (written) {
      trail_ = Trail::kSeen;
      return {};
    }
    const kube::Error& error = written.error();
    if (error.code == kube::ErrorCode::kConflict || error.code == kube::ErrorCode::kTooManyRequests)
      return {};
    if (!IsTransient(error) && trail_ == Trail::kUnsent) return error;
    trail_ = Trail::kUncertain;
    uncertain_at_ = canary_.id.version;
    return {};
  }

  kube::Result<void> Read() {
    auto read = snapshot::GetObject<apps::ReplicaSet>(
        client_, {apps::ReplicaSet::kResource, canary_.id.ns, canary_.id.name},
        {.timeout = kRequestTimeout});
    is_fresh_ = static_cast<bool>(read);
    if (!read) return read.error().Wrap("get ReplicaSet " + canary_.id.name);
    canary_ = *std::move(read);
    if (IsOurs()) trail_ = Trail::kSeen;
    return {};
  }

  // It is empty while the command is pending, or is still to be written.
  std::optional<Answer> FindAnswer() const {
    if (!is_fresh_) return std::nullopt;
    const std::optional<rollout::CanaryRecord> record = rollout::CanaryRecordOf(canary_);
    const std::optional<CanaryCommand> found = rollout::CanaryCommandOf(canary_);
    if (found && found->id == command_.id) {
      switch (found->outcome) {
        case CanaryCommand::Outcome::kPending:
          return std::nullopt;
        case CanaryCommand::Outcome::kDone:
          return Answer::kDone;
        case CanaryCommand::Outcome::kRefused:
          return Answer::kRefused;
        case CanaryCommand::Outcome::kExpired:
          return Answer::kExpired;
      }
    }
    // The next sender may overwrite the daemon's answer before we have read it.
    if (trail_ != Trail::kUnsent && record && ShowsEffect(*record, command_)) {
      return Answer::kDone;
    }
    if (!record || !MayStillAct(*record) || trail_ == Trail::kSeen) return Answer::kRefused;
    return std::nullopt;
  }

  bool MayStillAct(const rollout::CanaryRecord& record) const {
    const rollout::CanaryPlace& place = command_.place;
    if (command_.verb == CanaryCommand::Verb::kRetry) return record.place == place;
    if (command_.verb != CanaryCommand::Verb::kAbort)
      return record.IsAtStep() && record.place == place;
    // An abort that may have been written must not come again after somebody's retry.
    return record.IsUnderWay() && record.place.revision == place.revision &&
           (trail_ == Trail::kUnsent || record.place.attempt == place.attempt);
  }

  // If the daemon wins the race, its answer is the result.
  kube::Result<Answer> Withdraw() {
    if (trail_ == Trail::kUnsent) return Answer::kUnanswered;
    const kube::SteadyTime give_up = Now() + kWithdrawalPatience;
    kube::Error obstacle{kube::ErrorCode::kTimeout, "a write has had no reply"};
    do {
      if (const kube::Result<void> read = Read(); !read) {
        obstacle = read.error();
        if (obstacle.code == kube::ErrorCode::kNotFound) return Answer::kRefused;
        continue;
      }
      const std::optional<Answer> answer = FindAnswer();
      // The reply to our own removal may have been lost.
      if (answer == Answer::kRefused && !rollout::CanaryCommandOf(canary_))
        return Answer::kUnanswered;
      if (answer) return *answer;
      // A write that is still on its way fails its precondition once the version has changed.
      if (!IsOurs() && canary_.id.version != uncertain_at_) return Answer::kUnanswered;
      if (!IsOurs()) continue;
      const kube::Result<std::string> removed = Patch(nullptr, {.timeout = kRequestTimeout});
      if (removed) return Answer::kUnanswered;
      obstacle = removed.error();
    } while (Now() < give_up && kube::wait::Sleep(milliseconds(200), kube::wait::NeverStop()));

    const std::string advice =
        command_.verb == CanaryCommand::Verb::kPromote
            ? ", and with --step=" + std::to_string(command_.place.step) + " it is safe to repeat"
            : "";
    return obstacle.Wrap("the command may have acted, but cannot do so after " +
                         kube::api::FormatTimestamp(started_ + kCommandLifetime) +
                         "; explain will tell" + advice + ". It could not be withdrawn");
  }

  const kube::client::Client& client_;
  apps::ReplicaSet canary_;  // As it was last read.
  bool is_fresh_ = false;    // Whether the latest try to read it has succeeded.
  CanaryCommand command_;
  kube::api::Timestamp started_;  // By the apiserver's clock.
  Trail trail_ = Trail::kUnsent;
  kube::api::ResourceVersion uncertain_at_;  // The precondition of the last write without a reply.
};

}  // namespace

std::string OwnUserName(const kube::client::Client& client, const std::stop_token& stop) {
  using Json = nlohmann::json;
  constexpr kube::api::Resource kReviews{"authentication.k8s.io", "v1", "selfsubjectreviews",
                                         "SelfSubjectReview"};
  const kube::Result<std::string> reply = client.Create(
      {kReviews}, R"({"apiVersion":"authentication.k8s.io/v1","kind":"SelfSubjectReview"})",
      {.stop = stop, .timeout = kRequestTimeout});
  if (!reply) return "";
  const Json review = Json::parse(*reply, nullptr, /*allow_exceptions=*/false);
  const Json::json_pointer name("/status/userInfo/username");
  return review.contains(name) && review[name].is_string() ? review[name].get<std::string>() : "";
}

kube::Result<Answer> Exchange(const kube::client::Client& client, const apps::ReplicaSet& canary,
                              CanaryCommand command, const std::stop_token& stop) {
  command.id = RandomId();
  return Sender(client, canary, std::move(command)).Run(stop);
}

bool ShowsEffect(const rollout::CanaryRecord& record, const CanaryCommand& command) {
  using rollout::Stage;
  if (record.place.revision != command.place.revision) return false;
  const bool retried = record.place.attempt > command.place.attempt;
  const bool passed_all = record.stage == Stage::kFinishing || record.stage == Stage::kDone;
  switch (command.verb) {
    case CanaryCommand::Verb::kPromote:
      return !retried &&
             (passed_all || record.place.step > command.place.step ||
              (record.place == command.place && record.clearance >= rollout::Clearance::kPromoted));
    case CanaryCommand::Verb::kPromoteFully:
      return !retried && (passed_all || record.clearance == rollout::Clearance::kPromotedFully);
    case CanaryCommand::Verb::kAbort:
      return record.stage == Stage::kAborted;
    case CanaryCommand::Verb::kRetry:
      return retried;
  }
  return false;
}

}  // namespace deployment_controller::commands
