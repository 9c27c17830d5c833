#include "kube/metrics/process_metrics.h"

#include <sys/resource.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>

namespace kube::metrics {
namespace {

// Fields of /proc/self/stat, numbered as in proc(5).
enum class StatField { kThreads = 20, kStartTicks = 22, kVirtualBytes = 23, kResidentPages = 24 };

std::optional<double> ReadStat(StatField field, double scale = 1) {
  std::string line;
  std::getline(std::ifstream("/proc/self/stat"), line);
  // The second field is the program's name in brackets, and may hold anything.
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::string skipped;
  for (int number = 3; number < static_cast<int>(field); ++number) fields >> skipped;
  double value = 0;
  if (!(fields >> value)) return std::nullopt;
  return value * scale;
}

double ClockSeconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return Seconds(std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec));
}

std::optional<double> StartTime() {
  const std::optional<double> since_boot =
      ReadStat(StatField::kStartTicks, 1.0 / static_cast<double>(sysconf(_SC_CLK_TCK)));
  if (!since_boot) return std::nullopt;
  return ClockSeconds(CLOCK_REALTIME) - ClockSeconds(CLOCK_BOOTTIME) + *since_boot;
}

std::optional<double> OpenDescriptors() {
  std::error_code error;
  double count = 0;
  for (std::filesystem::directory_iterator entry("/proc/self/fd", error);
       entry != std::filesystem::directory_iterator(); entry.increment(error)) {
    ++count;
  }
  if (error) return std::nullopt;
  return count - 1;  // The listing took one.
}

std::optional<double> MaxDescriptors() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return std::nullopt;
  return static_cast<double>(limit.rlim_cur);
}

// A value that cannot be read is left out, because a zero would look like a measurement.
Collector OneSeries(std::function<std::optional<double>()> read) {
  return [read = std::move(read)]() -> std::vector<Sample> {
    if (const std::optional<double> value = read()) return {{.value = *value}};
    return {};
  };
}

}  // namespace

std::vector<Registration> CollectProcessMetrics(Registry& registry) {
  return {
      registry.CollectCounter("process_cpu_seconds_total", "CPU time used, user and system.",
                              OneSeries([] { return ClockSeconds(CLOCK_PROCESS_CPUTIME_ID); })),
      registry.CollectGauge("process_resident_memory_bytes", "Memory in RAM.", OneSeries([] {
                              return ReadStat(StatField::kResidentPages, getpagesize());
                            })),
      registry.CollectGauge("process_virtual_memory_bytes", "Address space in use.",
                            OneSeries([] { return ReadStat(StatField::kVirtualBytes); })),
      registry.CollectGauge("process_threads", "Threads that exist.",
                            OneSeries([] { return ReadStat(StatField::kThreads); })),
      registry.CollectGauge("process_open_fds", "File descriptors that are open.",
                            OneSeries(OpenDescriptors)),
      registry.CollectGauge("process_max_fds", "The limit on open file descriptors.",
                            OneSeries(MaxDescriptors)),
      // This is read only once, because alerts take any change of the value for a restart.
      registry.CollectGauge("process_start_time_seconds", "When the process began, in Unix time.",
                            OneSeries([start = StartTime()] { return start; })),
  };
}

}  // namespace kube::metrics
