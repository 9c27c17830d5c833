#include "notify/backlog.h"

#include <algorithm>
#include <string_view>

#include "kube/util/text.h"

namespace deployment_controller::notify {
namespace {

constexpr size_t kMostImagesKept = 20;
constexpr size_t kMaxCauseBytes = 2048;
constexpr size_t kBookkeepingBytes = 512;

rollout::News Bounded(rollout::News news) {
  news.images.resize(std::min(news.images.size(), kMostImagesKept));
  news.images.shrink_to_fit();
  for (std::string& image : news.images) image = kube::Printable(image);
  for (std::string* text : {&news.group, &news.reason, &news.user, &news.command}) {
    *text = kube::Printable(*text);
  }
  news.cause = kube::Printable(news.cause, kMaxCauseBytes);
  return news;
}

size_t BytesOf(const rollout::News& news) {
  size_t bytes = kBookkeepingBytes;
  for (const std::string* text : {&news.id, &news.ns, &news.deployment, &news.group, &news.reason,
                                  &news.cause, &news.user, &news.command}) {
    bytes += text->size();
  }
  for (const std::string& image : news.images) bytes += image.size();
  return bytes;
}

}  // namespace

kube::Duration RetryDelay(int failures) {
  return std::chrono::seconds(std::min(1 << std::clamp(failures - 1, 0, 5), 20));
}

bool Backlog::Add(const rollout::News& news, kube::SteadyTime now) {
  auto kept = std::make_shared<const rollout::News>(Bounded(news));
  const size_t bytes = BytesOf(*kept);
  const auto known = shares_.find(news.ns);
  const size_t held = known == shares_.end() ? 0 : known->second.bytes;
  if (bytes_ + held + bytes > kMaxBacklogBytes) return false;

  Share& share = shares_[news.ns];
  share.items.push_back({.news = std::move(kept), .added = now});
  share.bytes += bytes;
  bytes_ += bytes;
  ids_.insert(news.id);
  return true;
}

std::optional<kube::SteadyTime> Backlog::OldestAdded() const {
  std::optional<kube::SteadyTime> oldest;
  for (const auto& [ns, share] : shares_) {
    for (const Item& item : share.items) oldest = std::min(oldest.value_or(item.added), item.added);
  }
  return oldest;
}

Batch Backlog::Next(kube::SteadyTime now) {
  auto share = shares_.upper_bound(served_last_);
  for (size_t left = shares_.size(); left > 0; --left, ++share) {
    if (share == shares_.end()) share = shares_.begin();
    std::unordered_set<std::string_view> resting;
    for (const Item& item : share->second.items) {
      if (item.rests_until > now) resting.insert(item.news->deployment);
      if (resting.contains(item.news->deployment)) continue;
      served_last_ = share->first;
      return {item.news};
    }
  }
  return {};
}

Batch Backlog::All() const {
  Batch all;
  for (const auto& [ns, share] : shares_) {
    for (const Item& item : share.items) all.push_back(item.news);
  }
  return all;
}

void Backlog::Postpone(const rollout::News& news, kube::SteadyTime now) {
  const auto share = shares_.find(news.ns);
  if (share == shares_.end()) return;
  std::list<Item>& items = share->second.items;
  const auto is_other = [&](const Item& item) { return item.news->deployment != news.deployment; };
  const auto first = std::stable_partition(items.begin(), items.end(), is_other);
  if (first != items.end()) first->rests_until = now + RetryDelay(++first->failures);
}

Batch Backlog::Remove(const Batch& batch) {
  std::unordered_set<const rollout::News*> listed;
  for (const auto& news : batch) listed.insert(news.get());
  return RemoveIf(
      [&](const rollout::News& news, kube::SteadyTime) { return listed.contains(&news); });
}

Batch Backlog::RemoveIf(const Filter& filter) {
  Batch removed;
  for (auto& entry : shares_) {
    Share& share = entry.second;
    share.items.remove_if([&](const Item& item) {
      if (!filter(*item.news, item.added)) return false;
      share.bytes -= BytesOf(*item.news);
      bytes_ -= BytesOf(*item.news);
      ids_.erase(item.news->id);
      removed.push_back(item.news);
      return true;
    });
  }
  std::erase_if(shares_, [](const auto& entry) { return entry.second.items.empty(); });
  return removed;
}

}  // namespace deployment_controller::notify
