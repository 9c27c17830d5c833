#pragma once

#include <thread>

#include "kube/util/result.h"

namespace deployment_controller::cli {

// glog, set up as its flags say, for as long as this lives. Lines go to standard error unless
// --log_dir is given. One per process.
class Logging {
 public:
  // Fails if --log_dir cannot be written to.
  static kube::Result<Logging> Start();

  Logging(Logging&&) = default;
  Logging& operator=(Logging&&) = default;
  ~Logging() { Flush(); }

  // Puts the reason for exiting in the log files, if there are any. Returns whether that has put
  // it on standard error too.
  static bool RecordExit(const kube::Error& reason);

  // Writes out what is buffered. Thread-safe.
  static void Flush();

 private:
  Logging() = default;

  std::jthread flusher_;
};

}  // namespace deployment_controller::cli
