#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

namespace deployment_controller::preflight {

// How long a check waits for a server's answer.
inline constexpr std::chrono::seconds kRequestTime(10);

enum class Severity { kWarning, kError };

struct Finding {
  Severity severity;
  std::string problem;
  std::string remedy;
  bool despite_interrupt = false;  // Still true, and reported, if the check was cut short.
};

using Findings = std::vector<Finding>;

inline Finding Warning(std::string problem, std::string remedy) {
  return {Severity::kWarning, std::move(problem), std::move(remedy)};
}

inline Finding Failure(std::string problem, std::string remedy) {
  return {Severity::kError, std::move(problem), std::move(remedy)};
}

struct Check {
  std::string name;
  std::function<Findings()> run;
};

struct Runner {
  // Runs every check, whatever the earlier ones found. False if an error remains, or `stop` fired.
  // `stop` also drops the findings of the check that it cuts short, which would blame the innocent.
  bool Run(const std::vector<Check>& checks) const;

  // Checks whose errors count as warnings, or "all". Letter case does not matter.
  std::vector<std::string> ignored;
  // Gets each finding as one printable line: "[ERROR Name]: problem; remedy".
  std::function<void(Severity, const std::string&)> report;
  std::stop_token stop;
};

}  // namespace deployment_controller::preflight
