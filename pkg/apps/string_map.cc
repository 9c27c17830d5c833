#include "apps/string_map.h"

#include <algorithm>
#include <iterator>
#include <protozero/varint.hpp>

namespace kube::apps {
namespace {

std::string_view TakeText(std::string_view& packed) {
  const char* begin = packed.data();
  const char* end = begin + packed.size();
  const size_t length = protozero::decode_varint(&begin, end);
  packed = {begin + length, end};
  return {begin, length};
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
    for (const std::string_view text : {entries[i].first, entries[i].second}) {
      protozero::write_varint(std::back_inserter(packed_), text.size());
      packed_ += text;
    }
  }
  // A long value's length takes a second byte, which has doubled the capacity.
  if (packed_.size() > size) packed_.shrink_to_fit();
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

StringMap StringMap::Minus(const StringMap& other) const {
  const std::vector<Entry> mine = Entries();
  const std::vector<Entry> theirs = other.Entries();
  std::vector<Entry> difference;
  std::set_difference(mine.begin(), mine.end(), theirs.begin(), theirs.end(),
                      std::back_inserter(difference));
  return StringMap(std::move(difference));
}

}  // namespace kube::apps
