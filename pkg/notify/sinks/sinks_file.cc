#include "notify/sinks/sinks_file.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <vector>

#include "kube/api/object_names.h"
#include "kube/io/yaml_document.h"
#include "notify/sinks/address.h"
#include "settings/section.h"

namespace deployment_controller::notify {
namespace {

using kube::io::YamlError;
using kube::io::YamlValue;
using settings::Section;

constexpr size_t kMostSinks = 500;
constexpr size_t kLongestName = 63;

bool IsSinkName(const std::string& name) {
  const auto in_name = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  return !name.empty() && name.size() <= kLongestName && std::ranges::all_of(name, in_name);
}

Format ReadFormat(const Section& section) {
  const std::string format = absl::AsciiStrToLower(section.Text("format"));
  if (format == "slack") return Format::kSlack;
  if (format != "cloudevents") section.Refuse("format", "must be slack or cloudevents");
  return Format::kCloudEvents;
}

std::set<std::string> ReadNamespaces(const Section& section) {
  if (!section.Has("namespaces")) return {};
  const std::vector<std::string> names = section["namespaces"].Texts();
  if (names.empty())
    section.Refuse("namespaces", "is empty. Leave it out to allow every namespace");
  if (!std::ranges::all_of(names, kube::api::IsDnsLabel)) {
    section.Refuse("namespaces", "has an entry that is not the name of a namespace");
  }
  return {names.begin(), names.end()};
}

Sink ReadSink(const YamlValue& value, const std::string& own_path) {
  const Section section(value, {"format", "url", "urlFile", "namespaces"});
  if (!section.Has("format")) value.Refuse("needs the key format");
  if (section.Has("url") == section.Has("urlFile")) value.Refuse("needs either url or urlFile");
  Sink sink{.format = ReadFormat(section), .namespaces = ReadNamespaces(section)};
  if (section.Has("url")) {
    sink.url = section.Text("url");
    if (const auto address = ParseAddress(sink.url); !address) {
      section.Refuse("url", address.error().message);
    }
  } else {
    sink.url_file = section.Path("urlFile", own_path);
    if (const auto address = ParseAddress(section.Secret("urlFile", own_path)); !address) {
      section.Refuse("urlFile", "names a file whose URL " + address.error().message);
    }
  }
  return sink;
}

Sinks ReadSinks(const Section& top, const std::string& own_path) {
  if (!top.Has("sinks")) throw YamlError("line 1: the file needs the key sinks");
  const std::vector<std::string> names = top["sinks"].Keys();
  if (names.size() > kMostSinks) {
    top.Refuse("sinks", "has more than the limit of " + std::to_string(kMostSinks) + " entries");
  }
  // The name is not quoted, since it may be a URL in the wrong place.
  if (!std::ranges::all_of(names, IsSinkName)) {
    top.Refuse("sinks", "has a name that is not 1 to 63 letters, digits, -, _ and .");
  }
  const Section all(top["sinks"], {});
  if (all.Has("none")) all.Refuse("none", "cannot name a sink, since it turns notifications off");
  Sinks sinks;
  for (const std::string& name : names) {
    try {
      sinks[name] = ReadSink(all[name], own_path);
    } catch (const YamlError& error) {
      throw YamlError("sink " + name + ": " + error.what());
    }
  }
  return sinks;
}

}  // namespace

kube::Result<Sinks> ParseSinksFile(const std::string& path, const std::string& text) {
  return settings::Parse<Sinks>(path, text, [&](const YamlValue& document) {
    return ReadSinks(Section(document, {"sinks"}), path);
  });
}

kube::Result<Sinks> LoadSinksFile(const std::string& path) {
  const kube::Result<std::string> text = settings::ReadText(path);
  if (!text) return text.error();
  return ParseSinksFile(path, *text);
}

}  // namespace deployment_controller::notify
