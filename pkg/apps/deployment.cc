#include "apps/deployment.h"

#include <algorithm>
#include <limits>

#include "apps/field_numbers.h"
#include "apps/managed_fields.h"
#include "apps/object_decoder.h"

namespace deployment_controller::apps {
namespace {

using wire::BytesOf;
using wire::Field;
using wire::ForEachField;

// In revisionHistoryLimit and progressDeadlineSeconds, the largest value means that there is no
// limit.
constexpr int32_t kUnlimited = std::numeric_limits<int32_t>::max();

Requirement RequirementOf(std::string_view bytes) {
  using Fields = proto::LabelSelectorRequirement;
  Requirement requirement;
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == Fields::kKey) requirement.key = field.Bytes();
    if (field.number == Fields::kOperator) requirement.op = field.Bytes();
    if (field.number == Fields::kValues) requirement.values.emplace_back(field.Bytes());
  });
  return requirement;
}

Selector SelectorOf(std::string_view bytes) {
  using Fields = proto::LabelSelector;
  std::vector<StringMap::Entry> labels;
  std::vector<Requirement> expressions;
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == Fields::kMatchLabels) labels.push_back(wire::MapEntryOf(field.Bytes()));
    if (field.number == Fields::kMatchExpressions) {
      expressions.push_back(RequirementOf(field.Bytes()));
    }
  });
  return {StringMap(std::move(labels)), std::move(expressions)};
}

CountOrPercent CountOrPercentOf(std::string_view bytes) {
  using Fields = proto::IntOrString;
  CountOrPercent amount;
  std::string_view text;
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == Fields::kType) amount.percent = field.Bool();
    if (field.number == Fields::kIntVal) amount.value = std::max(field.Int32(), 0);
    if (field.number == Fields::kStrVal) text = field.Bytes();
  });
  if (!amount.percent) return amount;

  // The apiserver accepts any number of digits, so the value must stop growing before it overflows.
  int64_t value = 0;
  for (const char digit : text.substr(0, text.find_first_not_of("0123456789"))) {
    value = std::min<int64_t>(value * 10 + (digit - '0'), kUnlimited);
  }
  return {.value = static_cast<int32_t>(value), .percent = true};
}

// Notes the fields of `message` that have a number above `last_known`. The apiserver also sends
// fields that nobody has set, so those with an empty or zero value do not count.
void NoteUnknownFields(std::string_view message, uint32_t last_known, std::string_view path,
                       Deployment& deployment) {
  ForEachField(message, [&](const Field& field) {
    if (field.number <= last_known || (field.payload.empty() && field.varint == 0)) return;
    if (deployment.unknown_field.number == 0)
      deployment.unknown_field = {std::string(path), field.number};
  });
}

void TakeStrategy(std::string_view bytes, Deployment& deployment) {
  using Strategy = proto::DeploymentStrategy;
  using Rolling = proto::RollingUpdateDeployment;
  deployment.recreate = BytesOf(bytes, Strategy::kType) == "Recreate";
  const std::string_view rolling = BytesOf(bytes, Strategy::kRollingUpdate);
  deployment.max_unavailable = CountOrPercentOf(BytesOf(rolling, Rolling::kMaxUnavailable));
  deployment.max_surge = CountOrPercentOf(BytesOf(rolling, Rolling::kMaxSurge));
  NoteUnknownFields(bytes, Strategy::kRollingUpdate, "spec.strategy", deployment);
  NoteUnknownFields(rolling, Rolling::kMaxSurge, "spec.strategy.rollingUpdate", deployment);
}

