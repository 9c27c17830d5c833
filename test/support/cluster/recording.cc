#include "test/support/cluster/recording.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "kube/util/wait.h"
#include "test/support/cluster/eventually.h"

namespace kube::test {

Recording::Recording(const Api& api, client::Target collection)
    : api_(api), collection_(std::move(collection)), states_(1) {
  const Result<api::ResourceVersion> listed =
      api_.client().List(collection_, {}, [this](std::string_view item) {
        const MutexLock lock(mutex_);
        states_.back().push_back(Json::parse(item));
        return Result<void>();
      });
  if (!listed) throw std::runtime_error(listed.error().message);
  seen_ = *listed;
  watcher_ = std::jthread([this](const std::stop_token& stop) {
    wait::Until([&] { Follow(stop); }, std::chrono::milliseconds(100), stop);
  });
}

Recording::~Recording() = default;

void Recording::Follow(const std::stop_token& stop) {
  const auto record = [this](const client::WatchEvent& event) {
    using Type = client::WatchEvent::Type;
    const MutexLock lock(mutex_);
    if (event.type != Type::kBookmark) {
      Apply(Json::parse(event.object), event.type == Type::kDeleted);
    }
    seen_ = event.version;
    return Result<void>();
  };
  MutexLock lock(mutex_);
  const api::ResourceVersion from = seen_;
  lock.unlock();
  // A watch that fails for good shows as a time-out in States().
  std::ignore = api_.client().Watch(collection_, {.from = from, .stop = stop}, record);
}

void Recording::Apply(const Json& object, bool deleted) {
  std::vector<Json> next = states_.back();
  std::erase_if(next, [&](const Json& each) {
    return At(each, "/metadata/uid") == At(object, "/metadata/uid");
  });
  if (!deleted) next.push_back(object);
  states_.push_back(std::move(next));
}

std::vector<std::vector<Json>> Recording::States() {
  api::ResourceVersion latest;
  for (const Json& object : api_.List(collection_)) {
    latest = std::max(latest, api::ResourceVersion(TextAt(object, "/metadata/resourceVersion")));
  }
  Await("the recording to catch up", [&] {
    const MutexLock lock(mutex_);
    return seen_ >= latest;
  });
  const MutexLock lock(mutex_);
  return states_;
}

}  // namespace kube::test
