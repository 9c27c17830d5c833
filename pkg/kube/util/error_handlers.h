#pragma once

#include <functional>
#include <vector>

#include "kube/util/clock.h"
#include "kube/util/result.h"

namespace kube {

// As a default argument, this records the file and line of the caller.
struct CallSite {
  explicit CallSite(const char* in_file = __builtin_FILE(), int at_line = __builtin_LINE())
      : file(in_file), line(at_line) {}
  const char* file;
  int line;
};

using ErrorHandler = std::function<void(const Error&, CallSite)>;

// Reports an error that has no caller to return to, through each handler in turn. Thread-safe.
// The chain starts as {LogErrors(), ThrottleErrors(1ms)}.
void HandleError(const Error& error, CallSite site = CallSite());

// Replaces the chain, and returns the previous one.
std::vector<ErrorHandler> SetErrorHandlers(std::vector<ErrorHandler> handlers);

// Logs under the caller's file and line. A message that repeats is logged once, and then with its
// count: after five seconds, and from then on once a minute.
ErrorHandler LogErrors(const Clock& clock = SystemClock());

// Delays its callers so that at most one error passes per `spacing`. This slows down a loop that
// fails again and again.
ErrorHandler ThrottleErrors(Duration spacing);

}  // namespace kube
