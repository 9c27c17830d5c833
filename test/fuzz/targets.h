#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kube::test {

struct FuzzTarget {
  std::string name;
  // Aborts if a check on the parser's result fails. Returns whether the parser accepted the input.
  bool (*run)(std::string_view input);
  std::vector<std::string> seeds;  // The parser accepts every seed.
};

// The operator's files have keys such as urlFile, whose files a parser opens. An escape or UTF-16
// could spell those keys too.
inline bool MayNameAFile(std::string_view input) {
  return input.find("File") != std::string_view::npos ||
         input.find_first_of(std::string_view("\\\0", 2)) != std::string_view::npos;
}

FuzzTarget ObjectTarget();
FuzzTarget FramingTarget();
FuzzTarget QuantityTarget();
FuzzTarget DurationTarget();
FuzzTarget KubeconfigTarget();
FuzzTarget PlanTarget();
FuzzTarget PlanRecordTarget();
FuzzTarget RouteTarget();
FuzzTarget RouteRecordTarget();
FuzzTarget LimitsTarget();
FuzzTarget ParametersTarget();
FuzzTarget CheckResultsTarget();
FuzzTarget ChecksFileTarget();
FuzzTarget AnswerTarget();
FuzzTarget NotificationsFileTarget();
FuzzTarget ChatTextTarget();
FuzzTarget ManifestsTarget();

inline std::vector<FuzzTarget> FuzzTargets() {
  return {ObjectTarget(),      FramingTarget(), QuantityTarget(),          DurationTarget(),
          KubeconfigTarget(),  PlanTarget(),    PlanRecordTarget(),        RouteTarget(),
          RouteRecordTarget(), LimitsTarget(),  ParametersTarget(),        CheckResultsTarget(),
          ChecksFileTarget(),  AnswerTarget(),  NotificationsFileTarget(), ChatTextTarget(),
          ManifestsTarget()};
}

}  // namespace kube::test
