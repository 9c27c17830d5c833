#include "traffic/position.h"

#include <algorithm>
#include <limits>

#include "kube/util/text.h"
#include "traffic/copies.h"
#include "traffic/selector_router.h"
#include "traffic/weight_router.h"

namespace deployment_controller::traffic {

using rollout::kAllRequests;
using rollout::Split;

Position::Position(Network network, Subject subject, Settings settings, const kube::Clock& clock,
                   Recollection& recollection, bool is_onlooker)
    : network_(std::move(network)),
      subject_(std::move(subject)),
      settings_(std::move(settings)),
      remembered_(recollection.records),
      layout_(network_, subject_, remembered_),
      now_(clock.Wall()) {
  TrackDrains(
      layout_,
      {clock.Steady(), settings_.drain_time, is_onlooker ? std::optional(now_) : std::nullopt},
      recollection.drains);
  RememberRecords(recollection.drains, recollection.records);
  recollection_ = recollection;
  ReadDrains();
  ReadSides();
  JudgeSuitability(layout_, recollection_.inquiries, traffic_);
  if (!is_onlooker) return;
  // Only the daemon can tell what its own role allows.
  traffic_.problem.clear();
  traffic_.unfaithful = false;
  traffic_.bypasses = BypassesOf(layout_);
  if (!network_.forbidden.contains(kServices.plural) &&
      !network_.forbidden.contains(kEndpointSlices.plural))
    return;
  sees_only_routes_ = true;
  traffic_.unselected.clear();
  traffic_.warnings.clear();
  for (auto& [version, side] : traffic_.sides) {
    side.endpoints = std::numeric_limits<int32_t>::max();
    side.services.clear();
    for (const auto& [service, users] : layout_.services)
      side.services.push_back(CopyName(service, layout_.VersionOf(version)));
  }
}

void Position::RememberRecords(const Drains& drains, Records& records) const {
  records.clear();
  for (const RouteInPlay& each : layout_.routes) {
    const bool is_over = each.stored == nullptr && !each.has_twins && layout_.twins.empty();
    if (each.record == nullptr || is_over) continue;
    const std::string name = each.route->Name().ToString();
    Record& record = records[name] = *each.record;
    // The write that brings a twin back says that it is cold, but we may never see that record.
    for (const std::string& service : record.services) {
      for (const Version* version : {&record.keeper, &record.other}) {
        std::string twin = CopyName(service, *version);
        if (!drains.passages.at(name).flow.twins.contains(twin))
          record.cold.insert(std::move(twin));
      }
    }
  }
}

void Position::ReadDrains() {
  const bool by_selector = layout_.IsSelectorRouter();
  int32_t by_pods = -1;
  for (const auto& [name, passage] : recollection_.drains.passages) {
    const bool is_route = !passage.uid.empty();
    for (const auto& [version, share] : passage.flow.shares) {
      rollout::TrafficSide& side = traffic_.sides[version];
      side.most = std::max(side.most, share);
      if (is_route || by_selector) side.share = std::max(side.share, share);
    }
    for (const auto& [version, share] : passage.earlier)
      traffic_.sides[version].most = std::max(traffic_.sides[version].most, share);
    for (const std::string& version : passage.flow.tested)
      traffic_.sides[version].most = std::max(traffic_.sides[version].most, kTestersShare);
    if (is_route && passage.flow != Flow()) by_pods = std::max(by_pods, passage.flow.by_pods);
    if (!passage.flow.shares.empty() && (is_route || by_selector)) traffic_.routes.push_back(name);
    traffic_.accepted = traffic_.accepted && (passage.answered || passage.drained);
    traffic_.drained = traffic_.drained && passage.drained;
    traffic_.settled = traffic_.settled && passage.settled;
    if (!passage.objection.empty() && (!passage.settled || !passage.flow.twins.empty()))
      traffic_.objection = passage.objection;
  }
  const auto is_pinned = [](const auto& each) { return !each.second.pinned.empty(); };
  const bool all_pinned =
      !layout_.services.empty() && std::ranges::all_of(layout_.services, is_pinned);
  if (by_selector && all_pinned) by_pods = std::max(by_pods, 0);
  traffic_.by_pods = by_pods < 0 || (by_selector && !all_pinned) ? kAllRequests : by_pods;

  traffic_.look_again_in = recollection_.drains.next_ends_in;
  if (const std::optional<std::chrono::seconds>& poll = network_.read_again_in) {
    traffic_.look_again_in =
        std::min<kube::Duration>(*poll, traffic_.look_again_in.value_or(*poll));
  }
}

void Position::ReadSides() {
  for (const auto& [name, twin] : layout_.twins) {
    rollout::TrafficSide& side = traffic_.sides[twin.version.replica_set];
    const int64_t ready = layout_.ReadyEndpoints(name);
    side.endpoints = side.services.empty() ? ready : std::min(side.endpoints, ready);
    side.services.push_back(name);
  }
  traffic_.engaged = !traffic_.sides.empty() || !traffic_.drained || !layout_.policy_copies.empty();
  const auto note = [&](const Records& records) {
    const auto ours = records.find(subject_.name);
    if (ours == records.end()) return;
    traffic_.engaged = true;
    traffic_.changed = std::max<kube::WallTime>(traffic_.changed, ours->second.written);
  };
  for (const RouteInPlay& each : layout_.routes) {
    note(each.route->records);
    if (!each.testers.empty())
      traffic_.testers = kube::Printable(each.testers.front().header.ToString());
  }
  for (const auto& [name, each] : layout_.services) {
    if (each.object) note(each.object->records);
    if (!each.pinned.empty()) traffic_.pinned = each.pinned;
  }
}

const Agenda& Position::AgendaFor(const Split& split) const {
  if (agenda_ && agenda_->first == split) return agenda_->second;
  Agenda& agenda = agenda_.emplace(split, Agenda()).second;
  const Record blank{.written = std::chrono::floor<std::chrono::milliseconds>(now_),
                     .drain_time = std::chrono::ceil<std::chrono::seconds>(settings_.drain_time)};
  // A pin is lifted only after the routes have their shares.
  PlanWeights(layout_, recollection_.drains, split, blank, agenda);
  PlanPins(layout_, split, blank, agenda);
  const bool knows_policies = layout_.is_lenient || UnreadPolicyKind(network_) == nullptr;
  if (!traffic_.unfaithful && knows_policies && layout_.services.size() <= kMostServices) {
    // A policy comes before its Service, so that no Service is ever without it.
    if (recollection_.inquiries.refused_copy.empty()) PlanPolicies(layout_, split, agenda);
    PlanTwins(layout_, split, settings_.copied_metadata, agenda);
  }
  PlanRemovals(layout_, recollection_.drains, split, agenda);
  PlanLeavingRoutes(layout_, recollection_.drains, split, agenda);
  // One route whose writes fail must not keep requests on the canary in the others.
  std::ranges::stable_sort(agenda.shifts, {}, [&](const Write& each) { return FailuresOf(each); });
  return agenda;
}

int Position::FailuresOf(const Write& write) const {
  const auto found = recollection_.failed_writes.find(write.description);
  return found != recollection_.failed_writes.end() ? found->second : 0;
}

bool Position::Has(const Split& split) const {
  if (sees_only_routes_) return true;
  const Agenda& agenda = AgendaFor(split);
  return agenda.shifts.empty() && agenda.copies.empty() && !agenda.falls_short;
}

const Write* Position::WriteToward(const Split& split) const {
  const Agenda& agenda = AgendaFor(split);
  for (const std::vector<Write>* writes : {&agenda.shifts, &agenda.copies, &agenda.chores}) {
    if (!writes->empty()) return &writes->front();
  }
  return nullptr;
}

std::optional<rollout::RouterStep> Position::StepToward(const Split& split) const {
  const Write* write = WriteToward(split);
  if (write == nullptr) return std::nullopt;
  // One failure may be a lost connection, and must not put off the end of the harm.
  const bool keeps_failing = FailuresOf(*write) > 1;
  return rollout::RouterStep{write->description,
                             !AgendaFor(split).shifts.empty() && !keeps_failing};
}

std::shared_ptr<const Position> Glance(Network network, Subject subject, const kube::Clock& clock) {
  const auto is_hidden = [&](const rollout::RouteName& each) {
    return network.forbidden.contains(ResourceOf(each.kind).plural);
  };
  if (std::ranges::any_of(subject.named, is_hidden)) return nullptr;
  Recollection none;
  return std::make_shared<const Position>(std::move(network), std::move(subject), Settings(), clock,
                                          none, /*is_onlooker=*/true);
}

}  // namespace deployment_controller::traffic
