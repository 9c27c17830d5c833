#include "apps/config_use.h"

#include <algorithm>
#include <cstring>
#include <protozero/pbf_writer.hpp>
#include "apps/copy_name.h"
#include "apps/wire.h"

namespace deployment_controller::apps {
namespace {

// The buffer begins with the bytes of DigestWithStems. A protobuf field for each name follows.
constexpr size_t kStemDigestBytes = sizeof(TemplateDigest);
constexpr uint32_t kRequiredName = 1;
constexpr uint32_t kOptionalName = 2;

}  // namespace

ConfigUse::ConfigUse(std::string_view pod_template, const TemplateDigest& digest) {
  const std::vector<ConfigReference> references = ConfigReferencesOf(pod_template);
  if (references.empty()) return;
  const bool has_only_stems = std::ranges::all_of(
      references, [](const ConfigReference& each) { return StemOf(each.name) == each.name; });
  const std::optional<TemplateDigest> with_stems =
      has_only_stems ? digest : DigestWithStems(pod_template, NamesOf(references));
  if (!with_stems) throw wire::Malformed();

  packed_.resize(kStemDigestBytes);
  std::memcpy(packed_.data(), &*with_stems, kStemDigestBytes);
  protozero::pbf_writer writer(packed_);
  for (const ConfigReference& each : references)
    writer.add_string(each.optional ? kOptionalName : kRequiredName, each.name);
  packed_.shrink_to_fit();
}

std::vector<ConfigReference> ConfigUse::References() const {
  std::vector<ConfigReference> references;
  if (empty()) return references;
  wire::ForEachField(
      std::string_view(packed_).substr(kStemDigestBytes), [&](const wire::Field& field) {
        references.push_back({std::string(field.payload), field.number == kOptionalName});
      });
  return references;
}

TemplateDigest ConfigUse::DigestWith(const std::vector<std::string>& names) const {
  TemplateDigest with_stems;
  std::memcpy(&with_stems, packed_.data(), kStemDigestBytes);
  return with_stems.With(names);
}

}  // namespace deployment_controller::apps
