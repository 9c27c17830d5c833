#include <glog/logging.h>

#include <cstdint>
#include <ctime>
#include <iostream>
#include <map>
#include <optional>
#include <sstream>
#include <string_view>
#include <vector>

#include "rollout/records/annotations.h"
#include "test/simulation/histories/history.h"
#include "test/simulation/histories/shop.h"

namespace deployment_controller::simulation {
namespace {

constexpr int64_t kQuickHistories = 1000;
constexpr int64_t kProgressInterval = 100'000;

constexpr std::string_view kUsage = R"(usage:
  simulation_test                          The quick set
  simulation_test COUNT [FIRST]            COUNT histories, from the seed FIRST or 0
  simulation_test --survey COUNT [FIRST]   The same, but goes on after a failure, and counts them
  simulation_test --replay SEED [COUNT]    The transcripts of one or of COUNT histories
)";

std::string TranscriptOf(uint64_t seed) {
  std::ostringstream transcript;
  PlayHistory(seed, &transcript);
  return transcript.str();
}

// Stops at the first history that fails.
bool PlayAll(int64_t count, int64_t first) {
  for (int64_t played = 1; played <= count; ++played) {
    const uint64_t seed = static_cast<uint64_t>(first) + played - 1;
    if (const std::string_view rule = PlayHistory(seed, nullptr); !rule.empty()) {
      std::cout << TranscriptOf(seed) << "\nBroken by seed " << seed << ": " << rule << '\n';
      return false;
    }
    if (played % kProgressInterval == 0) std::cerr << played << " passed\n";
  }
  std::cout << "All " << count << " histories passed, in " << std::clock() / CLOCKS_PER_SEC
            << " s of CPU time\n";
  return true;
}

// Prints each rule that is broken, with the number of histories that break it and their first
// seeds.
bool Survey(int64_t count, int64_t first) {
  constexpr size_t kSeedsShown = 20;
  std::map<std::string_view, std::vector<uint64_t>> seeds_by_rule;
  for (uint64_t seed = first; seed < static_cast<uint64_t>(first) + count; ++seed) {
    const std::string_view rule = PlayHistory(seed, nullptr);
    if (!rule.empty()) seeds_by_rule[rule].push_back(seed);
  }
  for (const auto& [rule, seeds] : seeds_by_rule) {
    std::cout << seeds.size() << " break \"" << rule << "\":";
    for (size_t i = 0; i < std::min(seeds.size(), kSeedsShown); ++i) std::cout << ' ' << seeds[i];
    std::cout << '\n';
  }
  if (seeds_by_rule.empty()) std::cout << "All " << count << " histories passed\n";
  return seeds_by_rule.empty();
}

bool Replay(uint64_t first, int64_t count) {
  bool passed = true;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    std::cout << "Seed " << seed << '\n';
    passed = PlayHistory(seed, &std::cout).empty() && passed;
  }
  return passed;
}

bool ReplaysExactly() {
  for (int64_t seed = 0; seed < 20; ++seed) {
    const std::string first = TranscriptOf(seed);
    if (first == TranscriptOf(seed)) continue;
    std::cout << "Seed " << seed << " does not replay exactly\n";
    return false;
  }
  return true;
}

// Returns whether all histories have passed, or nothing if the arguments are bad.
std::optional<bool> Run(std::vector<std::string_view> arguments) {
  if (arguments.empty())
    return ReplaysExactly() && GroupCostIsLinear(std::cout) && PlayAll(kQuickHistories, 0);
  const bool replay = arguments.front() == "--replay";
  const bool survey = arguments.front() == "--survey";
  if (replay || survey) arguments.erase(arguments.begin());

  std::vector<int64_t> numbers;
  for (const std::string_view argument : arguments) {
    numbers.push_back(rollout::ParseInteger(argument).value_or(-1));
    if (numbers.back() < 0) return std::nullopt;
  }
  if (numbers.empty() || numbers.size() > 2) return std::nullopt;
  if (replay) return Replay(numbers[0], numbers.size() == 2 ? numbers[1] : 1);
  return (survey ? Survey : PlayAll)(numbers[0], numbers.size() == 2 ? numbers[1] : 0);
}

}  // namespace
}  // namespace deployment_controller::simulation

int main(int argc, char** argv) {
  // The controller warns of every rival, which would bury the result.
  FLAGS_minloglevel = google::GLOG_ERROR;
  const std::optional<bool> passed =
      deployment_controller::simulation::Run({argv + 1, argv + argc});
  if (passed) return *passed ? 0 : 1;
  std::cerr << deployment_controller::simulation::kUsage;
  return 2;
}
