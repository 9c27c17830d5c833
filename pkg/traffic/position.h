#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <map>
#include <memory>
#include <set>
#include "kube/util/clock.h"
#include "rollout/model/router.h"
#include "traffic/drains.h"
#include "traffic/suitability.h"
#include "traffic/writes.h"

namespace deployment_controller::traffic {

struct Settings {
  kube::Duration drain_time{};
  std::vector<std::string> copied_metadata;  // More keys of labels and annotations for the twins.
};

// What one look at a Deployment's routes leaves for the next.
struct Recollection {
  Drains drains;
  Records records;  // The last that each route has had, in case somebody strips it.
  Inquiries inquiries;
  // By their descriptions: whether writes have failed once in a row, or twice and more.
  std::map<std::string, int> failed_writes;
};

// Where a Deployment's requests go at one moment, and the way from there to any split. It joins the
// two routers, and is pure. It belongs to one thread.
class Position final : public rollout::Router {
 public:
  // It brings `recollection` up to date, and keeps a copy.
  Position(Network network, Subject subject, Settings settings, const kube::Clock& clock,
           Recollection& recollection, bool is_onlooker = false);
  Position(const Position&) = delete;
  Position& operator=(const Position&) = delete;

  const rollout::Traffic& traffic() const override { return traffic_; }
  bool Has(const rollout::Split& split) const override;
  std::optional<rollout::RouterStep> StepToward(const rollout::Split& split) const override;

  // The write that StepToward describes, or null. It is valid until the next call of any of these.
  const Write* WriteToward(const rollout::Split& split) const;

  const Layout& layout() const { return layout_; }

 private:
  int FailuresOf(const Write& write) const;
  void RememberRecords(const Drains& drains, Records& records) const;
  void ReadSides();
  void ReadDrains();
  const Agenda& AgendaFor(const rollout::Split& split) const;

  const Network network_;
  const Subject subject_;
  const Settings settings_;
  const Records remembered_;
  const Layout layout_;
  const kube::WallTime now_;
  Recollection recollection_;
  rollout::Traffic traffic_;
  bool sees_only_routes_ = false;  // An onlooker takes on trust what it may not read.
  // The planner asks about the same split many times.
  mutable std::optional<std::pair<rollout::Split, Agenda>> agenda_;
};

// The position as `explain` sees it, without a memory. It is null if the user may not read enough.
std::shared_ptr<const Position> Glance(Network network, Subject subject, const kube::Clock& clock);

}  // namespace deployment_controller::traffic
