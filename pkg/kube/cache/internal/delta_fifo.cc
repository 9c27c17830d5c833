#include "kube/cache/internal/delta_fifo.h"

#include <algorithm>
#include <utility>

namespace kube::cache::detail {

void DeltaFIFO::Push(Delta delta, const api::ResourceVersion& version) {
  queued_.deltas.push_back(std::move(delta));
  Bookmark(version);
}

void DeltaFIFO::Bookmark(const api::ResourceVersion& version) {
  if (version > position_.version) position_.version = version;
}

void DeltaFIFO::Replace(std::vector<Object> objects, const ListOrigin& origin) {
  const KeyOrder& order = known_.order();
  // A server's list is nearly always in order already.
  if (!std::is_sorted(objects.begin(), objects.end(), order)) {
    std::sort(objects.begin(), objects.end(), order);
  }
  const std::set<Object, KeyOrder> waiting = QueuedObjects();

  for (const Object& object : waiting) {
    if (!std::binary_search(objects.begin(), objects.end(), object, order))
      queued_.deltas.push_back({Delta::Type::kVanished, object});
  }
  for (Object& object : known_.Without(objects)) {
    if (!waiting.contains(object))
      queued_.deltas.push_back({Delta::Type::kVanished, std::move(object)});
  }

  // The list gives its memory up before the deltas grow, since most of it is usually unchanged.
  std::erase_if(objects, [&](const Object& object) {
    const Object stored = known_.Get(order.KeyOf(object));
    return stored && !waiting.contains(object) && order.type->equal(stored, object);
  });
  objects.shrink_to_fit();
  queued_.deltas.reserve(queued_.deltas.size() + objects.size());
  for (Object& object : objects)
    queued_.deltas.push_back({Delta::Type::kReplaced, std::move(object)});

  queued_.has_list = true;
  position_.version = origin.version;
  position_.list_started = origin.started;
  if (origin.consistent) position_.consistent_list_started = origin.started;
}

void DeltaFIFO::Resync() {
  const std::set<Object, KeyOrder> waiting = QueuedObjects();
  for (Object& object : known_.List()) {
    if (waiting.contains(object)) continue;
    queued_.deltas.push_back({Delta::Type::kSync, std::move(object)});
  }
}

DeltaFIFO::Batch DeltaFIFO::PopAll() { return std::exchange(queued_, {}); }

std::set<Object, KeyOrder> DeltaFIFO::QueuedObjects() const {
  std::set<Object, KeyOrder> objects(known_.order());
  for (const Delta& delta : queued_.deltas) objects.insert(delta.object);
  return objects;
}

}  // namespace kube::cache::detail
