#include "dashboard/order.h"

#include "commands/give_command.h"
#include "dashboard/json_text.h"
#include "kube/api/object_names.h"

namespace deployment_controller::dashboard {
namespace {

using Verb = rollout::CanaryCommand::Verb;

std::string PlaceText(const Order::Seen& seen) {
  return "step " + std::to_string(seen.place.step) + " of " + std::to_string(seen.steps) +
         " of revision " + std::to_string(seen.place.revision) + " (" + seen.replica_set +
         (seen.place.attempt > 1 ? ", attempt " + std::to_string(seen.place.attempt) : "") + ')';
}

}  // namespace

kube::Result<Order> Order::Parse(const std::string& text) {
  const std::map<std::string, Verb> verbs = {{"promote", Verb::kPromote},
                                             {"promote --full", Verb::kPromoteFully},
                                             {"abort", Verb::kAbort},
                                             {"retry", Verb::kRetry}};
  Order order;
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
    const auto verb = verbs.find(json.at("command").get<std::string>());
    if (verb == verbs.end()) return kube::Error{.message = "there is no such command"};
    order.verb = verb->second;
    order.name = json.at("name").get<std::string>();
    order.revision = json.at("revision").get<int64_t>();
    for (const nlohmann::json& each : json.at("seen")) {
      order.seen[each.at("name").get<std::string>()] = {
          each.at("replicaSet").get<std::string>(),
          {each.at("revision").get<int64_t>(), each.at("attempt").get<int32_t>(),
           each.at("step").get<int32_t>()},
          each.at("steps").get<int32_t>()};
    }
  } catch (const nlohmann::json::exception& error) {
    return kube::Error{.message = std::string("the command cannot be read: ") + error.what()};
  }
  if (!kube::api::IsDnsSubdomain(order.name))
    return kube::Error{.message = "a command must name its Deployment"};
  return order;
}

kube::Result<void> Order::Covers(const std::vector<commands::Target>& targets) const {
  if (verb == Verb::kAbort) return {};
  for (const commands::Target& each : targets) {
    const Seen now{each.canary.id.name, each.record.place, each.record.steps};
    const auto shown = seen.find(each.name);
    if (shown != seen.end() && shown->second == now) continue;
    return kube::Error{.message =
                           each.name + " is at " + PlaceText(now) + ", but " +
                           (shown != seen.end() ? "you were shown " + PlaceText(shown->second)
                                                : "the question did not name it") +
                           ". Nothing was changed"};
  }
  return {};
}

Response CarryOut(const commands::Connection& connection, const Order& order,
                  const std::stop_token& stop) {
  const auto targets =
      FindTargets(connection, {.name = order.name, .revision = order.revision}, order.verb);
  if (!targets) return Refusal(409, targets.error().message);
  if (const kube::Result<void> covered = order.Covers(*targets); !covered)
    return Refusal(409, covered.error().message);
  const auto receipt = Deliver(connection, *targets, order.verb, order.name, stop);
  if (!receipt) return Refusal(409, receipt.error().message);
  return {.body = JsonText({{"effects", receipt->effects}, {"warnings", receipt->warnings}})};
}

}  // namespace deployment_controller::dashboard
