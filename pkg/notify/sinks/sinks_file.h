#pragma once

#include <map>
#include <set>
#include <string>

#include "kube/util/result.h"

namespace deployment_controller::notify {

enum class Format { kSlack, kCloudEvents };

// A place that news is posted to.
struct Sink {
  Format format = Format::kSlack;
  std::string url;  // It is a secret. Either this or `url_file` is set.
  std::string url_file;
  std::set<std::string> namespaces;  // If it is empty, any namespace may use the sink.

  bool Admits(const std::string& ns) const { return namespaces.empty() || namespaces.contains(ns); }
};

// What --notifications-file holds, by name.
using Sinks = std::map<std::string, Sink>;

// `text` is the content of `path`. The files that it names must be usable, and relative paths start
// at its folder. An error names the file, the sink, the line and the key, and never quotes a URL.
kube::Result<Sinks> ParseSinksFile(const std::string& path, const std::string& text);

kube::Result<Sinks> LoadSinksFile(const std::string& path);

}  // namespace deployment_controller::notify
