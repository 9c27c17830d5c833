#include "rollout/model/plan.h"

#include <tuple>

namespace deployment_controller::rollout {
namespace {

struct Describer {
  std::string operator()(const ReadDeployment& /*read*/) const { return "read the Deployment"; }
  std::string operator()(const ReadReplicaSet& read) const {
    return "read ReplicaSet " + read.name;
  }
  std::string operator()(const CompareTemplates& read) const {
    return "compare the template with that of ReplicaSet " + read.name;
  }
  std::string operator()(const ListPods& /*read*/) const { return "list the pods"; }
  std::string operator()(const Adopt& write) const { return "adopt ReplicaSet " + write.name; }
  std::string operator()(const Release& write) const { return "release ReplicaSet " + write.name; }
  std::string operator()(const Create& write) const {
    return "create ReplicaSet " + write.replica_set.name + " at size " +
           std::to_string(write.replica_set.size);
  }
  std::string operator()(const Resize& write) const {
    if (write.from == write.to) return "annotate ReplicaSet " + write.name;
    return "scale ReplicaSet " + write.name + " from " + std::to_string(write.from) + " to " +
           std::to_string(write.to);
  }
  std::string operator()(const Refresh& write) const { return "update ReplicaSet " + write.name; }
  std::string operator()(const RecordTemplates& write) const {
    return "record the template of ReplicaSet " + write.name;
  }
  std::string operator()(const Annotate& write) const { return write.description; }
  std::string operator()(const ReturnFields& /*write*/) const {
    return "return the rolled back fields to their manager";
  }
  std::string operator()(const MarkDeployment& write) const {
    return write.mark.empty() ? "lift the Deployment's mark" : "mark the Deployment as held";
  }
  std::string operator()(const ReadTraffic& /*read*/) const {
    return "look at the routes and Services";
  }
  std::string operator()(const Steer& write) const { return write.description; }
  std::string operator()(const CopyConfigMap& write) const {
    return "copy ConfigMap " + write.original + " to " + write.name;
  }
  std::string operator()(const OwnCopy& write) const {
    return "set the owners of ConfigMap " + write.name;
  }
  std::string operator()(const DeleteCopy& write) const { return "delete ConfigMap " + write.name; }
  std::string operator()(const StartTest& write) const { return "create Job " + write.job.name; }
  std::string operator()(const StopTest& write) const { return "delete Job " + write.name; }
  std::string operator()(const Delete& write) const { return "delete ReplicaSet " + write.name; }
  std::string operator()(const RollBack& write) const {
    return write.name.empty() ? "drop the rollback request"
                              : "roll back to ReplicaSet " + write.name;
  }
};

// The ReplicaSet that an action is about, with its size before and after.
struct SubjectOf {
  using Subject = std::tuple<std::string_view, int32_t, int32_t>;

  Subject operator()(const ReadDeployment& /*read*/) const { return {}; }
  Subject operator()(const ListPods& /*read*/) const { return {}; }
  Subject operator()(const ReturnFields& /*write*/) const { return {}; }
  Subject operator()(const MarkDeployment& /*write*/) const { return {}; }
  Subject operator()(const ReadTraffic& /*read*/) const { return {}; }
  Subject operator()(const Steer& write) const { return {write.description, 0, 0}; }
  Subject operator()(const StartTest& write) const { return {write.job.name, 0, 0}; }
  Subject operator()(const Resize& write) const { return {write.name, write.from, write.to}; }
  Subject operator()(const Create& write) const {
    return {write.replica_set.name, 0, write.replica_set.size};
  }
  Subject operator()(const auto& action) const { return {action.name, 0, 0}; }
};

}  // namespace

bool IsWrite(const Action& action) {
  return !std::holds_alternative<ReadDeployment>(action) &&
         !std::holds_alternative<ReadReplicaSet>(action) &&
         !std::holds_alternative<CompareTemplates>(action) &&
         !std::holds_alternative<ListPods>(action) && !std::holds_alternative<ReadTraffic>(action);
}

bool IsSameRequest(const Action& a, const Action& b) {
  return a.index() == b.index() && std::visit(SubjectOf(), a) == std::visit(SubjectOf(), b);
}

std::string Describe(const Action& action) { return std::visit(Describer(), action); }

}  // namespace deployment_controller::rollout
