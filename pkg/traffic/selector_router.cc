#include "traffic/selector_router.h"

#include <string>
#include <utility>

#include "apps/meta.h"

namespace deployment_controller::traffic {
namespace {

// A release may have changed the user's selector, so that only the Deployment's own finds stable.
apps::StringMap PinnedSelector(const Layout& layout, const UsersService& service,
                               const Version& version) {
  apps::StringMap selector = Selects(service.selector, layout.subject.Find(version.replica_set))
                                 ? service.selector
                                 : layout.subject.selector;
  selector.Set(apps::kHashLabel, version.hash);
  return selector;
}

bool IsOfSamePin(const Record* stored, const Record& wanted) {
  return stored != nullptr && stored->pinned_selector == wanted.pinned_selector &&
         stored->users_targets == wanted.users_targets &&
         stored->pinned_targets == wanted.pinned_targets;
}

Write Pin(SelectorEdit edit, const Version& version, const Record* stored) {
  const std::string& name = edit.service->id.name;
  Write write{.description =
                  "make Service " + name + " select only replica set " + version.replica_set};
  if (stored != nullptr && stored->pinned_selector != edit.service->selector) {
    write.events.push_back(
        {"RouteReverted", "The selector of service/" + name +
                              " was changed during the plan, and is written again. If a GitOps "
                              "tool applies the Service, tell it to leave its selector alone."});
  }
  write.events.push_back(
      {"ShiftingTraffic",
       "Sending 100% of the requests of service/" + name + " to replica set " + version.replica_set,
       /*warning=*/false});
  write.change = std::move(edit);
  return write;
}

}  // namespace

void PlanPins(const Layout& layout, const rollout::Split& split, const Record& blank,
              Agenda& agenda) {
  const Version pinned = split.exclusive
                             ? layout.VersionOf(split.other_share > 0 ? split.other : split.keeper)
                             : Version();
  for (const auto& [name, service] : layout.services) {
    if (!service.object) continue;
    const auto found = service.object->records.find(layout.subject.name);
    const Record* stored = found != service.object->records.end() ? &found->second : nullptr;
    SelectorEdit edit{service.object, layout.subject.name, std::nullopt, service.selector};
    // If somebody strips our record, only a twin tells our pin from one of the user's own.
    const bool has_twin = layout.TwinOf(name, split.keeper) || layout.TwinOf(name, split.other) ||
                          !service.pinned.empty();
    agenda.falls_short = agenda.falls_short || (split.exclusive && !has_twin);
    // Without the right to list Services, a later process might not find the pin.
    const bool can_be_found =
        !layout.network.unlisted.contains(kServices.plural) || !service.pinned.empty();
    PortFit fit;
    if (!pinned.hash.empty() && has_twin && can_be_found && !service.selector.empty()) {
      edit.selector = PinnedSelector(layout, service, pinned);
      Record& record = edit.record.emplace(blank);
      record.keeper = layout.VersionOf(split.keeper);
      record.other = layout.VersionOf(split.other);
      record.users_selector = service.selector;
      record.pinned_selector = edit.selector;
      fit = service.FitOf(pinned.replica_set);
      record.pinned_targets = fit.targets;
      for (const auto& [port, written] : service.ports) {
        if (fit.targets.Find(port)) record.users_targets.Set(port, written.target);
      }
    }
    edit.targets = TargetsToChange(*service.object, service.ports, fit);

    if (edit.ChangesSpec() && edit.record) {
      agenda.shifts.push_back(Pin(std::move(edit), pinned, stored));
    } else if (edit.ChangesSpec()) {
      agenda.shifts.push_back(
          {std::move(edit),
           "put the selector of Service " + name + " back",
           {{"RouteRestored", "Put service/" + name + " back as its user wrote it",
             /*warning=*/false}}});
    } else if (edit.record ? !IsOfSamePin(stored, *edit.record) : stored != nullptr) {
      agenda.chores.push_back(
          {std::move(edit), "bring our record on Service " + name + " up to date"});
    } else if (!service.object->other_managers.empty()) {
      if (stored != nullptr) edit.record = *stored;
      agenda.chores.push_back(
          {std::move(edit), "give up the ownership of the selector of Service " + name});
    }
  }
}

}  // namespace deployment_controller::traffic
