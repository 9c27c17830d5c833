#include "settings/section.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "kube/io/ascii.h"
#include "kube/io/byte_size.h"
#include "kube/io/file.h"
#include "settings/secret_file.h"

namespace deployment_controller::settings {
namespace {

constexpr size_t kLongestWord = 20;

// Any other key may be a secret, since a value that lacks the space before it becomes a key.
bool IsWord(const std::string& key) {
  const auto in_word = [](char c) { return absl::ascii_isalpha(c) || c == '-' || c == '_'; };
  return key.size() <= kLongestWord && std::ranges::all_of(key, in_word);
}

}  // namespace

Section::Section(kube::io::YamlValue mapping, const std::vector<std::string>& known)
    : mapping_(std::move(mapping)), keys_(mapping_.Keys()) {
  for (const std::string& key : keys_) {
    if (known.empty() || std::ranges::count(known, key) > 0) continue;
    const std::string advice = "The keys here are " + absl::StrJoin(known, ", ");
    if (IsWord(key)) Refuse(key, "is not a known key. " + advice);
    mapping_.Refuse("has an unknown key, perhaps for lack of a space after a colon. " + advice);
  }
  mapping_.RequireUniqueKeys();
  for (const std::string& key : keys_) {
    if (mapping_[key].is_null()) Refuse(key, "has no value");
  }
}

bool Section::Has(const std::string& key) const { return std::ranges::count(keys_, key) > 0; }

std::string Section::Text(const std::string& key) const {
  return std::string(kube::io::Trim(mapping_[key].Text()));
}

void Section::Refuse(const std::string& key, const std::string& problem) const {
  mapping_.RefuseKey(key, problem);
}

std::string Section::Path(const std::string& key, const std::string& own_path) const {
  return std::filesystem::path(own_path).parent_path() / Text(key);
}

std::string Section::Secret(const std::string& key, const std::string& own_path) const {
  const std::string path = Path(key, own_path);
  const kube::Result<std::string> secret = ReadSecretFile(path);
  if (secret) return *secret;
  // The message has the path, and people paste the secret itself in its place.
  Refuse(key, "cannot be used: " + absl::StrReplaceAll(secret.error().message,
                                                       {{kube::Printable(path), "its file"}}));
}

kube::Result<std::string> ReadText(const std::string& path) {
  return kube::io::ReadFile(path, kube::io::kMebibyte);
}

}  // namespace deployment_controller::settings
