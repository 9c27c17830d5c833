#include "apps/string_map.h"

#include <algorithm>
#include <iterator>

#include "apps/common_texts.h"

namespace deployment_controller::apps {

StringMap::StringMap(std::vector<Entry> entries) {
  const auto by_key = [](const Entry& a, const Entry& b) { return a.first < b.first; };
  if (!std::is_sorted(entries.begin(), entries.end(), by_key)) {
    std::stable_sort(entries.begin(), entries.end(), by_key);
  }
  size_t size = 0;
  for (const auto& [key, value] : entries) size += key.size() + value.size() + 2;
  packed_.reserve(size);

  for (size_t i = 0; i < entries.size(); ++i) {
    if (i + 1 < entries.size() && entries[i + 1].first == entries[i].first) continue;
    AppendText(packed_, entries[i].first);
    AppendText(packed_, entries[i].second);
  }
  packed_.shrink_to_fit();
}

StringMap StringMap::Unpack(std::string_view packed) {
  StringMap map;
  map.packed_ = packed;
  return map;
}

std::optional<std::string_view> StringMap::Find(std::string_view key) const {
  for (std::string_view rest = packed_; !rest.empty();) {
    const std::string_view found = TakeText(rest);
    const std::string_view value = TakeText(rest);
    if (found == key) return value;
  }
  return std::nullopt;
}

std::vector<StringMap::Entry> StringMap::Entries() const {
  std::vector<Entry> entries;
  for (std::string_view rest = packed_; !rest.empty();) {
    const std::string_view key = TakeText(rest);
    entries.emplace_back(key, TakeText(rest));
  }
  return entries;
}

void StringMap::Merge(const StringMap& overrides) {
  std::vector<Entry> entries = Entries();
  for (const Entry& entry : overrides.Entries()) entries.push_back(entry);
  *this = StringMap(std::move(entries));
}

void StringMap::Erase(std::string_view key) {
  std::vector<Entry> entries = Entries();
  std::erase_if(entries, [&](const Entry& entry) { return entry.first == key; });
  *this = StringMap(std::move(entries));
}

StringMap StringMap::WithPrefix(std::string_view prefix) const {
  std::vector<Entry> entries = Entries();
  std::erase_if(entries, [&](const Entry& entry) { return !entry.first.starts_with(prefix); });
  return StringMap(std::move(entries));
}

StringMap StringMap::Minus(const StringMap& other) const {
  const std::vector<Entry> mine = Entries();
  const std::vector<Entry> theirs = other.Entries();
  std::vector<Entry> difference;
  std::set_difference(mine.begin(), mine.end(), theirs.begin(), theirs.end(),
                      std::back_inserter(difference));
  return StringMap(std::move(difference));
}

}  // namespace deployment_controller::apps
