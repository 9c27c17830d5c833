// The kubectl plugin: explain, promote, abort, retry, history and convert, without the daemon.

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <string_view>
#include <vector>

#include "cli/command_line.h"
#include "cli/help.h"
#include "cli/logging.h"
#include "cli/version.h"
#include "commands/complete.h"
#include "commands/run.h"
#include "completion_scripts.h"
#include "convert/convert.h"
#include "dashboard/dashboard.h"
#include "kube/util/text.h"

namespace deployment_controller {
namespace {

kube::Result<void> RunPlugin(std::span<const std::string_view> arguments) {
  if (!arguments.empty() && arguments.front() == "__complete") {
    std::cout << commands::AnswerCompletion(arguments.subspan(1));
    return {};
  }
  const auto options = cli::ParseCommandLine(cli::Program::kPlugin, arguments);
  if (!options) return options.error();

  if (options->help) {
    std::cout << cli::Help(options->program, options->command);
  } else if (options->command == cli::Command::kVersion) {
    std::cout << cli::VersionLine(cli::kPluginProgram);
  } else if (options->command == cli::Command::kCompletion) {
    std::cout << (options->shell == cli::Shell::kBash ? kBashCompletion : kZshCompletion);
  } else if (options->command == cli::Command::kConvert) {
    return convert::Run(options->convert.files, options->convert.checks_output, std::cout,
                        std::cerr);
  } else {
    const kube::Result<cli::Logging> logging = cli::Logging::Start(*options);
    if (!logging) return logging.error();
    return options->command == cli::Command::kDashboard ? dashboard::Run(*options)
                                                        : commands::Run(*options);
  }
  return {};
}

}  // namespace
}  // namespace deployment_controller

int main(int argc, char** argv) {
  const std::vector<std::string_view> arguments(argv + 1, argv + argc);
  kube::Result<void> result = deployment_controller::RunPlugin(arguments);
  if ((!std::cout.flush() || std::ferror(stdout) != 0) && result) {
    result = kube::Error{kube::ErrorCode::kUnavailable, "cannot write to standard output"};
  }
  if (result) return EXIT_SUCCESS;
  std::cerr << "error: " << kube::Printable(result.error().message, 4096) << '\n';
  return EXIT_FAILURE;
}
