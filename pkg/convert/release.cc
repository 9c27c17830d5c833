#include "convert/release.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <utility>

#include "kube/io/ascii.h"
#include "rollout/records/policy.h"
#include "rollout/records/testers_setting.h"

namespace deployment_controller::convert {
namespace {

constexpr int32_t kUsualDeadline = 600;  // Kubernetes' default, in seconds.

bool HaveOneSize(const StepSize& one, const StepSize& other) {
  return one.unit == other.unit && one.amount == other.amount;
}

template <typename Item>
std::string Listed(const std::vector<Item>& items) {
  return absl::StrJoin(items, ", ",
                       [](std::string* text, const Item& item) { *text += item.ToString(); });
}

}  // namespace

StepSize ShareOf(int64_t weight, int64_t total) {
  const int64_t tenths = weight * StepSize::kHundredPercent / total;
  return {
      .unit = StepSize::Unit::kPercent,
      .amount = static_cast<int32_t>(std::clamp<int64_t>(tenths, 1, StepSize::kHundredPercent))};
}

void Release::Note(const Field& about, const std::string& text) const {
  inventory_.Note(source_, about.line(), text);
}

void Release::NoteGate(const Field& about, const std::string& what,
                       const std::string& reason) const {
  Note(about, what + " becomes a manual gate, because " + reason);
}

void Release::Hold(StepSize size, kube::Duration time) {
  size.hold = std::min<kube::Duration>(time, rollout::kLongestHold);
  Append(size);
}

void Release::Gate(const StepSize& size) { Append({.unit = size.unit, .amount = size.amount}); }

void Release::Pause(const StepSize& size) {
  if (steps_.size() == steps_at_last_pause_) {
    steps_.push_back({.unit = size.unit, .amount = size.amount});
  } else {
    Gate(size);
  }
  steps_at_last_pause_ = steps_.size();
}

void Release::Test(StepSize size, std::string cron_job) {
  size.cron_job = std::move(cron_job);
  Append(size);
}

// One gate serves for several reasons, and a hold of no time adds nothing to a step of its size.
void Release::Append(const rollout::CanaryStep& step) {
  if (!steps_.empty() && HaveOneSize(steps_.back(), step)) {
    if ((step.IsManual() && steps_.back().IsManual()) || step.hold == kube::Duration::zero())
      return;
    if (steps_.back().hold == kube::Duration::zero()) steps_.pop_back();
  }
  steps_.push_back(step);
}

void Release::GuardFrom(size_t first) {
  if (steps_.empty()) return Gate(kOnePod);
  const rollout::CanaryPlan unguarded = std::exchange(steps_, {});
  bool is_guarded = false;
  for (size_t index = 0; index < unguarded.size(); ++index) {
    const rollout::CanaryStep& step = unguarded[index];
    steps_.push_back(step);
    const bool is_last = index + 1 == unguarded.size();
    if (is_last || (!is_guarded && index >= first && !HaveOneSize(step, unguarded[index + 1]))) {
      Gate(step);
      is_guarded = step.unit != StepSize::Unit::kPreview;
    }
  }
}

kube::Result<void> Release::AddCheck(const Field& about, CheckCatalog::Metric metric,
                                     const QuerySetting& setting) {
  inventory_.Spend(metric.query.size() * (1 + setting.version_names.size()), source_);
  const kube::Result<TranslatedQuery> query = TranslateQuery(metric.query, setting);
  if (!query) return query.error();
  metric.query = query->text;
  const kube::Result<std::string> name = catalog_.Add(metric, limits_);
  if (!name) return name.error();
  Note(about,
       "the metric " + Quoted(metric.name) + " becomes the check " + *name +
           ". It judges every step from its start, by evidence and not by a count of failures" +
           (query->measures_canary ? "" : ". It does not single out the canary") +
           (query->assumes_pod_label ? ". Its series must have the label pod" : ""));
  // A check fails at its third bad window in a row, and each window is as long as the range.
  if (query->longest_range >
      std::max<kube::Duration>(setting.time_to_fail / 2, std::chrono::minutes(1))) {
    const auto minutes = std::chrono::ceil<std::chrono::minutes>(query->longest_range).count();
    Note(about, "the check " + *name + " needs about " + std::to_string(2 * minutes) +
                    " minutes to abort a release, which is slower than its source. To be quicker, "
                    "write $window in place of its range");
  }
  return {};
}

void Release::AddGatewayRoute(rollout::RouteKind kind, const std::string& name) {
  rollout::RouteName route{kind, name};
  if (gateway_routes_.size() <= rollout::kMostRoutes &&
      std::ranges::count(gateway_routes_, route) == 0)
    gateway_routes_.push_back(std::move(route));
}

bool Release::SetTesters(const std::string& header, const std::string& value) {
  const auto parsed = rollout::ParseTesters(header + ": " + value);
  if (!has_gateway() || !parsed || parsed->value != value) return false;
  if (testers_.empty()) testers_ = parsed->ToString();
  return testers_ == parsed->ToString();
}

// A timed step takes over the time of the next one, so no size is reached earlier than before.
void Release::FitStepsToLimit() {
  if (steps_.size() <= rollout::kMostCanarySteps) return;
  inventory_.Note(source_, "a plan has at most " + std::to_string(rollout::kMostCanarySteps) +
                               " steps, so some timed steps are joined at the earlier one's size");
  for (int round = 0; round < 8 && steps_.size() > rollout::kMostCanarySteps; ++round) {
    size_t excess = steps_.size() - rollout::kMostCanarySteps;
    rollout::CanaryPlan joined;
    for (size_t index = 0; index < steps_.size(); ++index) {
      rollout::CanaryStep& step = joined.emplace_back(steps_[index]);
      if (excess == 0 || index + 1 == steps_.size() || !step.hold || !steps_[index + 1].hold ||
          step.unit != steps_[index + 1].unit)
        continue;
      *step.hold += *steps_[++index].hold;
      --excess;
    }
    steps_ = std::move(joined);
  }
  MoveHoldsFromGates();
}

// Where gates part the timed steps, a size keeps its gate, and an earlier step takes over its time.
void Release::MoveHoldsFromGates() {
  if (steps_.size() <= rollout::kMostCanarySteps) return;
  size_t excess = steps_.size() - rollout::kMostCanarySteps;
  const auto first_timed = static_cast<size_t>(
      std::ranges::find_if(steps_, [](const StepSize& step) { return step.hold.has_value(); }) -
      steps_.begin());
  kube::Duration moved{0};
  rollout::CanaryPlan reversed;
  for (size_t index = steps_.size(); index-- > 0;) {
    rollout::CanaryStep step = steps_[index];
    if (step.hold) {
      moved = std::min<kube::Duration>(moved + *step.hold, rollout::kLongestHold);
      if (excess > 0 && index > first_timed && !reversed.empty() && reversed.back().IsManual() &&
          HaveOneSize(step, reversed.back())) {
        --excess;
        continue;
      }
      step.hold = std::exchange(moved, {});
    }
    reversed.push_back(std::move(step));
  }
  steps_.assign(reversed.rbegin(), reversed.rend());
}

// The apiserver refuses a deadline that ends before a pod can be available.
void Release::FitDeadline(Node& spec) const {
  const auto seconds = [&](const char* key, int32_t if_absent) {
    return spec[key].IsNull() ? if_absent : kube::io::ParseDecimal<int32_t>(spec[key].Value());
  };
  const std::optional<int32_t> ready = seconds("minReadySeconds", 0);
  const std::optional<int32_t> deadline = seconds("progressDeadlineSeconds", kUsualDeadline);
  if (!ready || !deadline || *deadline > *ready) return;
  const std::string raised =
      std::to_string(int64_t{*ready} + (*deadline > 0 ? *deadline : kUsualDeadline));
  spec.Set("progressDeadlineSeconds", Node::Plain(raised));
  inventory_.Note(source_, "progressDeadlineSeconds becomes " + raised +
                               ", since a Deployment needs more than its minReadySeconds");
}

void Release::NoteRoles(bool has_route) const {
  if (has_route)
    inventory_.Note(
        source_, "the daemon needs the role for routes to follow this plan. See docs/traffic.md");
  if (std::ranges::any_of(steps_, [](const StepSize& step) { return !step.cron_job.empty(); }))
    inventory_.Note(
        source_, "the daemon needs the role for tests to follow this plan. See docs/pipelines.md");
}

void Release::RestoreAtDeadline(Node& deployment) const {
  if (steps_.empty() && deployment["metadata"]["annotations"][rollout::kOnFailure].IsNull())
    deployment.Ensure({"metadata", "annotations"}).Set(rollout::kOnFailure, Node::Text("restore"));
}

void Release::FitStrategy(Node& spec, bool has_preview, bool has_route) const {
  if (spec["strategy"]["type"].Value() == "Recreate") {
    spec.Erase("strategy");
    inventory_.Note(source_, "the strategy Recreate becomes RollingUpdate, which a plan needs");
  }
  const std::string surge = std::as_const(spec)["strategy"]["rollingUpdate"]["maxSurge"].Value();
  const bool is_single = spec["replicas"].IsNull() || spec["replicas"].Value() == "1";
  const bool lacks_surge = (surge == "0" || surge == "0%") && (has_route || is_single);
  if (has_preview ? surge == "100%" : !lacks_surge) return;
  spec.Ensure({"strategy", "rollingUpdate"})
      .Set("maxSurge", has_preview ? Node::Text("100%") : Node::Plain("1"));
  inventory_.Note(source_,
                  has_preview
                      ? "maxSurge becomes 100%, since a preview runs every replica beside stable's"
                      : "maxSurge becomes 1, which this plan needs");
}

void Release::NoteNamedRules() const {
  for (const rollout::RouteName& name : gateway_routes_) {
    const Object* const route =
        inventory_.Find(kGatewayGroup, KindOf(name.kind), source_.ns, name.name);
    if (route == nullptr) continue;
    const std::span<const Node> rules = route->node["spec"]["rules"].Items();
    inventory_.Spend(rules.size() * sizeof(Node), source_);
    if (std::ranges::all_of(rules, [](const Node& rule) { return rule["name"].IsNull(); }))
      continue;
    inventory_.Note(
        *route,
        "with testers, a rule for the Deployment must have no name, or the plan is InvalidPlan");
  }
}

void Release::WriteTo(Node& deployment) {
  FitDeadline(deployment.Ensure({"spec"}));
  if (steps_.empty()) return;
  FitStepsToLimit();
  const auto annotate = [&](std::string_view key, const std::string& value) {
    if (!value.empty()) deployment.Ensure({"metadata", "annotations"}).Set(key, Node::Text(value));
  };
  const auto require = [&](const auto& parsed, const std::string& what) {
    if (parsed) return;
    throw InputError(
        source_.file, source_.node.line,
        source_.Title() + ": its " + what + " cannot be followed: " + parsed.error().message);
  };
  const std::string plan = Listed(steps_);
  require(rollout::ParseCanaryPlan(plan), "plan");

  const bool has_preview =
      std::ranges::count(steps_, StepSize::Unit::kPreview, &StepSize::unit) > 0;
  std::string route = Listed(gateway_routes_);
  if (route.empty() && (has_preview || needs_route_))
    route = rollout::RouteName{rollout::RouteKind::kService, service_}.ToString();
  if (!route.empty()) require(rollout::ParseRoutes(route), "route");

  annotate(rollout::kCanaryPlan, plan);
  annotate(rollout::kRoute, route);
  annotate(rollout::kTesters, testers_);
  if (!testers_.empty()) NoteNamedRules();
  annotate(rollout::kChecks, absl::StrJoin(limits_, ", "));
  FitStrategy(deployment.Ensure({"spec"}), has_preview, !route.empty());
  NoteRoles(!route.empty());
}

Object& TakeDeployment(const Field& name, const Object& source, Inventory& inventory) {
  Object* const deployment = inventory.Find("apps", "Deployment", source.ns, name.RequiredText());
  const std::string refers = "names the Deployment " + Quoted(name.Text());
  if (deployment == nullptr)
    name.Refuse(refers + ", which is not in the input. Add its file with -f");
  if (deployment->used) name.Refuse(refers + ", which another Rollout or Canary names too");
  deployment->used = true;
  return *deployment;
}

}  // namespace deployment_controller::convert
