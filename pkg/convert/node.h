#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace deployment_controller::convert {

// Input that cannot be converted at all. The message names the file and the line, and no value. It
// is an exception because any of dozens of fields can be wrong, and one place handles them all.
class InputError : public std::runtime_error {
 public:
  InputError(const std::string& file, int line, const std::string& problem)
      : std::runtime_error(file + (line > 0 ? ": line " + std::to_string(line) : "") + ": " +
                           problem) {}
};

// A value of a manifest, with aliases and merge keys resolved. A scalar keeps its text and whether
// it had quotes, and is written back in the same way. So its type is never guessed here, and
// remains whatever kubectl makes of it.
struct Node {
  enum class Kind : uint8_t { kScalar, kList, kMapping };
  using Path = std::initializer_list<std::string_view>;

  static Node Text(std::string value);   // It stays a string, whatever it looks like.
  static Node Plain(std::string value);  // A number, true or false.
  static Node List(std::vector<Node> items);
  static Node Mapping(std::initializer_list<std::pair<std::string, Node>> members = {});

  bool IsNull() const;
  bool IsMapping() const { return kind == Kind::kMapping; }

  // A member that is absent reads as null, and anything but a list has no items.
  const Node& operator[](std::string_view name) const;
  std::span<const Node> Items() const;
  // The text of a scalar. It is empty for null, a list and a mapping.
  const std::string& Value() const;

  Node* Find(Path path);  // Null if it is absent.
  std::span<Node> ItemsAt(Path path);
  // The mapping at this path, which is made if there is none.
  Node& Ensure(Path path);
  // A member that exists keeps its place, and a new one comes last.
  Node& Set(std::string_view name, Node value);
  void Erase(std::string_view name);
  // Erases a member of the mapping `parent`, and `parent` too if that leaves it empty.
  void EraseWithin(std::string_view parent, std::string_view name);

  // About how many bytes it takes in memory.
  size_t Weight() const;

  // Calls `visit` for every scalar in it.
  template <typename Visit>
  void ForEachScalar(const Visit& visit) {
    if (kind == Kind::kScalar) visit(*this);
    for (Node& child : children) child.ForEachScalar(visit);
  }

  Kind kind = Kind::kScalar;
  bool quoted = false;  // A block of lines counts as quoted.
  bool key_quoted = false;
  int line = 0;     // It is 0 for a value that convert has made.
  std::string key;  // Only a member of a mapping has it.
  std::string text;
  std::string tag;  // Such as !!binary, if the input gives one.
  std::vector<Node> children;
};

}  // namespace deployment_controller::convert
