#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "convert/node.h"
#include "convert/tree_builder.h"

namespace deployment_controller::convert {

inline constexpr std::string_view kArgoGroup = "argoproj.io";
inline constexpr std::string_view kFlaggerGroup = "flagger.app";
inline constexpr std::string_view kGatewayGroup = "gateway.networking.k8s.io";
inline constexpr std::string_view kArgoHashLabel = "rollouts-pod-template-hash";

// One object of the input.
struct Object {
  bool Is(std::string_view api_group, std::string_view object_kind) const {
    return group == api_group && kind == object_kind;
  }
  std::string Title() const;  // "Rollout shop/web"

  std::string file;
  Node node;
  std::string group;
  std::string kind;
  std::string ns;  // Empty if the manifest leaves it to kubectl.
  std::string name;
  std::string owner_kind;  // Of the controller that made it, if it comes from a cluster.
  std::string phase;       // From its status, which `node` no longer has.
  bool from_cluster = false;

  bool printed = true;
  bool used = false;       // A conversion has read this template, or has taken this Deployment.
  std::vector<Node> made;  // What is printed before it, or in its place.
};

// The value for the namespace `ns`, or null. Whatever has no namespace counts as being in any.
template <typename Value>
const Value* InNamespace(const std::map<std::string, Value>& by_namespace, const std::string& ns) {
  auto found = by_namespace.find(ns);
  if (found == by_namespace.end()) found = by_namespace.find("");
  if (found == by_namespace.end() && ns.empty() && by_namespace.size() == 1)
    found = by_namespace.begin();
  return found == by_namespace.end() ? nullptr : &found->second;
}

// The objects of all files, in their order, and the notes on them. Objects never move.
class Inventory {
 public:
  // Adds the objects of a file, without what a cluster has added to them. Throws InputError.
  void Read(const std::string& file, const std::string& text);

  std::deque<Object>& objects() { return objects_; }

  // Null if the input lacks it. An object without a namespace counts as being in any.
  Object* Find(std::string_view group, std::string_view kind, const std::string& ns,
               const std::string& name);

  // Counts a further use of a part of the input against the limit. Throws InputError.
  void Spend(size_t bytes, const Object& user);

  // A note must not have a value of the input in it, other than a name. A repeated one is dropped.
  void Note(const Object& about, int line, const std::string& text);
  void Note(const Object& about, const std::string& text) { Note(about, about.node.line, text); }
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  void Add(const std::string& file, Node node);

  Budget budget_;
  std::deque<Object> objects_;
  // By "group/kind/name", and then by namespace.
  std::map<std::string, std::map<std::string, Object*>> index_;
  std::vector<std::string> notes_;
  std::set<std::string> noted_;
};

// A name from the input, fit for a note.
std::string Quoted(std::string_view name);

// The start of a new object in the namespace of `beside`.
Node NewObject(const std::string& api_version, const std::string& kind, const std::string& name,
               const Object& beside);

}  // namespace deployment_controller::convert
