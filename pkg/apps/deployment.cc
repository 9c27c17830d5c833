#include "apps/deployment.h"

#include <algorithm>
#include <limits>

#include "apps/object_decoder.h"

namespace deployment_controller::apps {
namespace {

using wire::Field;
using wire::ForEachField;

constexpr int32_t kUnlimited = std::numeric_limits<int32_t>::max();

Selector SelectorOf(std::string_view bytes) {
  std::vector<StringMap::Entry> labels;
  std::vector<Requirement> expressions;
  ForEachField(bytes, [&](const Field& term) {
    if (term.number == 1) labels.push_back(wire::MapEntryOf(term.Bytes()));
    if (term.number != 2) return;
    Requirement& requirement = expressions.emplace_back();
    ForEachField(term.Bytes(), [&](const Field& field) {
      if (field.number == 1) requirement.key = field.Bytes();
      if (field.number == 2) requirement.op = field.Bytes();
      if (field.number == 3) requirement.values.emplace_back(field.Bytes());
    });
  });
  return {StringMap(std::move(labels)), std::move(expressions)};
}

CountOrPercent CountOrPercentOf(std::string_view bytes) {
  CountOrPercent amount;
  std::string_view text;
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == 1) amount.percent = field.Bool();
    if (field.number == 2) amount.value = std::max(field.Int32(), 0);
    if (field.number == 3) text = field.Bytes();
  });
  if (!amount.percent) return amount;

  // The server takes any number of digits.
  int64_t value = 0;
  for (const char digit : text.substr(0, text.find_first_not_of("0123456789"))) {
    value = std::min<int64_t>(value * 10 + (digit - '0'), kUnlimited);
  }
  return {.value = static_cast<int32_t>(value), .percent = true};
}

void TakeStrategy(std::string_view bytes, Deployment& deployment) {
  deployment.recreate = wire::BytesOf(bytes, 1) == "Recreate";
  const std::string_view rolling = wire::BytesOf(bytes, 2);
  deployment.max_unavailable = CountOrPercentOf(wire::BytesOf(rolling, 1));
  deployment.max_surge = CountOrPercentOf(wire::BytesOf(rolling, 2));
}

void TakeDeploymentSpec(std::string_view bytes, Deployment& deployment) {
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == 1) deployment.replicas = std::max(field.Int32(), 0);
    if (field.number == 2) deployment.selector = SelectorOf(field.Bytes());
    if (field.number == 3) deployment.pod_template = field.Bytes();
    if (field.number == 4) TakeStrategy(field.Bytes(), deployment);
    if (field.number == 5) deployment.min_ready_seconds = field.Int32();
    if (field.number == 6 && field.Int32() != kUnlimited) {
      deployment.history_limit = std::max(field.Int32(), 0);
    }
    if (field.number == 7) deployment.paused = field.Bool();
    if (field.number == 9 && field.Int32() != kUnlimited) {
      deployment.deadline = std::chrono::seconds(field.Int32());
    }
  });
  const std::optional<TemplateDigest> digest = DigestTemplate(deployment.pod_template);
  if (!digest || deployment.pod_template.empty()) throw wire::Malformed();
  deployment.digest = *digest;
}

Condition DeploymentConditionOf(std::string_view bytes) {
  Condition condition;
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == 1) condition.type = field.Bytes();
    if (field.number == 2) condition.status = field.Bytes();
    if (field.number == 4) condition.reason = field.Bytes();
    if (field.number == 5) condition.message = field.Bytes();
    if (field.number == 6) condition.updated = wire::TimeOf(field.Bytes());
    if (field.number == 7) condition.transitioned = wire::TimeOf(field.Bytes());
  });
  return condition;
}

void TakeDeploymentStatus(std::string_view bytes, DeploymentStatus& status) {
  ForEachField(bytes, [&](const Field& field) {
    if (field.number == 1) status.observed_generation = field.Int64();
    if (field.number == 2) status.counts.replicas = field.Int32();
    if (field.number == 3) status.counts.updated = field.Int32();
    if (field.number == 4) status.counts.available = field.Int32();
    if (field.number == 5) status.counts.unavailable = field.Int32();
    if (field.number == 6) status.conditions.push_back(DeploymentConditionOf(field.Bytes()));
    if (field.number == 7) status.counts.ready = field.Int32();
    if (field.number == 8) status.collision_count = field.Int32();
    if (field.number == 9) status.counts.terminating = field.Int32();
  });
}

// A ManagedFieldsEntry is {1 manager, 7 {1 the fields, as JSON}, 8 subresource}.
std::string_view ManagerOfObservedGeneration(std::string_view metadata) {
  std::string_view manager;
  ForEachField(metadata, [&](const Field& field) {
    if (field.number != 17 || wire::BytesOf(field.Bytes(), 8) != "status") return;
    if (wire::BytesOf(field.Bytes(), 7).find("\"f:observedGeneration\"") != std::string::npos) {
      manager = wire::BytesOf(field.Bytes(), 1);
    }
  });
  return manager;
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
        deployment.observed_by = std::string(ManagerOfObservedGeneration(object.metadata));
        TakeDeploymentSpec(object.spec, deployment);
        TakeDeploymentStatus(object.status, deployment.status);
      });
}

}  // namespace deployment_controller::apps
