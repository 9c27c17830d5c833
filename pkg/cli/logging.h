#pragma once

#include <thread>

#include "kube/util/result.h"

namespace deployment_controller::cli {

// Sets glog up as its flags say, and flushes the log regularly while this object lives. Lines go to
// standard error unless --log_dir is given. A process may have only one such object.
class Logging {
 public:
  // Fails if --log_dir cannot be written to.
  static kube::Result<Logging> Start();

  Logging(Logging&&) = default;
  Logging& operator=(Logging&&) = default;
  ~Logging() { Flush(); }

  // Writes the reason for exiting to the log files, if there are any. Returns true if glog also
  // copied it to standard error, so that the caller need not print it.
  static bool RecordExit(const kube::Error& reason);

  // Writes out what is buffered. Thread-safe.
  static void Flush();

 private:
  Logging() = default;

  std::jthread flusher_;
};

}  // namespace deployment_controller::cli
