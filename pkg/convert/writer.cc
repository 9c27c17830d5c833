#include "convert/writer.h"

#include <yaml.h>

#include <algorithm>

namespace deployment_controller::convert {
namespace {

// libyaml takes quotes wherever the style that is asked for cannot hold the text.
yaml_scalar_style_t StyleOf(std::string_view text, bool quoted) {
  // In a block of lines, readers disagree on Unicode's line breaks, and empty lines at the end
  // would need a marker after the document.
  const bool has_rare_break = std::ranges::any_of(
      std::initializer_list<std::string_view>{"\u0085", "\u2028", "\u2029", "\r"},
      [&](std::string_view each) { return text.find(each) != std::string_view::npos; });
  if (has_rare_break || text.ends_with("\n\n") || text.starts_with('\n'))
    return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
  if (text.find('\n') != std::string_view::npos) return YAML_LITERAL_SCALAR_STYLE;
  return quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE;
}

class Emitter {
 public:
  explicit Emitter(std::string& output) {
    Require(yaml_emitter_initialize(&emitter_));
    const auto append = [](void* target, unsigned char* bytes, size_t size) {
      static_cast<std::string*>(target)->append(reinterpret_cast<const char*>(bytes), size);
      return 1;
    };
    yaml_emitter_set_output(&emitter_, append, &output);
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, -1);
  }
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;
  ~Emitter() { yaml_emitter_delete(&emitter_); }

  void Document(const Node& node) {
    Emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    Emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
    Value(node);
    Emit(yaml_document_end_event_initialize(&event_, 1));
    Emit(yaml_stream_end_event_initialize(&event_));
  }

 private:
  static void Require(int succeeded) {
    if (succeeded == 0) throw InputError("the output", 0, "a value cannot be written as YAML");
  }

  void Emit(int initialized) {
    Require(initialized);
    Require(yaml_emitter_emit(&emitter_, &event_));
  }

  void Scalar(std::string text, bool quoted, std::string tag = {}) {
    if (text.empty() && !quoted && tag.empty()) text = "null";
    const int untagged = tag.empty() ? 1 : 0;
    Emit(yaml_scalar_event_initialize(
        &event_, nullptr, tag.empty() ? nullptr : reinterpret_cast<yaml_char_t*>(tag.data()),
        reinterpret_cast<yaml_char_t*>(text.data()), static_cast<int>(text.size()), untagged,
        untagged, StyleOf(text, quoted)));
  }

  void Value(const Node& node) {
    if (node.kind == Node::Kind::kScalar) return Scalar(node.text, node.quoted, node.tag);
    Emit(node.IsMapping() ? yaml_mapping_start_event_initialize(&event_, nullptr, nullptr, 1,
                                                                YAML_BLOCK_MAPPING_STYLE)
                          : yaml_sequence_start_event_initialize(&event_, nullptr, nullptr, 1,
                                                                 YAML_BLOCK_SEQUENCE_STYLE));
    for (const Node& child : node.children) {
      if (node.IsMapping()) Scalar(child.key, child.key_quoted);
      Value(child);
    }
    Emit(node.IsMapping() ? yaml_mapping_end_event_initialize(&event_)
                          : yaml_sequence_end_event_initialize(&event_));
  }

  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
};

}  // namespace

std::string ToYaml(const Node& document) {
  std::string output;
  Emitter(output).Document(document);
  return output;
}

}  // namespace deployment_controller::convert
