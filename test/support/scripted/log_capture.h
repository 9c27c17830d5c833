#pragma once

#include <glog/logging.h>

#include <string>
#include <utility>

#include "kube/util/mutex.h"

namespace kube::test {

// Collects what is logged during its life, at any verbosity, as lines of "file: message".
class LogCapture final : private google::LogSink {
 public:
  LogCapture() { google::AddLogSink(this); }
  ~LogCapture() override {
    google::RemoveLogSink(this);
    FLAGS_v = verbosity_;
  }

  std::string text() const {
    const MutexLock lock(mutex_);
    return text_;
  }

 private:
  using google::LogSink::send;
  void send(google::LogSeverity /*severity*/, const char* /*path*/, const char* file, int /*line*/,
            const google::LogMessageTime& /*time*/, const char* message, size_t length) override {
    const MutexLock lock(mutex_);
    text_.append(file).append(": ").append(message, length).append("\n");
  }

  int verbosity_ = std::exchange(FLAGS_v, 99);
  mutable Mutex mutex_;
  std::string text_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace kube::test
