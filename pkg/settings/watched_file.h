#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "kube/metrics/registry.h"
#include "kube/util/result.h"

namespace deployment_controller::settings {

// Keeps the latest good content of one of the operator's files in force.
//
// One thread at a time may call it.
class WatchedFile {
 public:
  // Puts a content in force, or else changes nothing and says what is wrong with it.
  using Use = std::function<kube::Result<void>(const std::string& text)>;

  // `subject` is a word such as "checks". It names the file in the log, and the gauge
  // deployment_controller_SUBJECT_file_valid.
  WatchedFile(std::string path, std::string subject, kube::metrics::Registry& registry, Use use);

  const std::string& path() const { return path_; }

  // Uses the content, unless it is in force already.
  kube::Result<void> Load();
  // Calls Load every second and logs its errors, until `stop` fires.
  void Watch(const std::stop_token& stop);

 private:
  const std::string path_;
  const std::string subject_;
  const kube::metrics::Gauge valid_;
  const Use use_;
  std::optional<std::string> text_;  // The content that is in force.
};

}  // namespace deployment_controller::settings
