#include "kube/leaderelection/internal/lease.h"

#include <nlohmann/json.hpp>
#include <utility>

namespace kube::leaderelection::internal {
namespace {

using nlohmann::json;

// nlohmann copies and prints by recursion, so deeper nesting could overflow the stack.
constexpr int kDeepestNesting = 64;

std::string DumpWithRecord(json lease, const Record& record) {
  json& spec = lease["spec"];
  spec["holderIdentity"] = record.holder;
  spec["leaseDurationSeconds"] = record.duration_seconds;
  if (!record.acquire_time.empty()) spec["acquireTime"] = record.acquire_time;
  spec["renewTime"] = record.renew_time;
  spec["leaseTransitions"] = record.transitions;
  return lease.dump(-1, ' ', false, json::error_handler_t::replace);
}

}  // namespace

Result<Lease> DecodeLease(std::string text) {
  try {
    bool too_deep = false;
    const json lease = json::parse(text, [&](int depth, json::parse_event_t, const json&) {
      too_deep = too_deep || depth > kDeepestNesting;
      return true;
    });
    if (too_deep) return Error{ErrorCode::kMalformed, "the Lease is nested too deeply"};

    // An update without a version would overwrite another leader's claim.
    if (lease.at("metadata").value("resourceVersion", "").empty()) {
      return Error{ErrorCode::kMalformed, "the Lease has no resourceVersion"};
    }
    const json spec = lease.value("spec", json::object());
    const auto field = [&spec](const char* name, auto absent) {
      return spec.value(name, json()).is_null() ? absent : spec.value(name, absent);
    };
    return Lease{{.holder = field("holderIdentity", std::string()),
                  .duration_seconds = field("leaseDurationSeconds", 0),
                  .acquire_time = field("acquireTime", std::string()),
                  .renew_time = field("renewTime", std::string()),
                  .transitions = field("leaseTransitions", 0)},
                 std::move(text)};
  } catch (const json::exception&) {
    return Error{ErrorCode::kMalformed, "the server's answer is not a Lease"};
  }
}

std::string EncodeNewLease(const std::string& name, const Record& record) {
  return DumpWithRecord(
      {{"apiVersion", "coordination.k8s.io/v1"}, {"kind", "Lease"}, {"metadata", {{"name", name}}}},
      record);
}

std::string EncodeUpdatedLease(const Lease& lease, const Record& record) {
  return DumpWithRecord(json::parse(lease.json), record);
}

}  // namespace kube::leaderelection::internal
