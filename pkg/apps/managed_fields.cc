#include "apps/managed_fields.h"

#include <cstring>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "apps/field_manager.h"
#include "apps/field_numbers.h"
#include "apps/object_decoder.h"
#include "apps/wire.h"

namespace deployment_controller::apps {
namespace {

struct ManagedFieldsEntry {
  std::string_view manager;
  std::string_view operation;
  std::string_view time;  // The protobuf of a Time.
  std::string_view subresource;
  std::string_view fields;  // JSON, such as {"f:spec":{"f:replicas":{}}}.

  // string_view::find would stop to compare at each of the many quotes.
  bool Mentions(std::string_view key) const {
    return !fields.empty() &&
           memmem(fields.data(), fields.size(), key.data(), key.size()) != nullptr;
  }

  // A key in the JSON has no unescaped quotes, so this finds only whole keys. It does not parse,
  // because every ReplicaSet comes through here. A label called "template" is no false match, since
  // only a field with an object as its value has fields inside.
  bool HasTemplateFields() const { return subresource.empty() && Mentions(R"("f:template":{")"); }

  // The keys are sorted, and only one field of a ReplicaSet's spec comes before its size.
  bool HasSize() const {
    return subresource.empty() && (Mentions(R"("f:spec":{"f:replicas")") ||
                                   Mentions(R"("f:spec":{"f:minReadySeconds":{},"f:replicas")"));
  }
};

void ForEachEntry(std::string_view metadata, const auto& visit) {
  using Fields = proto::ManagedFieldsEntry;
  wire::ForEachField(metadata, [&](const wire::Field& field) {
    if (field.number != proto::ObjectMeta::kManagedFields) return;
    ManagedFieldsEntry entry;
    wire::ForEachField(field.Bytes(), [&](const wire::Field& part) {
      if (part.number == Fields::kManager) entry.manager = part.Bytes();
      if (part.number == Fields::kOperation) entry.operation = part.Bytes();
      if (part.number == Fields::kTime) entry.time = part.Bytes();
      if (part.number == Fields::kSubresource) entry.subresource = part.Bytes();
      if (part.number == Fields::kFieldsV1)
        entry.fields = wire::BytesOf(part.Bytes(), proto::FieldsV1::kRaw);
    });
    visit(entry);
  });
}

bool OwnsObservedGeneration(const ManagedFieldsEntry& entry) {
  if (entry.subresource != "status" || !entry.Mentions(R"("f:observedGeneration")")) {
    return false;
  }
  // Another manager may have the same key inside a condition or an annotation.
  if (entry.manager == kFieldManager) return true;

  static const nlohmann::json::json_pointer path("/f:status/f:observedGeneration");
  return nlohmann::json::parse(entry.fields, nullptr, /*allow_exceptions=*/false).contains(path);
}

TemplateWriter KindOfWriter(const ManagedFieldsEntry& entry) {
  if (entry.manager == "helm") return TemplateWriter::kHelm;
  // A tool that applies only an annotation to the template has no manifest of the Deployment.
  const bool server_side = entry.operation == "Apply" && entry.Mentions(R"("f:containers")");
  const bool client_side =
      entry.Mentions(R"("f:kubectl.kubernetes.io/last-applied-configuration")");
  // Flux and Terraform run Helm as a library, and would undo a `helm rollback`.
  const bool drives_helm = entry.Mentions(R"("f:meta.helm.sh/release-name")");
  return server_side || client_side || drives_helm ? TemplateWriter::kManifest
                                                   : TemplateWriter::kEdit;
}

}  // namespace

TemplateWriter LatestTemplateWriter(std::string_view metadata) {
  TemplateWriter writer = TemplateWriter::kUnknown;
  std::optional<std::pair<Timestamp, bool>> latest;
  ForEachEntry(metadata, [&](const ManagedFieldsEntry& entry) {
    if (entry.manager == kFieldManager || !entry.HasTemplateFields()) return;
    // Times are whole seconds. Within one, the manager that has an image wins.
    const std::pair rank(wire::TimeOf(entry.time), entry.Mentions(R"("f:image")"));
    if (latest && rank <= *latest) return;
    latest = rank;
    writer = KindOfWriter(entry);
  });
  return writer;
}

std::string ManagerOfObservedGeneration(std::string_view metadata) {
  std::string_view manager;
  ForEachEntry(metadata, [&](const ManagedFieldsEntry& entry) {
    if (manager != kFieldManager && OwnsObservedGeneration(entry)) manager = entry.manager;
  });
  return std::string(manager);
}

bool OwnsFieldsOfAnother(std::string_view metadata) {
  bool ours = false;
  bool theirs = false;
  ForEachEntry(metadata, [&](const ManagedFieldsEntry& entry) {
    ours = ours || (entry.manager == kFieldManager && entry.subresource.empty());
    theirs = theirs || (entry.manager != kFieldManager && entry.HasTemplateFields());
  });
  return ours && theirs;
}

bool TemplateHasSeveralManagers(std::string_view metadata) {
  int managers = 0;
  ForEachEntry(metadata, [&](const ManagedFieldsEntry& entry) {
    if (entry.HasTemplateFields()) ++managers;
  });
  return managers > 1;
}

Timestamp WhenAnotherManagerSized(std::string_view metadata) {
  Timestamp when;
  ForEachEntry(metadata, [&](const ManagedFieldsEntry& entry) {
    if (entry.manager != kFieldManager && entry.HasSize()) when = wire::TimeOf(entry.time);
  });
  return when;
}

}  // namespace deployment_controller::apps
