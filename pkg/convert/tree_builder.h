#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "convert/node.h"

namespace deployment_controller::convert {

// Limits what one run may hold and copy, so that aliases, or a template that many Rollouts use,
// cannot multiply the input without bound.
class Budget {
 public:
  // Throws InputError once the limit is passed.
  void Spend(size_t bytes, const std::string& file, int line);

 private:
  size_t spent_ = 0;
};

// Makes documents of what a parser reports. In a mapping, values take turns as key and member.
// Every method may throw InputError.
class TreeBuilder {
 public:
  TreeBuilder(std::string file, Budget& budget) : file_(std::move(file)), budget_(budget) {}

  void Open(Node::Kind kind, int line, std::string anchor = {});
  void Close();
  void Add(Node value, const std::string& anchor = {});
  void AddAlias(const std::string& anchor, int line);

  std::vector<Node> TakeDocuments() { return std::move(documents_); }

 private:
  struct Frame {
    Node node;
    std::string anchor;
    std::optional<Node> key;                         // It waits for its value.
    std::unordered_map<std::string, size_t> places;  // Of the members, by their keys.
    std::unordered_map<std::string, int> key_lines;  // A merge adds nothing to them.

    void Put(Node member);
  };

  void Place(Node value, const std::string& anchor);
  void RequireNewKey(const Node& key);
  void Merge(Node source);
  void RequireRoomFor(size_t depth, int line) const;

  std::string file_;
  Budget& budget_;
  std::vector<Frame> open_;
  std::unordered_map<std::string, Node> anchors_;  // Of the present document.
  std::vector<Node> documents_;
};

}  // namespace deployment_controller::convert
