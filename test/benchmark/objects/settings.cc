#include "test/benchmark/objects/settings.h"

#include "apps/config_map.h"
#include "apps/copy_name.h"

namespace deployment_controller::bench {

std::string Settings::OriginalName(int which) const {
  constexpr std::string_view kEndings[kOriginals] = {"-settings", "-features", "-logging"};
  return std::string(deployment).append(kEndings[which]);
}

std::string Settings::CopyName(int which, int revision) const {
  const Message metadata = Message()
                               .Add(proto::ObjectMeta::kName, OriginalName(which))
                               .Add(proto::ObjectMeta::kUid, "any");
  const Message original =
      Message().Add(proto::Object::kMetadata, metadata).Merge(Data(which, revision));
  return apps::NameOfCopy(OriginalName(which), apps::ConfigMap::Decode(original.bytes())->content,
                          deployment);
}

Message Settings::Data(int which, int revision) const {
  const int edit = use == Use::kEdited && which == 0 ? revision : 0;
  return Message()
      .Put(proto::ConfigMap::kData, "application.yaml", std::string(2000, '#'))
      .Put(proto::ConfigMap::kData, "version", OriginalName(which) + std::to_string(edit));
}

std::vector<std::string> Settings::InDeployment() const {
  if (use == Use::kNone) return {};
  return {OriginalName(0), OriginalName(1), OriginalName(2)};
}

std::vector<std::string> Settings::InRevision(int revision) const {
  if (!HasCopies()) return InDeployment();
  return {CopyName(0, revision), CopyName(1, revision), CopyName(2, revision)};
}

}  // namespace deployment_controller::bench
