#include "apps/string_map.h"

#include <algorithm>
#include <iterator>
#include <protozero/varint.hpp>

namespace deployment_controller::apps {
namespace {

// Each of these texts is stored as one byte. Stored in full, they would make up a quarter of a
// cached ReplicaSet.
constexpr std::string_view kCommonTexts[] = {
    "app.kubernetes.io/component",
    "app.kubernetes.io/instance",
    "app.kubernetes.io/managed-by",
    "app.kubernetes.io/name",
    "app.kubernetes.io/part-of",
    "app.kubernetes.io/version",
    "deployment-controller.io/canary",
    "deployment-controller.io/canary-state",
    "deployment-controller.io/config",
    "deployment-controller.io/history",
    "deployment-controller.io/observed-config",
    "deployment-controller.io/submitted-template",
    "deployment.kubernetes.io/desired-replicas",
    "deployment.kubernetes.io/max-replicas",
    "deployment.kubernetes.io/revision",
    "meta.helm.sh/release-name",
    "meta.helm.sh/release-namespace",
    "pod-template-hash",
};
constexpr size_t kCommonCount = std::size(kCommonTexts);

// A common text is stored as a varint of its index in kCommonTexts. Any other text is stored as a
// varint of kCommonCount plus its length, followed by its bytes.
void AppendText(std::string& packed, std::string_view text) {
  const size_t place = std::ranges::find(kCommonTexts, text) - kCommonTexts;
  const std::string_view spelled = place < kCommonCount ? std::string_view() : text;
  protozero::write_varint(std::back_inserter(packed), place + spelled.size());
  packed += spelled;
}

std::string_view TakeText(std::string_view& packed) {
  const char* begin = packed.data();
  const char* end = begin + packed.size();
  const size_t code = protozero::decode_varint(&begin, end);
  const size_t length = code < kCommonCount ? 0 : code - kCommonCount;
  packed = {begin + length, end};
  return code < kCommonCount ? kCommonTexts[code] : std::string_view(begin, length);
}

}  // namespace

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
