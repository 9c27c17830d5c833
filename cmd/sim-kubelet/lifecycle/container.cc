#include "container.h"

#include <algorithm>
#include <charconv>

namespace deployment_controller::lifecycle {
namespace {

constexpr seconds kCreateTime{1};
constexpr seconds kFailureShown{2};
constexpr seconds kFirstBackOff{10};
constexpr seconds kLongestBackOff{300};

// Returns the number in "WORD-NUMBER", or `fallback` if the image has the word without a number.
// Returns nothing if the image does not have the word.
std::optional<int> NumberAfter(std::string_view image, std::string_view word, int fallback) {
  const size_t at = image.find(word);
  if (at == std::string_view::npos) return std::nullopt;

  const std::string_view rest = image.substr(at + word.size());
  int number = fallback;
  if (rest.starts_with('-')) std::from_chars(rest.data() + 1, rest.data() + rest.size(), number);
  return number < 0 ? fallback : number;
}

struct Attempt {
  int number = 0;
  seconds start = kCreateTime;
  seconds back_off = kFirstBackOff;  // The wait after this attempt fails.
  std::optional<seconds> previous_start;
};

// Returns the latest attempt that has begun by `age`. Each attempt fails after `length`.
Attempt AttemptAt(seconds age, seconds length) {
  Attempt attempt;
  while (attempt.start + length + attempt.back_off <= age) {
    attempt = {.number = attempt.number + 1,
               .start = attempt.start + length + attempt.back_off,
               .back_off = std::min(attempt.back_off * 2, kLongestBackOff),
               .previous_start = attempt.start};
  }
  return attempt;
}

ContainerState FailToPull(seconds age) {
  const Attempt attempt = AttemptAt(age, kFailureShown);
  const seconds shown_until = attempt.start + kFailureShown;
  if (age < shown_until) return {.stage = Stage::kPullFailed, .until = shown_until};
  return {.stage = Stage::kPullBackOff, .until = shown_until + attempt.back_off};
}

ContainerState Crash(seconds age) {
  const Attempt attempt = AttemptAt(age, kRunBeforeCrash + kFailureShown);
  const seconds exit = attempt.start + kRunBeforeCrash;
  ContainerState state{.stage = Stage::kStarting,
                       .until = exit,
                       .started = attempt.start,
                       .restarts = attempt.number,
                       .back_off = attempt.back_off,
                       .last_failed_start = attempt.previous_start};
  if (age >= exit + kFailureShown) {
    state.stage = Stage::kCrashBackOff;
    state.until = exit + kFailureShown + attempt.back_off;
    state.last_failed_start = attempt.start;
  } else if (age >= exit) {
    state.stage = Stage::kCrashed;
    state.until = exit + kFailureShown;
  }
  return state;
}

}  // namespace

Behaviour ParseBehaviour(std::string_view image) {
  return {.pull_error = image.find("pull-error") != std::string_view::npos,
          .exit_code = NumberAfter(image, "crash-loop", 1),
          .start_time = seconds(NumberAfter(image, "slow-start", 30).value_or(0)),
          .slow_stop = image.find("slow-stop") != std::string_view::npos};
}

ContainerState StateAt(const Behaviour& behaviour, seconds age) {
  if (age < kCreateTime) return {.stage = Stage::kCreating, .until = kCreateTime};
  if (behaviour.pull_error) return FailToPull(age);
  if (behaviour.exit_code) return Crash(age);

  const seconds ready = kCreateTime + behaviour.start_time;
  if (age < ready) return {.stage = Stage::kStarting, .until = ready, .started = kCreateTime};
  return {.stage = Stage::kReady, .started = kCreateTime};
}

}  // namespace deployment_controller::lifecycle
