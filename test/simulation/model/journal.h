#pragma once

#include <chrono>
#include <iomanip>
#include <ostream>
#include <string_view>

#include "kube/util/clock.h"

namespace deployment_controller::simulation {

// What happened in one history, and the first rule that it broke. Text is made only for a replay.
class Journal {
 public:
  Journal(const kube::Clock& clock, std::ostream* transcript)
      : clock_(clock), start_(clock.Steady()), transcript_(transcript) {}

  bool recording() const { return transcript_ != nullptr && broken_rule_.empty(); }

  void Note(std::string_view actor, const auto&... parts) {
    if (!recording()) return;
    const std::chrono::duration<double> time = clock_.Steady() - start_;
    *transcript_ << std::fixed << std::setprecision(3) << std::right << std::setw(7) << time.count()
                 << "  " << std::left << std::setw(12) << actor;
    (*transcript_ << ... << parts) << '\n';
  }

  // `rule` is a literal.
  void Require(bool holds, std::string_view rule, const auto&... details) {
    if (holds || !broken_rule_.empty()) return;
    Note("BROKEN", rule, sizeof...(details) > 0 ? ": " : "", details...);
    broken_rule_ = rule;
  }

  std::string_view broken_rule() const { return broken_rule_; }

 private:
  const kube::Clock& clock_;
  const kube::SteadyTime start_;
  std::ostream* const transcript_;
  std::string_view broken_rule_;
};

}  // namespace deployment_controller::simulation
