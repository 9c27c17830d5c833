#include "test/simulation/model/templates.h"

#include <algorithm>
#include <ostream>
#include <protozero/pbf_writer.hpp>
#include <vector>

#include <map>
#include "apps/field_numbers.h"
#include "apps/meta.h"

namespace deployment_controller::simulation {
namespace {

namespace proto = apps::proto;
using protozero::pbf_writer;

// A field of Container that only the upgraded apiserver knows.
constexpr uint32_t kFutureField = 99;

// A field of Container that users set, and that looks to the controller just like a new default.
constexpr uint32_t kWorkingDir = 5;

void AddPair(pbf_writer& parent, uint32_t number, std::string_view key, const char* value) {
  pbf_writer pair(parent, number);
  pair.add_string(proto::MapEntry::kKey, std::string(key));
  pair.add_string(proto::MapEntry::kValue, value);
}

std::string EncodeTemplate(const Template& meaning, bool upgraded, bool with_hash) {
  std::string bytes;
  pbf_writer message(bytes);
  pbf_writer metadata(message, proto::PodTemplateSpec::kMetadata);
  AddPair(metadata, proto::ObjectMeta::kLabels, "app", "web");
  if (with_hash) AddPair(metadata, proto::ObjectMeta::kLabels, apps::kHashLabel, "5d4f");
  metadata.commit();

  pbf_writer pod(message, proto::PodTemplateSpec::kSpec);
  const auto add_container = [&](const char* name, const std::string& image, bool is_main) {
    pbf_writer container(pod, proto::PodSpec::kContainers);
    container.add_string(proto::Container::kName, name);
    container.add_string(proto::Container::kImage, image);
    if (is_main && meaning.debug) container.add_string(kWorkingDir, "/debug");
    for (size_t index = 0; is_main && index < meaning.config_maps.size(); ++index) {
      pbf_writer source(container, proto::Container::kEnvFrom);
      pbf_writer reference(source, proto::EnvFromSource::kConfigMapRef);
      pbf_writer(reference, proto::ConfigMapSource::kLocalObjectReference)
          .add_string(proto::LocalObjectReference::kName, meaning.config_maps[index]);
      if (index > 0) reference.add_bool(proto::ConfigMapSource::kEnvIsOptional, true);
    }
    if (upgraded) container.add_string(kFutureField, "Default");
  };
  add_container("app", ImageName(meaning.image), true);
  if (meaning.injected) add_container("sidecar", "proxy", false);
  pod.commit();
  return bytes;
}

// Every rendering that has been asked for, by its digest and by its meaning.
struct Renderings {
  std::map<std::array<uint64_t, 2>, Rendering> by_digest;
  std::map<std::pair<Template, bool>, const Rendering*> by_meaning;
};

Renderings& AllRenderings() {
  static Renderings all;
  return all;
}

}  // namespace

std::string ImageName(int image) {
  if (image == Template::kBrokenImage) return "broken";
  if (image == Template::kCrashingImage) return "crashing";
  if (image == Template::kEvictedImage) return "evicted";
  return "v" + std::to_string(image);
}

std::ostream& operator<<(std::ostream& out, const Template& pod_template) {
  out << ImageName(pod_template.image) << (pod_template.debug ? "+debug" : "")
      << (pod_template.injected ? "+sidecar" : "");
  for (const std::string& name : pod_template.config_maps) out << '+' << name;
  return out;
}

const Rendering& Render(const Template& meaning, bool upgraded) {
  const Rendering*& known = AllRenderings().by_meaning[{meaning, upgraded}];
  if (known != nullptr) return *known;
  Rendering made{meaning, upgraded, EncodeTemplate(meaning, upgraded, /*with_hash=*/false),
                 EncodeTemplate(meaning, upgraded, /*with_hash=*/true)};
  made.digest = apps::DigestTemplate(made.bytes).value_or(apps::TemplateDigest());
  made.config_use = apps::ConfigUse(made.bytes, made.digest);
  known = &(AllRenderings().by_digest[made.digest.whole] = made);
  return *known;
}

Template MeaningOf(const apps::Deployment& rolled_out) {
  if (rolled_out.config_use.empty()) return MeaningOf(rolled_out.digest);
  const std::vector<std::string> in_spec = apps::NamesOf(rolled_out.config_use.References());
  Template meaning =
      MeaningOf(apps::DigestTemplate(apps::WithConfigMaps(rolled_out.pod_template, in_spec))
                    .value_or(apps::TemplateDigest()));
  meaning.config_maps = apps::NamesOf(apps::ConfigReferencesOf(rolled_out.pod_template));
  return meaning;
}

const Rendering& RenderingOf(const apps::TemplateDigest& digest) {
  return AllRenderings().by_digest.at(digest.whole);
}

}  // namespace deployment_controller::simulation
