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

std::string FairQueue::Pop() {
  while (true) {
    auto& line = fresh_.empty() ? busy_ : fresh_;
    const auto entry = line.front();
    line.pop_front();

    std::list<std::string>& keys = entry->second;
    if (keys.empty()) {
      namespaces_.erase(entry);
      continue;
    }
    std::string key = std::move(keys.front());
    keys.pop_front();
    busy_.push_back(entry);
    CountOneOut();
    return key;
  }
}

void FairQueue::CountOneOut() {
  if (--size_ > 0) return;
  fresh_.clear();
  busy_.clear();
  namespaces_.clear();
}

}  // namespace kube::workqueue::internal
