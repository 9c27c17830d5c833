#include "rollout/records/abort_reason.h"

namespace deployment_controller::rollout {

std::string_view ReasonOfAbort(const CanaryRecord& record) {
  if (record.cause == AbortCause::kCrashLoop) return {};
  if (record.finding.empty()) {
    if (record.cause == AbortCause::kMember) return "GroupAborted";
    return record.cause == AbortCause::kCommand ? "AbortRequested" : "";
  }
  if (record.cause == AbortCause::kCheck) return "CheckFailed";
  if (record.cause == AbortCause::kTest) return "TestFailed";
  return record.AwaitedTest().empty() ? "EvidenceLacking" : "TestTimedOut";
}

}  // namespace deployment_controller::rollout
