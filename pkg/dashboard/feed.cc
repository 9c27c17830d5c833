#include "dashboard/feed.h"

#include <absl/strings/str_cat.h>
#include <vector>
#include "dashboard/json_text.h"
#include "explain/render.h"

namespace deployment_controller::dashboard {

void Feed::Apply(const commands::LiveList::Changes& changes, bool is_filled,
                 const std::string& trouble) {
  std::map<std::string, std::string> rendered;
  for (const explain::Explanation& each : changes.explained)
    rendered[each.ns + '/' + each.name] = RenderJsonLine(each);

  const kube::MutexLock lock(mutex_);
  is_filled_ = is_filled;
  trouble_ = trouble;
  if (trouble.empty()) last_live_ = clock_.Steady();
  for (auto& [key, json] : rendered) {
    if (Item& item = items_[key]; item.json != json)
      item = {++latest_, clock_.Steady(), std::move(json)};
  }
  for (const std::string& key : changes.gone) {
    if (items_.erase(key) > 0) deletions_.emplace_back(++latest_, key);
  }
  for (; deletions_.size() > kMostRememberedDeletions; deletions_.pop_front())
    last_forgotten_ = deletions_.front().first;
}

std::string Feed::After(uint64_t seen) const {
  const auto age_ms = [this](kube::SteadyTime moment) {
    return std::chrono::floor<std::chrono::milliseconds>(clock_.Steady() - moment).count();
  };
  const kube::MutexLock lock(mutex_);
  const bool is_whole = seen == 0 || seen < last_forgotten_ || seen > latest_;
  std::vector<std::string> gone;
  for (const auto& [change, key] : deletions_) {
    if (!is_whole && change > seen && !items_.contains(key)) gone.push_back(key);
  }
  std::string items;
  for (const auto& [key, item] : items_) {
    if (!is_whole && item.change <= seen) continue;

    absl::StrAppend(&items, items.empty() ? "" : ",", R"({"ageMs":)", age_ms(item.explained),
                    R"(,"explanation":)", item.json, "}");
  }
  const nlohmann::json status = {{"latest", latest_},
                                 {"whole", is_whole},
                                 {"filled", is_filled_},
                                 {"trouble", trouble_},
                                 {"troubleMs", age_ms(last_live_)},
                                 {"gone", gone}};
  return absl::StrCat(R"({"status":)", JsonText(status), R"(,"items":[)", items, "]}");
}

}  // namespace deployment_controller::dashboard
