#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "rollout/records/event.h"
#include "traffic/objects.h"

// The writes that the routers ask for. Each fails if its object has changed since it was read.
namespace deployment_controller::traffic {

// In these two, an empty record is removed. An edit that changes nothing else also gives up our
// ownership of the spec, with which the next server-side apply would conflict.
struct RouteEdit {
  Ptr<Route> route;
  std::string deployment;
  std::optional<Record> record;
  std::vector<Rule> rules;  // One for each of the user's rules.
  // The testers' rules of every Deployment, unless they stay as they are.
  std::optional<std::vector<TestersRule>> testers;

  bool ChangesRules() const { return rules != route->rules || testers; }
};
struct SelectorEdit {
  Ptr<Service> service;
  std::string deployment;
  std::optional<Record> record;
  apps::StringMap selector;
  apps::StringMap targets;  // Those that change, by the name of their port.

  bool ChangesSpec() const { return selector != service->selector || !targets.empty(); }
};

// These two create the object, unless there is an existing one to bring up to date.
struct TwinWrite {
  Service wanted;
  kube::api::Uid owner;
  Ptr<Service> existing;
  // Those of the existing twin that the user's Service no longer has.
  std::vector<std::string> stale_labels;
  std::vector<std::string> stale_annotations;
};
struct PolicyWrite {
  Policy wanted;
  kube::api::Uid owner;
  Ptr<Policy> existing;
};

struct TwinRemoval {
  Ptr<Service> twin;
};
struct PolicyRemoval {
  Ptr<Policy> copy;
};

using Change =
    std::variant<RouteEdit, SelectorEdit, TwinWrite, PolicyWrite, TwinRemoval, PolicyRemoval>;

struct Write {
  Change change;
  std::string description;  // For people: "create Service web-5d4f".
  std::vector<rollout::Event> events;
};

// The writes that lead to a split, in the order in which they are to be made.
struct Agenda {
  std::vector<Write> shifts;  // They move requests, and name only Services that exist.
  std::vector<Write> copies;
  std::vector<Write> chores;  // No request depends on them.
  bool falls_short = false;   // Some route cannot have the split yet, even after these.
};

}  // namespace deployment_controller::traffic
