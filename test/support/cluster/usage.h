#pragma once

#include "test/support/cluster/process.h"

// What a running process has used.
namespace kube::test {

// User and system time of all its threads, to the nanosecond.
double CpuSeconds(const Process& process);

double ResidentMib(const Process& process);
double PeakResidentMib(const Process& process);

// Returns after a second in which it took less than a twentieth of a core.
void AwaitIdle(const Process& process);

}  // namespace kube::test
