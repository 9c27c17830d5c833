#include "commands/watch_list.h"

#include <iostream>
#include <map>
#include "commands/live_list.h"
#include "commands/terminal.h"
#include "commands/timeout.h"
#include "commands/watch_output.h"
#include "explain/render.h"
#include "kube/util/duration.h"
#include "kube/util/text.h"
#include "kube/util/wait.h"

namespace deployment_controller::commands {
namespace {

// How long a Deployment stays in the list once it is complete or gone.
constexpr std::chrono::seconds kLingering(20);

class ShownList {
 public:
  void Apply(LiveList::Changes changes, kube::SteadyTime now) {
    for (explain::Explanation& each : changes.explained) {
      const std::string key = each.ns + '/' + each.name;
      const auto before = entries_.find(key);
      if (NeedsAttention(each)) {
        entries_[key] = {std::move(each), now};
      } else if (before != entries_.end()) {
        before->second = {std::move(each), now, std::min(before->second.leaves, now + kLingering)};
      }
    }
    for (const std::string& key : changes.gone) {
      const auto before = entries_.find(key);
      if (before == entries_.end()) continue;
      const explain::Explanation& last = before->second.explanation;
      before->second = {{.ns = last.ns, .name = last.name, .state = explain::State::kGone},
                        now,
                        now + kLingering};
    }
    std::erase_if(entries_, [&](const auto& each) { return each.second.leaves <= now; });
  }

  Explanations AsOf(kube::SteadyTime now) const {
    Explanations aged;
    for (const auto& [key, entry] : entries_)
      aged.push_back(
          Aged(entry.explanation, std::chrono::floor<std::chrono::seconds>(now - entry.taken)));
    return aged;
  }

 private:
  struct Entry {
    explain::Explanation explanation;
    kube::SteadyTime taken;
    kube::SteadyTime leaves = kube::SteadyTime::max();
  };

  std::map<std::string, Entry> entries_;
};

}  // namespace

std::string NothingToList(const snapshot::SurveyScope& scope, bool any_deployments) {
  return std::string(any_deployments ? "No unfinished or stalled" : "There are no") +
         " Deployments" + (scope.label_selector.empty() ? "" : " with these labels") +
         (scope.ns.empty() ? " in any namespace" : " in namespace " + kube::Printable(scope.ns)) +
         ".\n";
}

kube::Error WatchList(const Connection& connection, const cli::Options& options) {
  const Timeout timeout(options.explain.timeout);
  const snapshot::SurveyScope scope{.ns = options.explain.all_namespaces ? "" : connection.ns,
                                    .label_selector = options.explain.label_selector,
                                    .stop = timeout.token()};
  kube::Result<LiveList> list = LiveList::Start(connection, scope);
  if (!list) return list.error();

  const auto render = [&](const Explanations& shown, const explain::Style& style) {
    return shown.empty() ? NothingToList(scope, /*any_deployments=*/true)
                         : RenderTable(shown, style, options.explain.all_namespaces);
  };
  const std::unique_ptr<WatchOutput> output =
      OutputWindow() && !options.explain.json
          ? RedrawOnTerminal(render)
          : PrintChanges(std::cout, std::cerr, options.explain.json);
  ShownList shown;
  do {
    const kube::SteadyTime now = kube::SystemClock().Steady();
    shown.Apply(list->TakeChanges(), now);
    const std::string trouble = list->survey().Trouble();
    if (list->survey().is_filled() || !trouble.empty()) output->Show(shown.AsOf(now), trouble);
  } while (std::cout && kube::wait::Sleep(LiveList::kTick, timeout.token()));
  output->Finish(shown.AsOf(kube::SystemClock().Steady()));
  if (!std::cout) return {kube::ErrorCode::kUnavailable, "cannot write to standard output"};
  return {kube::ErrorCode::kTimeout,
          "timed out after " + kube::FormatDuration(options.explain.timeout) +
              ". A list has no verdict: to wait for a release, name its Deployment or its group"};
}

}  // namespace deployment_controller::commands
