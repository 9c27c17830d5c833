#include "convert/tree_builder.h"

#include <algorithm>
#include <utility>

#include "kube/io/byte_size.h"
#include "kube/util/text.h"

namespace deployment_controller::convert {
namespace {

constexpr size_t kMostMemory = 256 * kube::io::kMebibyte;
constexpr size_t kDeepestNesting = 100;

size_t DepthOf(const Node& node) {
  size_t depth = 0;
  for (const Node& child : node.children) depth = std::max(depth, DepthOf(child) + 1);
  return depth;
}

}  // namespace

void Budget::Spend(size_t bytes, const std::string& file, int line) {
  spent_ += bytes;
  if (spent_ <= kMostMemory) return;
  throw InputError(file, line,
                   "with its aliases and templates filled in, the input passes the limit of " +
                       kube::io::InMebibytes(kMostMemory) + " in memory. Convert it in parts");
}

// A merge may bring a key that the mapping has too. As in kubectl, the later member counts.
void TreeBuilder::Frame::Put(Node member) {
  const auto [place, is_new] = places.emplace(member.key, node.children.size());
  if (is_new) node.children.emplace_back();
  node.children[place->second] = std::move(member);
}

void TreeBuilder::Open(Node::Kind kind, int line, std::string anchor) {
  RequireRoomFor(1, line);
  budget_.Spend(sizeof(Node), file_, line);
  open_.push_back({.node = {.kind = kind, .line = line}, .anchor = std::move(anchor)});
}

void TreeBuilder::Close() {
  Frame closed = std::move(open_.back());
  open_.pop_back();
  closed.node.children.shrink_to_fit();
  Place(std::move(closed.node), closed.anchor);
}

void TreeBuilder::Add(Node value, const std::string& anchor) {
  const bool is_key = !open_.empty() && open_.back().node.IsMapping() && !open_.back().key;
  budget_.Spend(is_key ? value.text.size() : value.Weight(), file_, value.line);
  Place(std::move(value), anchor);
}

void TreeBuilder::AddAlias(const std::string& anchor, int line) {
  const auto found = anchors_.find(anchor);
  if (found == anchors_.end()) {
    throw InputError(file_, line,
                     "an alias has no anchor before it. A text that begins with * needs quotes");
  }
  RequireRoomFor(DepthOf(found->second), line);
  Node copy = found->second;
  copy.line = line;
  Add(std::move(copy));
}

void TreeBuilder::Place(Node value, const std::string& anchor) {
  if (open_.empty()) {
    anchors_ = {};
    if (!value.IsNull()) documents_.push_back(std::move(value));
    return;
  }
  if (!anchor.empty()) {
    budget_.Spend(value.Weight(), file_, value.line);
    anchors_[anchor] = value;
  }
  Frame& parent = open_.back();
  if (!parent.node.IsMapping()) {
    parent.node.children.push_back(std::move(value));
  } else if (!parent.key) {
    if (value.kind != Node::Kind::kScalar) {
      throw InputError(file_, value.line,
                       "a key is a list or a mapping. If this is a template with {{ }}, render it "
                       "first, as with helm template. A value such as {{args.name}} needs quotes");
    }
    parent.key = std::move(value);
  } else if (Node key = *std::exchange(parent.key, std::nullopt); key.text == "<<" && !key.quoted) {
    Merge(std::move(value));
  } else {
    RequireNewKey(key);
    value.key = std::move(key.text);
    value.key_quoted = key.quoted;
    value.line = key.line;
    parent.Put(std::move(value));
  }
}

// kubectl would let the later member replace the earlier one, with all objects or steps in that.
void TreeBuilder::RequireNewKey(const Node& key) {
  const auto [earlier, is_new] = open_.back().key_lines.emplace(key.text, key.line);
  if (is_new) return;
  const bool starts_object = open_.size() == 1 && (key.text == "apiVersion" || key.text == "kind" ||
                                                   key.text == "metadata");
  throw InputError(file_, key.line,
                   "the key \"" + kube::Printable(key.text, 64) + "\" is already in line " +
                       std::to_string(earlier->second) +
                       (starts_object ? ". Is a line with --- missing between two objects?"
                                      : ". Join the two, or remove one"));
}

// Of several sources, the first has the last word.
void TreeBuilder::Merge(Node source) {
  if (source.kind != Node::Kind::kList) source = Node::List({source});
  std::ranges::reverse(source.children);
  for (Node& mapping : source.children) {
    if (!mapping.IsMapping())
      throw InputError(file_, mapping.line, "<< must have a mapping, or a list of mappings");
    for (Node& member : mapping.children) open_.back().Put(std::move(member));
  }
}

void TreeBuilder::RequireRoomFor(size_t depth, int line) const {
  if (open_.size() + depth <= kDeepestNesting) return;
  throw InputError(file_, line,
                   "it is nested deeper than the limit of " + std::to_string(kDeepestNesting));
}

}  // namespace deployment_controller::convert
