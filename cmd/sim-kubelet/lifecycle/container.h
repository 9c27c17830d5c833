#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace deployment_controller::lifecycle {

using std::chrono::seconds;

// What goes wrong with a container, and the word that asks for it.
enum class Fault {
  kNone,
  kPull,       // "pull-error"
  kCreate,     // "create-error"
  kStart,      // "start-error"
  kCrash,      // "crash-loop" or "job-fails", each perhaps with "-CODE"
  kLateCrash,  // "late-crash"
  kLiveness,   // "liveness-error"
  kReadiness,  // "readiness-error"
  kRunsOn,     // "runs-on" or "job-hangs"
  // These strike the container's whole pod.
  kVolume,   // "volume-error"
  kSandbox,  // "sandbox-error"
  kRefused,  // "pod-refused"
  kEvicted,  // "pod-evicted"
};

enum class RestartPolicy { kAlways, kOnFailure, kNever };

// How a simulated container behaves. Words anywhere in the image's name or tag choose this. Without
// any of the words, a container starts and stops within a second.
struct Behaviour {
  Fault fault = Fault::kNone;
  int exit_code = 0;       // Of each run, if the fault ends runs.
  seconds start_time{0};   // "slow-start" for 30 s, or "slow-start-SECONDS"
  bool slow_stop = false;  // "slow-stop": takes its whole grace period.
  // Its first run is its last. Without a fault, that run succeeds.
  bool runs_once = false;

  bool operator==(const Behaviour&) const = default;
};

// Returns the number in "WORD-NUMBER", or `fallback` if the image has the word without a number.
// Returns nothing if the image does not have the word.
std::optional<int> NumberAfter(std::string_view image, std::string_view word, int fallback);

Behaviour ParseBehaviour(std::string_view image, RestartPolicy policy = RestartPolicy::kAlways);

enum class Stage {
  kCreating,
  kPullFailed,
  kPullBackOff,
  kCreateFailed,
  kStartFailed,
  kStarting,  // Runs, but is not ready.
  kReady,
  kCrashed,
  kCrashBackOff,
  kExited,  // It will not be restarted.
};

// All times count from the pod's start.
struct ContainerState {
  Stage stage = Stage::kCreating;
  std::optional<seconds> until;  // When the stage ends, if ever.
  seconds started{0};            // When the latest run began.
  int restarts = 0;
  seconds back_off{0};
  std::optional<seconds> last_failed_start;  // When the run in `lastState` began.
};

inline constexpr seconds kCreateTime{1};

// How long each run lasts, if the container's runs end.
seconds RunTime(const Behaviour& behaviour);

// The state depends only on the pod's age, so sim-kubelet keeps no state and can be restarted at
// any time.
// Failures alternate with back-offs that double from 10 s to 5 minutes, as under a real kubelet.
ContainerState StateAt(const Behaviour& behaviour, seconds age);

}  // namespace deployment_controller::lifecycle
