#include "traffic/copies.h"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <utility>

#include "apps/meta.h"
#include "traffic/policy_json.h"
#include "traffic/service_json.h"

namespace deployment_controller::traffic {
namespace {

// A key that begins with one of these steers traffic. Other keys must not be copied unasked: a
// ServiceMonitor would scrape the pods twice, and GitOps tools would claim the copy.
constexpr std::array<std::string_view, 6> kSteeringKeys = {
    "istio.io/use-waypoint",          "istio.io/ingress-use-waypoint",
    "networking.istio.io/exportTo",   "traefik.io/service.nativelb",
    "config.linkerd.io/opaque-ports", "balancer.linkerd.io/failure-accrual"};

apps::StringMap CopiedPart(const apps::StringMap& all, const std::vector<std::string>& more_keys) {
  std::vector<apps::StringMap::Entry> entries = all.Entries();
  std::erase_if(entries, [&](const apps::StringMap::Entry& entry) {
    const auto begins_it = [&](std::string_view key) { return entry.first.starts_with(key); };
    return entry.first.starts_with(apps::kOwnPrefix) ||
           (std::ranges::none_of(kSteeringKeys, begins_it) &&
            std::ranges::count(more_keys, entry.first) == 0);
  });
  return apps::StringMap(std::move(entries));
}

std::vector<std::string> KeysMissingFrom(const apps::StringMap& wanted,
                                         const apps::StringMap& present) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : present.Entries()) {
    if (!wanted.Find(key)) keys.emplace_back(key);
  }
  return keys;
}

std::vector<const apps::ReplicaSet*> SidesOf(const Layout& layout, const rollout::Split& split) {
  std::vector<const apps::ReplicaSet*> sides = {layout.subject.Find(split.keeper),
                                                layout.subject.Find(split.other)};
  std::erase_if(sides, [&](const apps::ReplicaSet* each) {
    return each == nullptr || each->deleting || layout.VersionOf(each->id.name).hash.empty();
  });
  return sides;
}

bool NeedsNewCopies(const rollout::Split& split) {
  return split.needs_services || split.keeper_share + split.other_share > 0;
}

bool IsSideOf(const rollout::Split& split, const CopyMark& copy) {
  return copy.version.replica_set == split.keeper || copy.version.replica_set == split.other;
}

std::string Named(const Policy& policy) {
  return std::string(policy.kind->kind) + ' ' + policy.id.name;
}

}  // namespace

void PlanTwins(const Layout& layout, const rollout::Split& split,
               const std::vector<std::string>& metadata, Agenda& agenda) {
  for (const apps::ReplicaSet* side : SidesOf(layout, split)) {
    const Version version = layout.VersionOf(side->id.name);
    for (const auto& [name, users] : layout.services) {
      if (!users.object) continue;
      const apps::StringMap targets =
          TargetsToChange(*users.object, users.ports, users.FitOf(side->id.name));
      TwinWrite write{{.id = {layout.subject.ns, CopyName(name, version)},
                       .owner = side->id.name,
                       .selector = layout.subject.selector,
                       .labels = CopiedPart(users.object->labels, metadata),
                       .annotations = CopiedPart(users.object->annotations, metadata),
                       .settings = SettingsWith(*users.object, targets),
                       .is_headless = users.object->is_headless,
                       .mark = CopyMark{layout.subject.name, version, name}},
                      side->id.uid,
                      layout.TwinOf(name, side->id.name)};
      Service& wanted = write.wanted;
      wanted.selector.Set(apps::kHashLabel, version.hash);
      std::string description = "create Service " + wanted.id.name;
      if (const Service* twin = write.existing.get()) {
        const apps::StringMap labels = CopiedPart(twin->labels, metadata);
        const apps::StringMap annotations = CopiedPart(twin->annotations, metadata);
        if (twin->selector == wanted.selector && twin->settings == wanted.settings &&
            twin->mark == wanted.mark && twin->labels.Find(kInUseLabel) &&
            labels == wanted.labels && annotations == wanted.annotations) {
          continue;
        }
        write.stale_labels = KeysMissingFrom(wanted.labels, labels);
        write.stale_annotations = KeysMissingFrom(wanted.annotations, annotations);
        description = "make Service " + wanted.id.name + " like " + name;
      } else if (!NeedsNewCopies(split) || layout.network.services.contains(wanted.id.name)) {
        continue;
      }
      agenda.copies.push_back({std::move(write), std::move(description)});
    }
  }
}

