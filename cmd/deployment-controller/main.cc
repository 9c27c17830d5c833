#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <string_view>
#include <vector>

#include "cli/command_line.h"
#include "cli/help.h"
#include "cli/logging.h"
#include "cli/version.h"
#include "cmd/deployment-controller/daemon.h"
#include "cmd/deployment-controller/footprint.h"
#include "cmd/deployment-controller/preflight_command.h"
#include "commands/run.h"
#include "kube/runtime/shutdown_signal.h"
#include "kube/util/text.h"

namespace deployment_controller {
namespace {

// The manual promises that the daemon exits within 2 s of SIGTERM.
constexpr std::chrono::milliseconds kDaemonGrace(1800);

int ReportFailure(const kube::Error& error) {
  std::cerr << cli::kProgram << ": " << kube::Printable(error.message, 4096) << '\n';
  return EXIT_FAILURE;
}

int ExitStatus(const kube::Result<void>& result, const cli::Logging& logging) {
  if (result) return EXIT_SUCCESS;
  const bool on_stderr = logging.RecordExit(result.error());
  return on_stderr ? EXIT_FAILURE : ReportFailure(result.error());
}

kube::Result<void> StartDaemon(const cli::Options& options) {
  const kube::runtime::ShutdownSignal shutdown(kDaemonGrace);
  const kube::Result<kube::client::Config> config = kube::client::LoadConfig(options.connection);
  if (!config) return config.error();
  if (kube::Result<void> checked = RunStartChecks(options, *config); !checked) return checked;
  return RunDaemon(options, *config, shutdown.token());
}

int Dispatch(const std::vector<std::string_view>& arguments) {
  const kube::Result<cli::Options> options =
      cli::ParseCommandLine(cli::Program::kDaemon, arguments);
  if (!options) return ReportFailure(options.error());
  if (options->help) {
    std::cout << cli::Help(options->program, options->command);
    return EXIT_SUCCESS;
  }
  const kube::Result<cli::Logging> logging = cli::Logging::Start(*options);
  if (!logging) return ReportFailure(logging.error());

  switch (options->command) {
    case cli::Command::kDaemon:
      return ExitStatus(StartDaemon(*options), *logging);
    case cli::Command::kPreflight:
      return RunPreflight(*options);
    case cli::Command::kExplain:
    case cli::Command::kPromote:
    case cli::Command::kAbort:
    case cli::Command::kRetry:
    case cli::Command::kHistory:
      return ExitStatus(commands::Run(*options), *logging);
    case cli::Command::kVersion:
      std::cout << cli::VersionLine(cli::kProgram);
      return EXIT_SUCCESS;
    case cli::Command::kOverview:  // Only the plugin has these.
    case cli::Command::kDashboard:
    case cli::Command::kConvert:
    case cli::Command::kCompletion:
      break;
  }
  return EXIT_FAILURE;
}

}  // namespace
}  // namespace deployment_controller

int main(int argc, char** argv) {
  deployment_controller::KeepHeapSmall();
  const int status = deployment_controller::Dispatch({argv + 1, argv + argc});
  if (std::cout.flush() && std::ferror(stdout) == 0) return status;
  return deployment_controller::ReportFailure(
      {kube::ErrorCode::kUnavailable, "cannot write to standard output"});
}
