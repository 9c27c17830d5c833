#include "apps/template_shape.h"

#include <array>
#include <charconv>
#include <protozero/pbf_writer.hpp>

#include "apps/wire.h"

namespace deployment_controller::apps {
namespace {

// Deeper than any pod template.
constexpr int kDeepestPath = 16;

uint32_t PathOf(uint32_t parent, uint32_t field) {
  const uint32_t mixed = (parent + field) * 0x9e3779b1U;
  return mixed ^ (mixed >> 15U);
}

// Protobuf encodes strings and messages alike, so a string that happens to parse is taken for a
// message. That does no harm, because the same string always gives the same paths.
bool LooksLikeMessage(std::string_view bytes, int depth) {
  try {
    wire::ForEachField(bytes, [](const wire::Field&) {});
    return depth < kDeepestPath;
  } catch (const wire::Malformed&) {
    return false;
  }
}

}  // namespace

TemplateShape TemplateShape::Of(std::initializer_list<std::string_view> pod_templates) {
  TemplateShape shape;
  for (const std::string_view each : pod_templates) shape.Collect(each, 0, 0);
  return shape;
}

void TemplateShape::Collect(std::string_view message, uint32_t path, int depth) {
  if (!LooksLikeMessage(message, depth)) return;
  wire::ForEachField(message, [&](const wire::Field& field) {
    paths_.insert(PathOf(path, field.number));
    Collect(field.payload, PathOf(path, field.number), depth + 1);
  });
}

TemplateShape::Split TemplateShape::Apply(std::string_view pod_template) const {
  Split split;
  split.inside = DigestTemplate(Prune(pod_template, 0, 0, split));
  return split;
}

std::string TemplateShape::Prune(std::string_view message, uint32_t path, int depth,
                                 Split& split) const {
  if (!LooksLikeMessage(message, depth)) return std::string(message);
  std::string kept;
  wire::ForEachField(message, [&](const wire::Field& field) {
    const uint32_t field_path = PathOf(path, field.number);
    if (!paths_.contains(field_path)) {
      split.outside.emplace(field_path, field.raw);
      return;
    }
    const std::string pruned = Prune(field.payload, field_path, depth + 1, split);
    if (pruned.size() == field.payload.size()) {
      kept += field.raw;
    } else {
      protozero::pbf_writer(kept).add_bytes(field.number, pruned);
    }
  });
  return kept;
}

std::string TemplateShape::ToString() const {
  std::string text;
  for (const uint32_t path : paths_) {
    std::array<char, 8> digits{};
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), path, 36).ptr) += '.';
  }
  return text;
}

std::optional<TemplateShape> TemplateShape::Parse(std::string_view text) {
  TemplateShape shape;
  for (const char* end = text.data() + text.size(); !text.empty();) {
    uint32_t path = 0;
    const auto [stop, error] = std::from_chars(text.data(), end, path, 36);
    if (error != std::errc() || stop == end || *stop != '.') return std::nullopt;
    shape.paths_.insert(path);
    text = {stop + 1, end};
  }
  return shape;
}

}  // namespace deployment_controller::apps