std::vector<const Policy*> PoliciesToCopy(const Layout& layout) {
  std::vector<const Policy*> policies;
  const auto is_in_play = [&](const std::string& service) {
    return layout.services.contains(service);
  };
  for (const Ptr<Policy>& each : layout.network.policies) {
    if (std::ranges::any_of(each->services, is_in_play)) policies.push_back(each.get());
  }
  return policies;
}

const PolicyKind* UnreadPolicyKind(const Network& network) {
  const auto* kind = std::ranges::find_if(
      kPolicyKinds, [&](const PolicyKind& each) { return network.unlisted.contains(each.plural); });
  return kind != kPolicyKinds.end() ? kind : nullptr;
}

void PlanPolicies(const Layout& layout, const rollout::Split& split, Agenda& agenda) {
  for (const apps::ReplicaSet* side : SidesOf(layout, split)) {
    const Version version = layout.VersionOf(side->id.name);
    std::map<std::string, std::string> twins;
    for (const auto& [service, users] : layout.services)
      twins[service] = CopyName(service, version);
    const bool has_twin = std::ranges::any_of(
        twins, [&](const auto& each) { return layout.twins.contains(each.second); });

    for (const Policy* original : PoliciesToCopy(layout)) {
      PolicyWrite write{{.id = {layout.subject.ns, CopyName(original->id.name, version)},
                         .kind = original->kind,
                         .spec = RetargetedSpec(*original, twins),
                         .mark = CopyMark{layout.subject.name, version, original->id.name}},
                        side->id.uid};
      const auto existing =
          std::ranges::find_if(layout.policy_copies, [&](const Ptr<Policy>& each) {
            return each->kind == original->kind && each->id.name == write.wanted.id.name;
          });
      if (existing != layout.policy_copies.end()) write.existing = *existing;
      if (write.existing ? write.existing->spec == write.wanted.spec
                         : !NeedsNewCopies(split) && !has_twin)
        continue;
      std::string description = "copy " + Named(*original) + " to " + write.wanted.id.name;
      agenda.copies.push_back({std::move(write), std::move(description)});
    }
  }
}

void PlanRemovals(const Layout& layout, const Drains& drains, const rollout::Split& split,
                  Agenda& agenda) {
  const bool is_drained =
      agenda.shifts.empty() &&
      std::ranges::all_of(drains.passages, [](const auto& each) { return each.second.drained; });
  std::set<std::string> versions_with_twins;
  for (const auto& twin : layout.twins) {
    const std::string& name = twin.first;
    versions_with_twins.insert(twin.second.version.replica_set);
    const bool is_named = std::ranges::any_of(
        drains.passages, [&](const auto& each) { return each.second.flow.twins.contains(name); });
    if (!is_drained || is_named ||
        (IsSideOf(split, twin.second) && layout.services.contains(twin.second.original)))
      continue;
    agenda.chores.push_back(
        {TwinRemoval{layout.network.services.at(name)}, "delete Service " + name});
  }

  // A policy goes after its Service, so that no Service is ever without it.
  const std::vector<const Policy*> originals = PoliciesToCopy(layout);
  for (const Ptr<Policy>& copy : layout.policy_copies) {
    const CopyMark mark = copy->mark.value_or(CopyMark());
    const bool has_original = std::ranges::any_of(originals, [&](const Policy* each) {
      return each->kind == copy->kind && each->id.name == mark.original;
    });
    const bool is_needed = IsSideOf(split, mark)
                               ? has_original
                               : versions_with_twins.contains(mark.version.replica_set);
    if (!is_needed) agenda.chores.push_back({PolicyRemoval{copy}, "delete " + Named(*copy)});
  }
}

}  // namespace deployment_controller::traffic