void TakeDeploymentSpec(std::string_view bytes, Deployment& deployment) {
  using Fields = proto::DeploymentSpec;
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == Fields::kReplicas) deployment.replicas = std::max(field.Int32(), 0);
    if (field.number == Fields::kSelector) deployment.selector = SelectorOf(field.Bytes());
    if (field.number == Fields::kTemplate) deployment.pod_template = field.Bytes();
    if (field.number == Fields::kStrategy) TakeStrategy(field.Bytes(), deployment);
    if (field.number == Fields::kMinReadySeconds) deployment.min_ready_seconds = field.Int32();
    if (field.number == Fields::kRevisionHistoryLimit && field.Int32() != kUnlimited) {
      deployment.history_limit = std::max(field.Int32(), 0);
    }
    if (field.number == Fields::kPaused) deployment.paused = field.Bool();
    if (field.number == Fields::kProgressDeadlineSeconds && field.Int32() != kUnlimited) {
      deployment.deadline = std::chrono::seconds(field.Int32());
    }
  });
  NoteUnknownFields(bytes, Fields::kProgressDeadlineSeconds, "spec", deployment);
  const std::optional<TemplateDigest> digest = DigestTemplate(deployment.pod_template);
  if (!digest || deployment.pod_template.empty()) throw wire::Malformed();
  deployment.digest = *digest;
  deployment.config_use = ConfigUse(deployment.pod_template, *digest);
}

Condition DeploymentConditionOf(std::string_view bytes) {
  using Fields = proto::DeploymentCondition;
  Condition condition;
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == Fields::kType) condition.type = field.Bytes();
    if (field.number == Fields::kStatus) condition.status = field.Bytes();
    if (field.number == Fields::kReason) condition.reason = field.Bytes();
    if (field.number == Fields::kMessage) condition.message = field.Bytes();
    if (field.number == Fields::kLastUpdateTime) condition.updated = wire::TimeOf(field.Bytes());
    if (field.number == Fields::kLastTransitionTime) {
      condition.transitioned = wire::TimeOf(field.Bytes());
    }
  });
  return condition;
}

void TakeDeploymentStatus(std::string_view bytes, DeploymentStatus& status) {
  using Fields = proto::DeploymentStatus;
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == Fields::kObservedGeneration) status.observed_generation = field.Int64();
    if (field.number == Fields::kReplicas) status.counts.replicas = field.Int32();
    if (field.number == Fields::kUpdatedReplicas) status.counts.updated = field.Int32();
    if (field.number == Fields::kAvailableReplicas) status.counts.available = field.Int32();
    if (field.number == Fields::kUnavailableReplicas) status.counts.unavailable = field.Int32();
    if (field.number == Fields::kConditions) {
      status.conditions.push_back(DeploymentConditionOf(field.Bytes()));
    }
    if (field.number == Fields::kReadyReplicas) status.counts.ready = field.Int32();
    if (field.number == Fields::kCollisionCount) status.collision_count = field.Int32();
    if (field.number == Fields::kTerminatingReplicas) status.counts.terminating = field.Int32();
  });
}

}  // namespace

kube::Result<Deployment> Deployment::Decode(std::string_view bytes) {
  return wire::DecodeObject<Deployment>(
      bytes,
      [](const wire::Object& object, Deployment& deployment) {
        deployment.generation = object.generation;
        deployment.created = object.created;
        deployment.deleting = object.deletion != Timestamp();
      },
      [](const wire::Object& object, Deployment& deployment) {
        deployment.annotations = wire::AnnotationsOf(object.metadata);
        deployment.observed_by = ManagerOfObservedGeneration(object.metadata);
        deployment.has_borrowed_fields = OwnsFieldsOfAnother(object.metadata);
        deployment.template_writer = LatestTemplateWriter(object.metadata);
        TakeDeploymentSpec(object.spec, deployment);
        TakeDeploymentStatus(object.status, deployment.status);
      });
}

void Deployment::TrimForCache() {
  const bool answered =
      status.observed_generation == generation && (status.counts.updated > 0 || replicas == 0);
  // Each pass looks for our keys in the template, to warn that they do nothing there.
  if (answered && pod_template.find(kOwnPrefix) == std::string::npos) {
    std::string().swap(pod_template);
  }
}

}  // namespace deployment_controller::apps
