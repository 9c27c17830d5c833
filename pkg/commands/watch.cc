#include "commands/watch.h"

#include <iostream>

#include <map>
#include "commands/change_signal.h"
#include "commands/explain_snapshot.h"
#include "commands/terminal.h"
#include "commands/timeout.h"
#include "commands/watch_output.h"
#include "explain/template_revision.h"
#include "explain/verdict.h"
#include "kube/util/duration.h"
#include "kube/util/wait.h"
#include "snapshot/survey.h"

namespace deployment_controller::commands {
namespace {

using explain::Verdict;
using std::chrono::seconds;

constexpr seconds kTick(1);  // Also the least time between two readings.
// Where no daemon writes Stalled, a pod's trouble does not change the Deployment.
constexpr seconds kQuietReadPeriod(15);
constexpr seconds kFailedReadPeriod(3);
// A cluster that does not answer at the start is more likely a wrong address than a hiccup.
constexpr seconds kPatienceAtStart(10);
// An apiserver that has just started refuses everybody until it has loaded the roles.
constexpr seconds kPatienceWithRefusals(30);

struct Reading {
  Explanations explanations;
  kube::api::Uid uid;  // It is empty for a group, whose members may come and go.
  kube::SteadyTime taken;

  Explanations AsOfNow() const {
    Explanations aged = explanations;
    for (explain::Explanation& each : aged)
      each = Aged(each, std::chrono::floor<seconds>(kube::SystemClock().Steady() - taken));
    return aged;
  }
};

std::string RenderFollowed(const Explanations& followed, const explain::Style& style) {
  return followed.size() == 1 ? RenderText(followed.front(), style) : RenderGroup(followed, style);
}

class Follower {
 public:
  Follower(const Connection& connection, const cli::Options& options, std::stop_token stop)
      : connection_(connection),
        scope_{.ns = connection.ns,
               .name = options.name,
               .group = options.group,
               .with_config_maps = true,
               .stop = std::move(stop)},
        revision_(options.revision) {}

  // Returns early, and with an open verdict, if the stop token fires.
  kube::Result<Verdict> Follow(WatchOutput& output) {
    kube::Result<Reading> first = ReadFirst();
    if (!first) return first.error();
    Reading latest = *std::move(first);
    kube::Result<Verdict> end = FollowFrom(latest, output);
    output.Finish(latest.AsOfNow());
    return end;
  }

  // Why the last reading failed. It is empty after one that succeeded.
  const std::string& trouble() const { return trouble_; }

 private:
  static kube::SteadyTime Now() { return kube::SystemClock().Steady(); }

  kube::Result<Reading> Read() {
    Reading reading;
    const auto visit = [&](rollout::Snapshot snapshot, const snapshot::PodDetails& details) {
      if (scope_.group.empty()) reading.uid = snapshot.deployment->id.uid;
      explain::Explanation& added = reading.explanations.emplace_back(
          ExplainSnapshot(std::move(snapshot), details, connection_.addressing));
      if (revision_) added.verdict = VerdictOn(*revision_, added);
      reading.taken = Now();
    };
    const kube::Result<void> done = snapshot::Survey(connection_.client, scope_, visit);
    if (!scope_.stop.stop_requested()) trouble_ = done ? "" : done.error().message;
    if (!done) return done.error();
    return reading;
  }

  kube::Result<Reading> ReadFirst() {
    const kube::SteadyTime give_up = Now() + kPatienceAtStart;
    while (true) {
      kube::Result<Reading> reading = Read();
      if (reading || !IsTransient(reading.error()) || Now() >= give_up) return reading;
      if (!kube::wait::Sleep(kTick, scope_.stop)) return reading;
    }
  }

