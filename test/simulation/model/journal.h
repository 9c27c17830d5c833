#pragma once

#include <chrono>
#include <iomanip>
#include <ostream>
#include <string_view>

#include <algorithm>
#include <span>
#include "kube/util/clock.h"

namespace deployment_controller::simulation {

// Keeps the first rule that a history has broken. In a replay, it also prints what happens.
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

  // `rule` must be a string literal, because the journal keeps a view of it.
  void Require(bool holds, std::string_view rule, const auto&... details) {
    if (holds || !broken_rule_.empty()) return;
    if (!only_rules_.empty() && std::ranges::count(only_rules_, rule) == 0) return;
    Note("BROKEN", rule, sizeof...(details) > 0 ? ": " : "", details...);
    broken_rule_ = rule;
  }

  // From now on, all other rules count as kept. `rules` must outlive the journal.
  void JudgeOnly(std::span<const std::string_view> rules) { only_rules_ = rules; }

  std::string_view broken_rule() const { return broken_rule_; }

 private:
  const kube::Clock& clock_;
  const kube::SteadyTime start_;
  std::ostream* const transcript_;
  std::string_view broken_rule_;
  std::span<const std::string_view> only_rules_;
};

}  // namespace deployment_controller::simulation
