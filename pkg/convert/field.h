#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "convert/inventory.h"
#include "convert/node.h"
#include "kube/util/clock.h"

namespace deployment_controller::convert {

// A part of an object's spec. It remembers which parts were asked for, so that all others can be
// named at the end, also those that a later release of Argo Rollouts or Flagger brings.
//
// A value of the wrong type throws InputError. The object must not change while this is in use.
class Field {
 public:
  static Field Of(const Object& object);
  static Field SpecOf(const Object& object);

  explicit operator bool() const { return !node_->IsNull(); }
  bool IsWritten() const { return node_->line > 0; }  // Also if it is null.
  const std::string& path() const { return path_; }   // "spec.strategy.canary.steps[2]"
  const std::string& key() const { return node_->key; }
  int line() const { return line_; }

  Field operator[](std::string_view key) const;
  std::vector<Field> Items() const;

  // An absent value reads as empty.
  const std::string& Text() const;
  const std::string& RequiredText() const;
  std::optional<bool> Flag() const;
  std::optional<int64_t> Count() const;            // A whole number that is not negative.
  std::optional<kube::Duration> Timespan() const;  // Such as 10m, or a number of seconds.

  // The value with all that is in it, which then counts as read.
  const Node& Take() const;
  // The same for a field in which the apiserver wants a number. "4" loses its quotes.
  Node TakeNumber() const;
  void Ignore(Node::Path keys) const;

  // The outermost parts that nobody has asked for.
  std::vector<Field> Unread() const;
  // Only those of them that are directly in this one.
  std::vector<Field> UnreadMembers() const;

  // The members with other keys than these, whether they were read or not.
  std::vector<Field> MembersOtherThan(Node::Path keys) const;
  // Refuses a member that the source's own tool does not define, since it may be a safeguard.
  void AllowOnly(Node::Path keys) const;

  [[noreturn]] void Refuse(const std::string& problem) const;

 private:
  enum class Use { kOpened, kTaken };

  Field Child(const Node& node, std::string path) const;
  void CollectUnread(std::vector<Field>& unread, bool at_any_depth) const;

  const Object* object_ = nullptr;
  const Node* node_ = nullptr;
  std::string path_;
  int line_ = 0;
  std::shared_ptr<std::unordered_map<const Node*, Use>> uses_;
};

// Names each unread part of `field` in a note on `about`.
void NoteUnread(const Field& field, const Object& about, Inventory& inventory);

}  // namespace deployment_controller::convert
