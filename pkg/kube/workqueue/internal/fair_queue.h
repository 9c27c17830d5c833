#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace kube::workqueue::internal {

using NamespaceSet = std::set<std::string, std::less<>>;

// The keys of one lane. Namespaces take turns, and the keys of a namespace keep their order of
// arrival.
//
// A namespace that was idle goes before the busy ones. It counts as idle only after one of its
// turns has found it empty. Otherwise a namespace that adds one key again and again would always go
// first, and starve the others.
//
// Not thread-safe.
class FairQueue {
 public:
  using Ticket = std::list<std::string>::iterator;

  Ticket Push(const std::string& key);
  void Remove(Ticket ticket);

  // Returns the next key of a namespace that is not in `skipped`. There must be such a key. The
  // skipped namespaces keep their places.
  std::string Pop(const NamespaceSet& skipped);

  bool HasKeyOutside(const NamespaceSet& skipped) const;
  void AddNamespacesWithMoreThan(size_t keys, NamespaceSet& found) const;
  bool empty() const { return size_ == 0; }

 private:
  using Namespaces = std::map<std::string, std::list<std::string>, std::less<>>;
  using Line = std::deque<Namespaces::iterator>;

  std::optional<std::string> PopFrom(Line& line, const NamespaceSet& skipped);
  void CountOneOut();

  // Each namespace is in exactly one of `fresh_`, which goes first, and `busy_`.
  Namespaces namespaces_;
  Line fresh_;
  Line busy_;
  size_t size_ = 0;
};

}  // namespace kube::workqueue::internal
