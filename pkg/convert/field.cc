#include "convert/field.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "kube/io/ascii.h"
#include "kube/util/text.h"
#include "rollout/records/canary_plan.h"

namespace deployment_controller::convert {

Field Field::Of(const Object& object) {
  Field root;
  root.node_ = &object.node;
  root.object_ = &object;
  root.line_ = object.node.line;
  root.uses_ = std::make_shared<std::unordered_map<const Node*, Use>>();
  return root;
}

Field Field::SpecOf(const Object& object) { return Of(object).Child(object.node["spec"], "spec"); }

Field Field::Child(const Node& node, std::string path) const {
  Field child = *this;
  child.node_ = &node;
  child.path_ = std::move(path);
  if (node.line > 0) child.line_ = node.line;
  return child;
}

Field Field::operator[](std::string_view key) const {
  if (*this && !node_->IsMapping()) Refuse("must be a mapping");
  uses_->emplace(node_, Use::kOpened);
  const Node& member = (*node_)[key];
  uses_->emplace(&member, Use::kOpened);
  return Child(member, path_ + '.' + std::string(key));
}

std::vector<Field> Field::Items() const {
  if (*this && node_->kind != Node::Kind::kList) Refuse("must be a list");
  std::vector<Field> items;
  for (const Node& item : node_->Items()) {
    uses_->emplace(&item, Use::kOpened);
    items.push_back(Child(item, path_ + '[' + std::to_string(items.size()) + ']'));
  }
  return items;
}

const std::string& Field::Text() const {
  if (node_->kind != Node::Kind::kScalar) Refuse("must be a single value");
  return node_->Value();
}

const std::string& Field::RequiredText() const {
  if (Text().empty()) Refuse("is missing");
  return Text();
}

std::optional<bool> Field::Flag() const {
  if (!*this) return std::nullopt;
  const std::string word = absl::AsciiStrToLower(Text());
  if (word == "true" || word == "yes" || word == "on" || word == "y") return true;
  if (word == "false" || word == "no" || word == "off" || word == "n") return false;
  Refuse("must be true or false");
}

std::optional<int64_t> Field::Count() const {
  if (!*this) return std::nullopt;
  // kubectl reads a number with a leading zero as octal, which its author hardly means.
  const std::string digits =
      Text().substr(0, Text().ends_with(".0") ? Text().size() - 2 : std::string::npos);
  const std::optional<int32_t> number = kube::io::ParseDecimal<int32_t>(digits);
  if (!number || *number < 0 || std::to_string(*number) != digits)
    Refuse("must be a whole number, without a sign or a leading zero");
  return *number;
}

std::optional<kube::Duration> Field::Timespan() const {
  if (Text().empty()) return std::nullopt;
  const std::optional<kube::Duration> span = kube::io::ParseDecimal<int32_t>(Text())
                                                 ? std::chrono::seconds(*Count())
                                                 : rollout::ParseLongDuration(Text());
  if (!span || *span > rollout::kLongestHold)
    Refuse("must be a duration of up to a year, such as 30s or 10m");
  return span;
}

const Node& Field::Take() const {
  (*uses_)[node_] = Use::kTaken;
  return *node_;
}

Node Field::TakeNumber() const {
  const Node& value = Take();
  const std::optional<int32_t> number = kube::io::ParseDecimal<int32_t>(value.Value());
  return value.quoted && number ? Node::Plain(std::to_string(*number)) : value;
}

void Field::Ignore(Node::Path keys) const {
  for (const std::string_view key : keys) (*this)[key].Take();
}

std::vector<Field> Field::Unread() const {
  std::vector<Field> unread;
  CollectUnread(unread, true);
  return unread;
}

std::vector<Field> Field::UnreadMembers() const {
  std::vector<Field> unread;
  CollectUnread(unread, false);
  return unread;
}

void Field::CollectUnread(std::vector<Field>& unread, bool at_any_depth) const {
  const auto use = uses_->find(node_);
  if (use != uses_->end() && use->second == Use::kTaken) return;
  for (size_t index = 0; index < node_->children.size(); ++index) {
    const Node& node = node_->children[index];
    if (node.IsNull()) continue;
    const Field child = Child(node, node_->IsMapping() ? path_ + '.' + kube::Printable(node.key, 64)
                                                       : path_ + '[' + std::to_string(index) + ']');
    if (!uses_->contains(&node)) {
      unread.push_back(child);
    } else if (at_any_depth) {
      child.CollectUnread(unread, true);
    }
  }
}

std::vector<Field> Field::MembersOtherThan(Node::Path keys) const {
  std::vector<Field> others;
  if (!node_->IsMapping()) return others;
  for (const Node& member : node_->children) {
    if (std::ranges::count(keys, member.key) == 0)
      others.push_back(Child(member, path_ + '.' + kube::Printable(member.key, 64)));
  }
  return others;
}

void Field::AllowOnly(Node::Path keys) const {
  for (const Field& unknown : MembersOtherThan(keys))
    unknown.Refuse("is unknown, and may be a misspelt safeguard. Correct it, or remove it");
}

void Field::Refuse(const std::string& problem) const {
  throw InputError(object_->file, line_, object_->Title() + ": " + path_ + ' ' + problem);
}

void NoteUnread(const Field& field, const Object& about, Inventory& inventory) {
  for (const Field& unread : field.Unread())
    inventory.Note(about, unread.line(), unread.path() + " is not carried over");
}

}  // namespace deployment_controller::convert
