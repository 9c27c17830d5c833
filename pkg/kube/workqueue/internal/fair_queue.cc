#include "kube/workqueue/internal/fair_queue.h"

#include <utility>

#include "kube/api/identity.h"

namespace kube::workqueue::internal {

FairQueue::Ticket FairQueue::Push(const std::string& key) {
  const auto [entry, was_idle] = namespaces_.try_emplace(std::string(api::SplitKey(key).first));
  if (was_idle) fresh_.push_back(entry);
  ++size_;
  return entry->second.insert(entry->second.end(), key);
}

void FairQueue::Remove(Ticket ticket) {
  namespaces_.find(api::SplitKey(*ticket).first)->second.erase(ticket);
  CountOneOut();
}

std::string FairQueue::Pop(const NamespaceSet& skipped) {
  std::optional<std::string> key = PopFrom(fresh_, skipped);
  if (!key) key = PopFrom(busy_, skipped);
  CountOneOut();
  return std::move(key).value();
}

std::optional<std::string> FairQueue::PopFrom(Line& line, const NamespaceSet& skipped) {
  for (auto place = line.begin(); place != line.end();) {
    const auto entry = *place;
    auto& [name, keys] = *entry;
    if (skipped.contains(name)) {
      ++place;
      continue;
    }
    place = line.erase(place);
    if (keys.empty()) {
      namespaces_.erase(entry);
      continue;
    }
    std::string key = std::move(keys.front());
    keys.pop_front();
    busy_.push_back(entry);
    return key;
  }
  return std::nullopt;
}

bool FairQueue::HasKeyOutside(const NamespaceSet& skipped) const {
  size_t outside = size_;
  for (const std::string& name : skipped) {
    const auto entry = namespaces_.find(name);
    if (entry != namespaces_.end()) outside -= entry->second.size();
  }
  return outside > 0;
}

void FairQueue::AddNamespacesWithMoreThan(size_t keys, NamespaceSet& found) const {
  for (const auto& [name, waiting] : namespaces_) {
    if (waiting.size() > keys) found.insert(name);
  }
}

void FairQueue::CountOneOut() {
  if (--size_ > 0) return;
  fresh_.clear();
  busy_.clear();
  namespaces_.clear();
}

}  // namespace kube::workqueue::internal
