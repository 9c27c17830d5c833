#include "container.h"

#include <algorithm>
#include <charconv>

namespace deployment_controller::lifecycle {
namespace {

constexpr seconds kWorkTime{3};
constexpr seconds kFailureShown{2};
constexpr seconds kFirstBackOff{10};
constexpr seconds kLongestBackOff{300};

// The first whose word is in the image applies.
constexpr struct {
  std::string_view word;
  Fault fault;
  int exit_code = 0;
} kFaultWords[] = {
    {"pod-refused", Fault::kRefused},       {"volume-error", Fault::kVolume},
    {"sandbox-error", Fault::kSandbox},     {"pull-error", Fault::kPull},
    {"create-error", Fault::kCreate},       {"start-error", Fault::kStart, 128},
    {"crash-loop", Fault::kCrash, 1},       {"job-fails", Fault::kCrash, 1},
    {"late-crash", Fault::kLateCrash, 1},   {"liveness-error", Fault::kLiveness, 143},
    {"readiness-error", Fault::kReadiness}, {"runs-on", Fault::kRunsOn},
    {"job-hangs", Fault::kRunsOn},          {"pod-evicted", Fault::kEvicted},
};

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

ContainerState Crash(const Behaviour& behaviour, seconds age) {
  const Fault fault = behaviour.fault;
  const Attempt attempt = AttemptAt(age, RunTime(behaviour) + kFailureShown);
  const seconds exit = attempt.start + RunTime(behaviour);
  ContainerState state{.stage = fault == Fault::kCrash ? Stage::kStarting : Stage::kReady,
                       .until = exit,
                       .started = attempt.start,
                       .restarts = attempt.number,
                       .back_off = attempt.back_off,
                       .last_failed_start = attempt.previous_start};
  if (age >= exit + kFailureShown) {
    state.stage = Stage::kCrashBackOff;
    state.until = exit + kFailureShown + attempt.back_off;
    state.last_failed_start = attempt.start;
  } else if (fault == Fault::kStart) {
    state.stage = Stage::kStartFailed;
    state.until = exit + kFailureShown;
    state.last_failed_start = attempt.start;
  } else if (age >= exit) {
    state.stage = Stage::kCrashed;
    state.until = exit + kFailureShown;
  }
  return state;
}

bool EndsByItself(Fault fault) {
  return fault == Fault::kNone || fault == Fault::kStart || fault == Fault::kCrash ||
         fault == Fault::kLateCrash || fault == Fault::kLiveness;
}

}  // namespace

std::optional<int> NumberAfter(std::string_view image, std::string_view word, int fallback) {
  const size_t at = image.find(word);
  if (at == std::string_view::npos) return std::nullopt;

  const std::string_view rest = image.substr(at + word.size());
  int number = fallback;
  if (rest.starts_with('-')) std::from_chars(rest.data() + 1, rest.data() + rest.size(), number);
  return number < 0 ? fallback : number;
}

Behaviour ParseBehaviour(std::string_view image, RestartPolicy policy) {
  Behaviour behaviour{.start_time = seconds(NumberAfter(image, "slow-start", 30).value_or(0)),
                      .slow_stop = image.find("slow-stop") != std::string_view::npos};
  for (const auto& [word, fault, exit_code] : kFaultWords) {
    const std::optional<int> number = NumberAfter(image, word, exit_code);
    if (!number) continue;
    behaviour.fault = fault;
    behaviour.exit_code = fault == Fault::kCrash ? *number : exit_code;
    break;
  }
  behaviour.runs_once = EndsByItself(behaviour.fault) &&
                        (policy == RestartPolicy::kNever ||
                         (policy == RestartPolicy::kOnFailure && behaviour.exit_code == 0));
  return behaviour;
}

seconds RunTime(const Behaviour& behaviour) {
  if (behaviour.fault == Fault::kNone) return behaviour.start_time + kWorkTime;
  if (behaviour.fault == Fault::kStart) return seconds(0);
  return seconds(behaviour.fault == Fault::kCrash ? 2 : 4);
}

ContainerState StateAt(const Behaviour& behaviour, seconds age) {
  if (age < kCreateTime) return {.stage = Stage::kCreating, .until = kCreateTime};
  const std::optional<seconds> end =
      behaviour.runs_once ? std::optional(kCreateTime + RunTime(behaviour)) : std::nullopt;
  if (end && age >= *end) return {.stage = Stage::kExited, .started = kCreateTime};
  switch (behaviour.fault) {
    case Fault::kVolume:
    case Fault::kSandbox:
    case Fault::kRefused:
      return {.stage = Stage::kCreating};
    case Fault::kPull:
      return FailToPull(age);
    case Fault::kCreate:
      return {.stage = Stage::kCreateFailed};
    case Fault::kStart:
    case Fault::kCrash:
    case Fault::kLateCrash:
    case Fault::kLiveness:
      return Crash(behaviour, age);
    case Fault::kReadiness:
    case Fault::kRunsOn:
      return {.stage = Stage::kStarting, .started = kCreateTime};
    case Fault::kNone:
    case Fault::kEvicted:
      break;
  }
  const seconds ready = kCreateTime + behaviour.start_time;
  if (age < ready) return {.stage = Stage::kStarting, .until = ready, .started = kCreateTime};
  return {.stage = Stage::kReady, .until = end, .started = kCreateTime};
}

}  // namespace deployment_controller::lifecycle
