#include "test/support/cluster/usage.h"

#include <ctime>
#include <stdexcept>

#include "test/support/cluster/eventually.h"
#include "test/support/cluster/files.h"

namespace kube::test {
namespace {

double MibInStatus(const Process& process, const std::string& label) {
  const std::string status = ReadFile("/proc/" + std::to_string(process.pid()) + "/status");
  const size_t at = status.find(label);
  if (at == std::string::npos) throw std::runtime_error("a process ended:\n" + process.LogTail());
  return std::stod(status.substr(at + label.size())) / 1024;
}

}  // namespace

double CpuSeconds(const Process& process) {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(process.pid(), &clock) != 0 || clock_gettime(clock, &used) != 0) {
    throw std::runtime_error("a process ended:\n" + process.LogTail());
  }
  return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
}

double ResidentMib(const Process& process) { return MibInStatus(process, "VmRSS:"); }

double PeakResidentMib(const Process& process) { return MibInStatus(process, "VmHWM:"); }

void AwaitIdle(const Process& process) {
  Await("a process to fall idle", [&] {
    const double before = CpuSeconds(process);
    return Throughout(std::chrono::seconds(1), [&] { return CpuSeconds(process) - before < 0.05; });
  });
}

}  // namespace kube::test
