#include "test/simulation/model/templates.h"

#include <algorithm>
#include <ostream>
#include <protozero/pbf_writer.hpp>
#include <vector>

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
  const auto add_container = [&](const char* name, const std::string& image, bool debug) {
    pbf_writer container(pod, proto::PodSpec::kContainers);
    container.add_string(proto::Container::kName, name);
    container.add_string(proto::Container::kImage, image);
    if (debug) container.add_string(kWorkingDir, "/debug");
    if (upgraded) container.add_string(kFutureField, "Default");
  };
  add_container("app", ImageName(meaning.image), meaning.debug);
  if (meaning.injected) add_container("sidecar", "proxy", false);
  pod.commit();
  return bytes;
}

const std::vector<Rendering>& AllRenderings() {
  static const std::vector<Rendering> all = [] {
    std::vector<Rendering> renderings;
    for (int bits = 0; bits < 8 * Template::kImages; ++bits) {
      Rendering each{{bits / 8, (bits & 1) != 0, (bits & 2) != 0}, (bits & 4) != 0};
      each.bytes = EncodeTemplate(each.meaning, each.upgraded, /*with_hash=*/false);
      each.bytes_with_hash = EncodeTemplate(each.meaning, each.upgraded, /*with_hash=*/true);
      each.digest = apps::DigestTemplate(each.bytes).value();
      renderings.push_back(std::move(each));
    }
    return renderings;
  }();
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
  return out << ImageName(pod_template.image) << (pod_template.debug ? "+debug" : "")
             << (pod_template.injected ? "+sidecar" : "");
}

const Rendering& Render(const Template& meaning, bool upgraded) {
  return *std::ranges::find_if(AllRenderings(), [&](const Rendering& each) {
    return each.meaning == meaning && each.upgraded == upgraded;
  });
}

const Rendering& RenderingOf(const apps::TemplateDigest& digest) {
  return *std::ranges::find(AllRenderings(), digest, &Rendering::digest);
}

}  // namespace deployment_controller::simulation
