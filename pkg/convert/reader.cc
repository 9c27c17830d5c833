#include "convert/reader.h"

#include <absl/strings/str_replace.h>
#include <yaml.h>

#include <algorithm>
#include <memory>
#include <sstream>
#include <utility>

namespace deployment_controller::convert {
namespace {

std::string TextOf(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

int LineAt(std::string_view text, size_t offset) {
  return static_cast<int>(std::ranges::count(text.substr(0, offset), '\n')) + 1;
}

// The text from the start of one line to the end of another. The first line has the number 0.
std::string LinesOf(std::string_view text, size_t first_line, size_t last_line) {
  std::istringstream lines{std::string(text)};
  std::string found;
  std::string line;
  for (size_t index = 0; index <= last_line && std::getline(lines, line); ++index) {
    if (index >= first_line) found += line + '\n';
  }
  return found;
}

// Files that are joined keep their marks, which libyaml takes only at the start of its input.
std::string WithoutInnerByteOrderMarks(const std::string& text) {
  const std::string mark(kByteOrderMark);
  return absl::StrReplaceAll(
      text,
      {{"---\n" + mark, "---\n"}, {"---\r\n" + mark, "---\r\n"}, {'\n' + mark + "---", "\n---"}});
}

// libyaml's messages are fixed sentences, so they cannot quote a secret.
[[noreturn]] void RefuseYaml(const std::string& file, std::string_view text,
                             const yaml_parser_t& parser) {
  const std::string problem = parser.problem == nullptr ? "out of memory" : parser.problem;
  if (parser.error == YAML_READER_ERROR) {
    throw InputError(file, LineAt(text, parser.problem_offset),
                     "this is not text in UTF-8 or UTF-16: " + problem);
  }
  const size_t line = parser.problem_mark.line;
  const bool in_one_value = parser.error == YAML_SCANNER_ERROR && parser.context != nullptr;
  const size_t first_line = in_one_value ? parser.context_mark.line : line;
  std::string message = "invalid YAML: " + problem;
  if (parser.context != nullptr && parser.context_mark.line != line) {
    message += std::string(", ") + parser.context + " that begins in line " +
               std::to_string(parser.context_mark.line + 1);
  }
  if (LinesOf(text, line, line).find('\t') != std::string::npos)
    message += ". The line has a tab, and YAML is indented with spaces";
  const std::string lines = LinesOf(text, first_line, line);
  if (lines.find("{{") != std::string::npos) {
    message +=
        ". If this is a template with {{ }}, render it first, as with helm template. A value such "
        "as {{args.name}} needs quotes";
  }
  if (problem.ends_with("<document start>") && lines.starts_with('{'))
    message += ". Put a line with --- between objects of JSON";
  if (problem.ends_with("Unicode character escape code"))
    message += ". Write the character itself, and not a pair of \\u escapes";
  if (lines.find(kByteOrderMark, first_line == 0 ? 1 : 0) != std::string::npos)
    message += ". Remove the byte order mark there";
  throw InputError(file, static_cast<int>(line) + 1, message);
}

// In a document in braces, as in JSON, every text has quotes. It keeps only those that it needs.
Node ScalarOf(const yaml_event_t& event, int line, bool in_braces) {
  const auto& scalar = event.data.scalar;
  Node node{.quoted = scalar.style != YAML_PLAIN_SCALAR_STYLE,
            .line = line,
            .text = std::string(reinterpret_cast<const char*>(scalar.value), scalar.length),
            .tag = TextOf(scalar.tag)};
  if (node.quoted && in_braces) node.quoted = Node::Text(node.text).quoted;
  if (node.tag == YAML_STR_TAG || node.tag == "!") {
    node.tag.clear();
    node.quoted = true;
  }
  return node;
}

std::vector<Node> ReadYaml(const std::string& file, std::string_view text, Budget& budget) {
  yaml_parser_t parser;
  if (yaml_parser_initialize(&parser) == 0) throw std::bad_alloc();
  const std::unique_ptr<yaml_parser_t, void (*)(yaml_parser_t*)> parser_owner(&parser,
                                                                              yaml_parser_delete);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const yaml_char_t*>(text.data()),
                               text.size());
  TreeBuilder builder(file, budget);
  bool in_braces = false;
  yaml_event_type_t previous = YAML_NO_EVENT;
  while (true) {
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0) RefuseYaml(file, text, parser);
    const std::unique_ptr<yaml_event_t, void (*)(yaml_event_t*)> event_owner(&event,
                                                                             yaml_event_delete);
    const int line = static_cast<int>(event.start_mark.line) + 1;
    if (std::exchange(previous, event.type) == YAML_DOCUMENT_START_EVENT) {
      in_braces = event.type == YAML_MAPPING_START_EVENT &&
                  event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    }
    switch (event.type) {
      case YAML_SCALAR_EVENT:
        builder.Add(ScalarOf(event, line, in_braces), TextOf(event.data.scalar.anchor));
        break;
      case YAML_ALIAS_EVENT:
        builder.AddAlias(TextOf(event.data.alias.anchor), line);
        break;
      case YAML_SEQUENCE_START_EVENT:
        builder.Open(Node::Kind::kList, line, TextOf(event.data.sequence_start.anchor));
        break;
      case YAML_MAPPING_START_EVENT:
        builder.Open(Node::Kind::kMapping, line, TextOf(event.data.mapping_start.anchor));
        break;
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        builder.Close();
        break;
      case YAML_STREAM_END_EVENT:
        return builder.TakeDocuments();
      default:
        break;
    }
  }
}

}  // namespace

std::vector<Node> ReadDocuments(const std::string& file, const std::string& text, Budget& budget) {
  // kubectl ends the last line of a file itself, which shows in a block of lines that stands last.
  // A byte cannot be added to UTF-16, which is the only input that has NUL in it.
  if (text.find('\0') != std::string::npos) return ReadYaml(file, text, budget);
  return ReadYaml(file, WithoutInnerByteOrderMarks(text) + (text.ends_with('\n') ? "" : "\n"),
                  budget);
}

}  // namespace deployment_controller::convert
