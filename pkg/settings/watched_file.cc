#include "settings/watched_file.h"

#include <glog/logging.h>

#include <utility>

#include "kube/util/error_handlers.h"
#include "kube/util/text.h"
#include "kube/util/wait.h"
#include "settings/section.h"

namespace deployment_controller::settings {
namespace {

// Comparing the content sees every kind of change, also the swap of a ConfigMap's symbolic link.
constexpr std::chrono::seconds kReloadPeriod(1);

}  // namespace

WatchedFile::WatchedFile(std::string path, std::string subject, kube::metrics::Registry& registry,
                         Use use)
    : path_(std::move(path)),
      subject_(std::move(subject)),
      valid_(registry
                 .AddGauge(
                     "deployment_controller_" + subject_ + "_file_valid",
                     "0 while the " + subject_ + " file has a mistake, and an earlier one is used.")
                 .With()),
      use_(std::move(use)) {}

kube::Result<void> WatchedFile::Load() {
  const kube::Result<std::string> text = ReadText(path_);
  if (!text || *text != text_) {
    if (kube::Result<void> used = text ? use_(*text) : text.error(); !used) {
      valid_.Set(0);
      return used;
    }
    LOG_IF(INFO, text_) << "Using the changed " << subject_ << " file " << kube::Printable(path_);
    text_ = *text;
  }
  valid_.Set(1);
  return {};
}

void WatchedFile::Watch(const std::stop_token& stop) {
  while (kube::wait::Sleep(kReloadPeriod, stop)) {
    if (const kube::Result<void> loaded = Load(); !loaded) {
      kube::HandleError(loaded.error().Wrap("keeping the previous " + subject_));
    }
  }
}

}  // namespace deployment_controller::settings
