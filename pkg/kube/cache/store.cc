#include "kube/cache/store.h"

#include <algorithm>
#include <iterator>
#include <stdexcept>

#include "kube/util/error_handlers.h"

namespace kube::cache::detail {

void Store::Index::Insert(const Object* slot, const std::vector<std::string>& values) {
  for (const std::string& value : values) {
    std::vector<const Object*>& bucket = buckets[value];
    const auto place = std::ranges::lower_bound(bucket, slot);
    if (place == bucket.end() || *place != slot) bucket.insert(place, slot);
  }
}

void Store::Index::Erase(const Object* slot, const std::vector<std::string>& values) {
  for (const std::string& value : values) {
    const auto bucket = buckets.find(value);
    if (bucket == buckets.end()) continue;  // The function gave this value twice.
    const auto [first, last] =
        std::equal_range(bucket->second.begin(), bucket->second.end(), slot, std::less());
    bucket->second.erase(first, last);
    if (bucket->second.empty()) buckets.erase(bucket);
  }
}

void Store::AddIndex(const std::string& name, IndexFunction values_of) {
  const MutexLock lock(mutex_);
  if (indexes_.contains(name)) {
    index_conflict_ =
        Error{.message = "the index \"" + name + "\" was added twice; give each its own name"};
    HandleError(index_conflict_.error());
  }
  Index& index = indexes_[name] = Index{std::move(values_of)};
  for (const Object& slot : objects_) index.Insert(&slot, index.values_of(slot));
}

Result<void> Store::CheckIndexes() const {
  const MutexLock lock(mutex_);
  return index_conflict_;
}

std::vector<Notification> Store::Apply(std::vector<Delta> deltas, const Position* position) {
  std::vector<Notification> notifications;
  notifications.reserve(deltas.size() + 1);  // Room for the caller's kRelist.

  const MutexLock lock(mutex_);
  for (Delta& delta : deltas) ApplyOne(std::move(delta), notifications);
  if (position != nullptr) position_ = *position;
  notify_at_.erase(notify_at_.begin(), notify_at_.upper_bound(position_.version));
  size_ = objects_.size();
  return notifications;
}

void Store::NotifyAt(const api::ResourceVersion& version) {
  const MutexLock lock(mutex_);
  if (version > position_.version) notify_at_.insert(version);
}

void Store::ApplyOne(Delta delta, std::vector<Notification>& notifications) {
  using enum Notification::Type;
  const ObjectType& type = *order_.type;
  auto slot = objects_.lower_bound(order_.KeyOf(delta.object));
  bool stored = slot != objects_.end() && !order_(delta.object, *slot);

  if (delta.type == Delta::Type::kSync) {
    if (stored) notifications.push_back({kUpdate, *slot, *slot});
    return;
  }

  const bool vanished = delta.type == Delta::Type::kVanished || !type.worth_storing(delta.object);
  const Succession succession =
      stored && !vanished ? type.succession(*slot, delta.object) : Succession::kChanged;
  // A new UID under the same name means that we missed the deletion of the stored object.
  if (stored && (vanished || succession == Succession::kOtherUid)) {
    notifications.push_back({kDeleteUnknown, *slot});
    slot = Erase(slot);
    stored = false;
  }

  if (vanished || delta.type == Delta::Type::kDeleted) {
    if (!stored) return;
    Erase(slot);
    notifications.push_back({kDelete, std::move(delta.object)});
  } else if (stored) {
    if (succession == Succession::kChanged ||
        (!notify_at_.empty() && notify_at_.contains(type.version(delta.object)))) {
      notifications.push_back({kUpdate, delta.object, *slot});
    }
    Swap(slot, delta.object);
  } else {
    Insert(slot, delta.object);
    notifications.push_back({kAdd, std::move(delta.object)});
  }
}

void Store::Insert(Objects::iterator hint, const Object& object) {
  const Object* slot = &*objects_.insert(hint, object);
  for (auto& [name, index] : indexes_) index.Insert(slot, index.values_of(object));
}

void Store::Swap(Objects::iterator slot, const Object& object) {
  for (auto& [name, index] : indexes_) {
    const std::vector<std::string> before = index.values_of(*slot);
    const std::vector<std::string> after = index.values_of(object);
    if (before == after) continue;
    index.Erase(&*slot, before);
    index.Insert(&*slot, after);
  }
  // Reusing the node keeps the indexes' pointers to it valid.
  const auto hint = std::next(slot);
  auto node = objects_.extract(slot);
  node.value() = object;
  objects_.insert(hint, std::move(node));
}

Store::Objects::iterator Store::Erase(Objects::iterator slot) {
  for (auto& [name, index] : indexes_) index.Erase(&*slot, index.values_of(*slot));
  return objects_.erase(slot);
}

Object Store::Get(const KeyOrder::Key& key) const {
  const MutexLock lock(mutex_);
  const auto slot = objects_.find(key);
  return slot == objects_.end() ? nullptr : *slot;
}

std::vector<Object> Store::List() const {
  const MutexLock lock(mutex_);
  return {objects_.begin(), objects_.end()};
}

std::vector<Object> Store::Without(const std::vector<Object>& sorted) const {
  std::vector<Object> rest;
  const MutexLock lock(mutex_);
  std::set_difference(objects_.begin(), objects_.end(), sorted.begin(), sorted.end(),
                      std::back_inserter(rest), order_);
  return rest;
}

std::vector<Object> Store::InNamespace(std::string_view ns) const {
  std::vector<Object> found;
  const MutexLock lock(mutex_);
  for (auto slot = objects_.lower_bound(KeyOrder::Key(ns, ""));
       slot != objects_.end() && order_.KeyOf(*slot).first == ns; ++slot) {
    found.push_back(*slot);
  }
  return found;
}

bool Store::HasAnyIn(std::string_view ns) const {
  const MutexLock lock(mutex_);
  const auto first = objects_.lower_bound(KeyOrder::Key(ns, ""));
  return first != objects_.end() && order_.KeyOf(*first).first == ns;
}

std::vector<Object> Store::ByIndex(std::string_view name, const std::string& value) const {
  std::vector<Object> found;
  {
    const MutexLock lock(mutex_);
    const auto index = indexes_.find(name);
    if (index == indexes_.end()) throw std::out_of_range("no index named " + std::string(name));
    const auto bucket = index->second.buckets.find(value);
    if (bucket == index->second.buckets.end()) return found;
    found.reserve(bucket->second.size());
    for (const Object* slot : bucket->second) found.push_back(*slot);
  }
  std::sort(found.begin(), found.end(), order_);
  return found;
}

size_t Store::CountByIndex(std::string_view name, const std::string& value) const {
  const MutexLock lock(mutex_);
  const auto index = indexes_.find(name);
  if (index == indexes_.end()) throw std::out_of_range("no index named " + std::string(name));
  const auto bucket = index->second.buckets.find(value);
  return bucket == index->second.buckets.end() ? 0 : bucket->second.size();
}

Position Store::position() const {
  const MutexLock lock(mutex_);
  return position_;
}

}  // namespace kube::cache::detail
