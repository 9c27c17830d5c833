// Plays many steps to measure how often a verdict is wrong. Under hack/error-rates.sh, it plays as
// many as the tables of docs/maintainers/verdicts.md state, and prints those.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "test/unit/analysis/modelled_step.h"

namespace deployment_controller::analysis {
namespace {

using Kind = StepOutcome::Kind;

constexpr double kScrapes[] = {15, 30, 60};
constexpr double kThreeDays = 3 * 24 * 3600;

bool PrintsTables() {
  return std::getenv("FULL_TABLES") != nullptr;
}  // NOLINT(concurrency-mt-unsafe)

int StepsFor(const ModelledStep& step) {
  if (step.hold > 3600) return PrintsTables() ? 200 : 0;
  return PrintsTables() ? 2000 : 40;
}

std::function<Behaviour(double)> Steady(Behaviour behaviour) {
  return [behaviour](double) { return behaviour; };
}

// The promise is under 1%. A few dozen steps can show only that a rate is not far above that, so
// the short run allows one wrong verdict in a cell, and checks the 1% over all cells together.
double MostWrong() { return PrintsTables() ? 1 : 3; }

// Shares of the steps, in percent.
struct Outcomes {
  double passed = 0;
  double aborted = 0;
  double median_abort = 0;  // The time, in seconds.
};

Outcomes PlayMany(const ModelledStep& step, int count) {
  Outcomes outcomes;
  std::vector<double> aborts;
  for (int seed = 0; seed < count; ++seed) {
    const StepOutcome outcome = Play(step, seed);
    if (outcome.kind == Kind::kPassed) outcomes.passed += 100.0 / count;
    if (outcome.kind == Kind::kAborted) aborts.push_back(outcome.time);
  }
  std::ranges::sort(aborts);
  if (!aborts.empty()) outcomes.median_abort = aborts[aborts.size() / 2];
  outcomes.aborted = 100.0 * static_cast<double>(aborts.size()) / count;
  return outcomes;
}

// The outcomes under each interval of scrapes.
class Cell {
 public:
  explicit Cell(ModelledStep step) {
    for (size_t index = 0; index < outcomes_.size(); ++index) {
      step.scrape = kScrapes[index];
      outcomes_.at(index) = PlayMany(step, std::max(StepsFor(step), 1));
    }
  }

  double Least(double Outcomes::*share) const {
    return std::ranges::min(outcomes_, {}, share).*share;
  }
  double Most(double Outcomes::*share) const {
    return std::ranges::max(outcomes_, {}, share).*share;
  }
  std::string Range(double Outcomes::*share) const {
    std::ostringstream least;
    std::ostringstream most;
    least << std::setprecision(3) << Least(share);
    most << std::setprecision(3) << Most(share);
    return least.str() == most.str() ? most.str() : least.str() + " to " + most.str();
  }

