#include "cli/logging.h"

#include <gflags/gflags.h>
#include <glog/logging.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "cli/flag_reader.h"
#include "cli/version.h"
#include "kube/util/text.h"
#include "kube/util/wait.h"
#include "logging/json_log.h"

namespace deployment_controller::cli {

kube::Result<Logging> Logging::Start(const Options& options) {
  if (options.json_logs) {
    google::InitGoogleLogging(kProgram);
    logging::SwitchToJson();
    Logging logging;
    logging.json_ = true;
    return logging;
  }
  // These two show the trouble of their informers themselves, and a log line would garble a
  // terminal.
  const bool runs_informers =
      options.command == Command::kDashboard ||
      (options.explain.watch && options.name.empty() && options.group.empty());
  if (runs_informers && FLAGS_v == 0) FLAGS_minloglevel = google::GLOG_FATAL;
  if (FLAGS_log_dir.empty() && gflags::GetCommandLineFlagInfoOrDie("logtostderr").is_default) {
    FLAGS_logtostderr = true;
  }
  // If glog cannot write to the folder, it drops every line and complains on standard error.
  if (!FLAGS_logtostderr && !FLAGS_log_dir.empty() &&
      access((FLAGS_log_dir + "/.").c_str(), W_OK | X_OK) != 0) {
    return BadValue("log_dir", FLAGS_log_dir, std::generic_category().message(errno));
  }
  google::InitGoogleLogging(kProgram);

  Logging logging;
  // glog looks at its flush timer only when it logs, so an idle process would keep its last lines.
  if (!FLAGS_logtostderr || FLAGS_logtostdout) {
    logging.flusher_ = std::jthread([](const std::stop_token& stop) {
      while (kube::wait::Sleep(std::chrono::seconds(2), stop)) Flush();
    });
  }
  return logging;
}

bool Logging::RecordExit(const kube::Error& reason) const {
  if (FLAGS_logtostderr || FLAGS_logtostdout || FLAGS_minloglevel > google::GLOG_ERROR) {
    return false;
  }
  LOG(ERROR) << "Exiting: " << kube::Printable(reason.message, 4096);
  return json_ || FLAGS_alsologtostderr || FLAGS_stderrthreshold <= google::GLOG_ERROR;
}

void Logging::Flush() {
  google::FlushLogFiles(google::GLOG_INFO);
  std::fflush(stdout);
}

}  // namespace deployment_controller::cli
