#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <string>

namespace kube::workqueue::internal {

// One lane: keys in order of arrival within a namespace, and namespaces in turns.
//
// A namespace that was idle goes before the busy ones. It counts as idle only once it has let a
// turn pass, so one that keeps adding a single key cannot starve the others.
//
// Not thread-safe.
class FairQueue {
 public:
  using Ticket = std::list<std::string>::iterator;

  Ticket Push(const std::string& key);
  void Remove(Ticket ticket);

  // The queue must not be empty.
  std::string Pop();

  bool empty() const { return size_ == 0; }

 private:
  using Namespaces = std::map<std::string, std::list<std::string>, std::less<>>;

  void CountOneOut();

  // Each namespace is in exactly one of the two lines.
  Namespaces namespaces_;
  std::deque<Namespaces::iterator> fresh_;
  std::deque<Namespaces::iterator> busy_;
  size_t size_ = 0;
};

}  // namespace kube::workqueue::internal
