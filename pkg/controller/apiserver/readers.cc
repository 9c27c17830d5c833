#include "controller/apiserver/readers.h"

#include "kube/api/identity.h"

namespace deployment_controller::controller {
namespace {

size_t InterestIn(std::string_view ns, const std::string& topic) {
  return std::hash<std::string>()(std::string(ns) + '/' + topic);
}

}  // namespace

void Readers::Add(const std::string& key) {
  const kube::MutexLock lock(mutex_);
  by_key_.try_emplace(key);
}

void Readers::Read(const std::string& key, const std::function<std::vector<std::string>()>& read) {
  const kube::MutexLock lock(mutex_);
  const std::vector<std::string> topics = read();
  std::vector<size_t> interests;
  interests.reserve(topics.size());
  for (const std::string& topic : topics)
    interests.push_back(InterestIn(kube::api::SplitKey(key).first, topic));
  SetInterests(key, std::move(interests));
}

bool Readers::Remove(const std::string& key) {
  const kube::MutexLock lock(mutex_);
  if (!by_key_.contains(key)) return false;
  SetInterests(key, {});
  by_key_.erase(key);
  const std::string prefix = std::string(kube::api::SplitKey(key).first) + '/';
  const auto neighbour = by_key_.lower_bound(prefix);
  return neighbour == by_key_.end() || !neighbour->first.starts_with(prefix);
}

void Readers::Wake(const std::string& ns, const std::string& topic) {
  const size_t interest = InterestIn(ns, topic);
  const kube::MutexLock lock(mutex_);
  for (auto each = by_topic_.lower_bound({interest, nullptr});
       each != by_topic_.end() && each->first == interest; ++each)
    wake_(*each->second);
}

void Readers::WakeAllIn(const std::string& ns) {
  const std::string prefix = ns.empty() ? "" : ns + '/';
  const kube::MutexLock lock(mutex_);
  for (auto each = by_key_.lower_bound(prefix);
       each != by_key_.end() && each->first.starts_with(prefix); ++each)
    wake_(each->first);
}

void Readers::SetInterests(const std::string& key, std::vector<size_t> interests) {
  auto& [stored_key, stored] = *by_key_.try_emplace(key).first;
  if (stored == interests) return;
  for (const size_t each : stored) by_topic_.erase({each, &stored_key});
  stored = std::move(interests);
  for (const size_t each : stored) by_topic_.emplace(each, &stored_key);
}

}  // namespace deployment_controller::controller