  kube::Result<Verdict> FollowFrom(Reading& latest, WatchOutput& output) {
    for (const explain::Explanation& each : latest.explanations) baselines_[each.name] = each;
    output.Show(latest.explanations, trouble_);
    if (VerdictOf(latest).kind != Verdict::Kind::kOpen) return VerdictOf(latest);

    ChangeSignal changes(connection_.client, {apps::Deployment::kResource, scope_.ns, scope_.name});
    kube::SteadyTime tried = latest.taken;
    while (VerdictOf(latest).kind == Verdict::Kind::kOpen) {
      if (!kube::wait::Sleep(kTick, scope_.stop)) break;
      const kube::Duration waited = Now() - tried;
      const bool due = trouble_.empty() ? changes.Take() || waited >= kQuietReadPeriod
                                        : waited >= kFailedReadPeriod;
      if (due) {
        if (const kube::Result<void> read = Refresh(latest); !read) return read.error();
        tried = Now();
      }
      output.Show(latest.AsOfNow(), trouble_);
    }
    return VerdictOf(latest);
  }

  Verdict VerdictOf(const Reading& reading) const {
    return scope_.group.empty() ? reading.explanations.front().verdict
                                : VerdictOfGroup(reading.explanations);
  }

  // Replaces `latest`, if the cluster can be read. Fails only if there is no point in going on.
  kube::Result<void> Refresh(Reading& latest) {
    const kube::Result<Reading> reading = Read();
    const bool gone =
        reading ? reading->uid != latest.uid : reading.error().code == kube::ErrorCode::kNotFound;
    if (gone) {
      trouble_.clear();
      for (explain::Explanation& each : latest.explanations) {
        each.state = explain::State::kDeleting;
        each.verdict = {Verdict::Kind::kFailed, scope_.group.empty()
                                                    ? "the Deployment has been deleted"
                                                    : "it has been deleted, or has left the group"};
      }
      return {};
    }
    if (reading) {
      latest = *reading;
      for (explain::Explanation& each : latest.explanations) {
        explain::Explanation& baseline = baselines_.try_emplace(each.name, each).first->second;
        each.verdict = VerdictAfter(baseline, each);
        if (each.observed) baseline = each;
      }
    }
    if (reading || IsTransient(reading.error())) {
      refused_since_ = kube::SteadyTime::max();
      return {};
    }
    refused_since_ = std::min(refused_since_, Now());
    if (Now() - refused_since_ < kPatienceWithRefusals) return {};
    return reading.error();
  }

  const Connection& connection_;
  const snapshot::SurveyScope scope_;
  const std::optional<int64_t> revision_;  // If empty, it follows each new template.
  // For each Deployment the first explanation, and then the last one about an edit that a
  // controller had observed.
  std::map<std::string, explain::Explanation> baselines_;
  std::string trouble_;
  kube::SteadyTime refused_since_ = kube::SteadyTime::max();  // The maximum: not being refused.
};

}  // namespace

kube::Result<void> Watch(const Connection& connection, const cli::Options& options) {
  const Timeout timeout(options.explain.timeout);
  const std::unique_ptr<WatchOutput> output =
      OutputWindow() && !options.explain.json
          ? RedrawOnTerminal(RenderFollowed)
          : PrintChanges(std::cout, std::cerr, options.explain.json);

  Follower follower(connection, options, timeout.token());
  const kube::Result<Verdict> verdict = follower.Follow(*output);
  if (!verdict && !timeout.expired()) return verdict.error();

  const std::string subject = "the rollout of " + SubjectOf(connection, options);
  if (!verdict || verdict->kind == Verdict::Kind::kOpen) {
    const std::string& trouble = follower.trouble();
    return kube::Error{kube::ErrorCode::kTimeout,
                       "timed out after " + kube::FormatDuration(options.explain.timeout) +
                           " waiting for " + subject + (trouble.empty() ? "" : ": " + trouble)};
  }
  if (verdict->kind == Verdict::Kind::kComplete) return {};
  return kube::Error{.message = subject + " has failed: " + verdict->cause};
}

}  // namespace deployment_controller::commands
