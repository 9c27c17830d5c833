#include "convert/node.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace deployment_controller::convert {
namespace {

// Whether YAML 1.1, which kubectl reads, might take it for something other than a string.
bool NeedsQuotes(const std::string& text) {
  constexpr std::string_view kTypedWords[] = {"y",   "n",    "yes",   "no",  "on",
                                              "off", "true", "false", "null"};
  // No number, date or time has a brace in it, and a query reads best without escapes.
  if (text.find('{') != std::string::npos) return false;
  return text.empty() || !absl::ascii_isalpha(text.front()) ||
         std::ranges::count(kTypedWords, absl::AsciiStrToLower(text)) > 0;
}

}  // namespace

Node Node::Text(std::string value) {
  const bool needs_quotes = NeedsQuotes(value);
  return {.quoted = needs_quotes, .text = std::move(value)};
}

Node Node::Plain(std::string value) { return {.text = std::move(value)}; }

Node Node::List(std::vector<Node> items) {
  return {.kind = Kind::kList, .children = std::move(items)};
}

Node Node::Mapping(std::initializer_list<std::pair<std::string, Node>> members) {
  Node mapping{.kind = Kind::kMapping};
  for (const auto& [name, value] : members) mapping.Set(name, value);
  return mapping;
}

bool Node::IsNull() const {
  return kind == Kind::kScalar && !quoted && tag.empty() &&
         (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL");
}

const Node& Node::operator[](std::string_view name) const {
  static const Node absent;
  if (!IsMapping()) return absent;
  const auto found = std::ranges::find(children, name, &Node::key);
  return found == children.end() ? absent : *found;
}

std::span<const Node> Node::Items() const {
  return kind == Kind::kList ? std::span(children) : std::span<const Node>();
}

const std::string& Node::Value() const {
  static const std::string none;
  return IsNull() ? none : text;
}

Node* Node::Find(Path path) {
  Node* at = this;
  for (const std::string_view name : path) {
    if (!at->IsMapping()) return nullptr;
    const auto found = std::ranges::find(at->children, name, &Node::key);
    if (found == at->children.end()) return nullptr;
    at = &*found;
  }
  return at;
}

std::span<Node> Node::ItemsAt(Path path) {
  Node* const list = Find(path);
  return list != nullptr && list->kind == Kind::kList ? std::span(list->children)
                                                      : std::span<Node>();
}

Node& Node::Ensure(Path path) {
  Node* at = this;
  for (const std::string_view name : path) {
    Node* const found = at->Find({name});
    at = found != nullptr && found->IsMapping() ? found : &at->Set(name, Mapping());
  }
  return *at;
}

Node& Node::Set(std::string_view name, Node value) {
  value.key = name;
  value.key_quoted = NeedsQuotes(value.key);
  Node* const found = Find({name});
  if (found == nullptr) return children.emplace_back(std::move(value));
  *found = std::move(value);
  return *found;
}

void Node::Erase(std::string_view name) {
  if (IsMapping()) std::erase_if(children, [&](const Node& child) { return child.key == name; });
}

void Node::EraseWithin(std::string_view parent, std::string_view name) {
  Node* const mapping = Find({parent});
  if (mapping == nullptr || mapping->Find({name}) == nullptr) return;
  mapping->Erase(name);
  if (mapping->children.empty()) Erase(parent);
}

size_t Node::Weight() const {
  size_t weight = sizeof(Node) + key.size() + text.size() + tag.size();
  for (const Node& child : children) weight += child.Weight();
  return weight;
}

}  // namespace deployment_controller::convert
