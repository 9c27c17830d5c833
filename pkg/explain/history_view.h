#pragma once

#include <optional>
#include <string>
#include <vector>
#include "explain/render.h"
#include "rollout/model/snapshot.h"
#include "rollout/records/history_entry.h"

namespace deployment_controller::explain {

// What the command `history` shows.

struct Release {
  int64_t revision = 0;
  std::string replica_set;
  std::vector<std::string> images;
  apps::Timestamp started;  // The epoch if it is not known.
  // It is empty while the release is under way. A revision that is older than its record has none
  // either.
  std::optional<rollout::HistoryEntry> end;
  bool is_latest = false;
  rollout::History events;  // Its gates, commands and failures.
};

struct Releases {
  std::string ns;
  std::string name;
  std::vector<Release> all;  // The oldest comes first.
};

// The snapshot must have the stored templates.
Releases ReleasesOf(const rollout::Snapshot& snapshot);

// "completed", "aborted", "failed", "replaced", "under way" or "unknown".
std::string_view OutcomeOf(const Release& release);

std::string RenderText(const Releases& releases, const Style& style);
// For scripts. Keys are only ever added.
std::string RenderJson(const Releases& releases);

}  // namespace deployment_controller::explain