 private:
  std::array<Outcomes, std::size(kScrapes)> outcomes_;
};

void PrintRow(const std::string& label, const std::vector<Cell>& cells) {
  if (!PrintsTables()) return;
  std::cout << "| " << label << " |";
  for (const Cell& each : cells)
    std::cout << ' ' << each.Range(&Outcomes::passed) << " | " << each.Range(&Outcomes::aborted)
              << " |";
  std::cout << std::endl;
}

// Stable has 0.5% errors, so both limits stand for 1%.
TEST(ErrorRates, OfRatiosStayUnderOnePercent) {
  const struct {
    const char* checks;
    const char* name;
    double hold, per_second;
    bool has_enough = false;  // Then there must be a verdict, since waiting keeps the promises too.
  } rows[] = {
      {"errors < 1%", "2 minutes", 120, 1},
      {"errors < 1%", "2 minutes", 120, 10},
      {"errors < 1%", "2 minutes", 120, 100, true},
      {"errors < 1%", "10 minutes", 600, 1},
      {"errors < 1%", "10 minutes", 600, 3},
      {"errors < 1%", "10 minutes", 600, 100, true},
      {"errors < 1%", "1 hour", 3600, 1},
      {"errors < 1%", "3 days", kThreeDays, 1, true},
      {"errors < 1%", "3 days", kThreeDays, 100, true},
      {"errors < 2x", "2 minutes", 120, 10},
      {"errors < 2x", "10 minutes", 600, 100, true},
      {"errors < 2x", "3 days", kThreeDays, 10, true},
  };
  double mean_wrong = 0;
  for (const auto& row : rows) {
    std::ostringstream label;
    label << row.checks << " | " << row.name << " | " << row.per_second;
    SCOPED_TRACE(label.str());
    std::vector<Cell> cells;
    for (const double rate : {0.0, 0.005, 0.02}) {
      if (rate == 0 && row.hold > 3600 && !PrintsTables()) continue;
      cells.emplace_back(ModelledStep{.checks = row.checks,
                                      .hold = row.hold,
                                      .per_second = row.per_second,
                                      .canary = Steady({rate}),
                                      .stable = Steady({0.005})});
      const Cell& cell = cells.back();
      const double wrong = cell.Most(rate < 0.01 ? &Outcomes::aborted : &Outcomes::passed);
      EXPECT_LT(wrong, MostWrong()) << rate;
      if (rate > 0) mean_wrong += wrong / (2 * std::size(rows));
      if (row.has_enough) {
        EXPECT_GT(cell.Least(rate < 0.01 ? &Outcomes::passed : &Outcomes::aborted), 90) << rate;
      }
    }
    PrintRow(label.str(), cells);
  }
  EXPECT_LT(mean_wrong, 1);
}

TEST(ErrorRates, OfValuesAllowForWarmUpsAndOutliers) {
  const auto warms_up = [](double seconds) {
    return [seconds](double time) {
      return Behaviour{.latency = time >= 0 && time < seconds ? 0.5 : 0.1};
    };
  };
  const struct {
    const char* name;
    std::function<Behaviour(double)> canary;
    double outliers = 0;
    Kind want;  // It is kUndecided where the table only informs.
  } rows[] = {
      {"As quick as stable", Steady({}), 0, Kind::kPassed},
      {"Five times as slow for its first 30 s", warms_up(30), 0, Kind::kPassed},
      {"Five times as slow for its first 3 minutes", warms_up(180), 0, Kind::kUndecided},
      {"Both are ten times as slow in 1 scrape of 50", Steady({}), 0.02, Kind::kPassed},
      {"1.3 times as slow", Steady({.latency = 0.13}), 0, Kind::kUndecided},
      {"Three times as slow", Steady({.latency = 0.3}), 0, Kind::kAborted},
      {"Three times as slow, with those outliers", Steady({.latency = 0.3}), 0.02, Kind::kAborted},
  };
  for (const auto& row : rows) {
    std::vector<Cell> cells;
    for (const double hold : {120.0, 600.0, kThreeDays}) {
      if (hold > 3600 && !PrintsTables()) continue;
      SCOPED_TRACE(row.name + (", over " + std::to_string(hold)));
      cells.emplace_back(ModelledStep{.checks = "latency < 1.5x",
                                      .hold = hold,
                                      .outliers = row.outliers,
                                      .canary = row.canary,
                                      .stable = Steady({})});
      if (row.want == Kind::kUndecided) continue;
      const bool is_sound = row.want == Kind::kPassed;
      EXPECT_LT(cells.back().Most(is_sound ? &Outcomes::aborted : &Outcomes::passed), MostWrong());
      EXPECT_GT(cells.back().Least(is_sound ? &Outcomes::passed : &Outcomes::aborted), 90);
    }
    PrintRow(row.name, cells);
  }
}

TEST(ErrorRates, LateHarmIsFoundWithinTwiceTheTime) {
  const struct {
    const char* checks;
    double per_second;
    Behaviour harm;
  } rows[] = {{"errors < 1%", 100, {0.2}},
              {"errors < 1%", 100, {0.02}},
              {"errors < 1%", 1, {0.2}},
              {"errors < 2x", 100, {0.05}},
              {"latency < 1.5x", 10, {.latency = 0.3}}};
  for (const auto& row : rows) {
    for (const double scrape : kScrapes) {
      const auto time_to_find = [&](double start) {
        const ModelledStep step{
            .checks = row.checks,
            .hold = start + 3000,
            .scrape = scrape,
            .per_second = row.per_second,
            .canary = [&](double time) { return time >= start ? row.harm : Behaviour{0.005}; },
            .stable = Steady({0.005})};
        const Outcomes outcomes = PlayMany(step, PrintsTables() ? 200 : 7);
        EXPECT_GT(outcomes.aborted, 99);
        return outcomes.median_abort - start;
      };
      const double early = time_to_find(0);
      const double late = time_to_find(PrintsTables() ? 8 * 3600 : 2 * 3600);
      EXPECT_LE(late, 2 * early) << row.checks << " at " << row.per_second
                                 << " a second, scraped every " << scrape;
      if (PrintsTables())
        std::cout << row.checks << ' ' << row.per_second << ' ' << scrape << ": " << early
                  << " s, and late " << late << " s\n";
    }
  }
}

// One version is scraped before the other, so for a while it seems to fail alone.
TEST(ErrorRates, AnOutageOfBothVersionsAbortsNothing) {
  for (const char* checks : {"errors < 1%", "errors < 2x", "latency < 0.3", "latency < 1.5x"}) {
    for (const double length : {10.0, 100.0, 400.0}) {
      const auto both = [length](double time) {
        return time >= 200 && time < 200 + length ? Behaviour{0.5, 1} : Behaviour{0.002};
      };
      const Cell cell({.checks = checks,
                       .per_second = 100,
                       .largest_burst = 1,
                       .canary = both,
                       .stable = both});
      EXPECT_LT(cell.Most(&Outcomes::aborted), 1) << checks << " for " << length << " s";
      PrintRow(checks + (" | " + std::to_string(length)), {cell});
    }
  }
}

}  // namespace
}  // namespace deployment_controller::analysis
