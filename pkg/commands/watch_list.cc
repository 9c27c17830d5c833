#include "commands/watch_list.h"

#include <algorithm>
#include <iostream>
#include <map>
#include <set>
#include "commands/live_list.h"
#include "commands/terminal.h"
#include "commands/timeout.h"
#include "commands/watch_output.h"
#include "explain/layout.h"
#include "explain/render.h"
#include "kube/util/duration.h"
#include "kube/util/text.h"
#include "kube/util/wait.h"

namespace deployment_controller::commands {
namespace {

// How long a Deployment stays in the list once it is complete or gone.
constexpr std::chrono::seconds kLingering(20);

std::string RenderWhatFits(const Explanations& all, const explain::Style& style,
                           bool with_namespaces) {
  if (style.rows == 0) return RenderTable(all, style, with_namespaces);
  Explanations first(all.begin(),
                     all.begin() + static_cast<ptrdiff_t>(std::min(all.size(), style.rows)));
  for (;; first.pop_back()) {
    std::string text = RenderTable(first, style, with_namespaces);
    if (first.size() < all.size())
      text += "and " + std::to_string(all.size() - first.size()) + " more\n";
    if (first.size() == 1 || explain::Height(text, style.columns) <= style.rows) return text;
  }
}

class ShownList {
 public:
  void Apply(LiveList::Changes changes, kube::SteadyTime now) {
    for (explain::Explanation& each : changes.explained) {
      const std::string key = each.ns + '/' + each.name;
      known_.insert(key);
      const auto before = entries_.find(key);
      if (NeedsAttention(each)) {
        entries_[key] = {std::move(each), now};
      } else if (before != entries_.end()) {
        before->second = {std::move(each), now, std::min(before->second.leaves, now + kLingering)};
      }
    }
    for (const std::string& key : changes.gone) {
      const auto before = entries_.find(key);
      if (known_.erase(key) == 0 || before == entries_.end()) continue;
      const explain::Explanation& last = before->second.explanation;
      before->second = {{.ns = last.ns, .name = last.name, .state = explain::State::kGone},
                        now,
                        now + kLingering};
    }
    std::erase_if(entries_, [&](const auto& each) { return each.second.leaves <= now; });
  }

  bool has_deployments() const { return !known_.empty(); }

  // What needs a person comes first, since a terminal may not have room for all.
  Explanations AsOf(kube::SteadyTime now) const {
    Explanations aged;
    for (const auto& [key, entry] : entries_)
      aged.push_back(
          Aged(entry.explanation, std::chrono::floor<std::chrono::seconds>(now - entry.taken)));
    std::ranges::stable_sort(aged, {}, [](const explain::Explanation& each) {
      const bool is_at_gate =
          each.progress && each.progress->state == rollout::CanaryState::kAwaitingPromotion;
      return std::pair(each.state, !is_at_gate);
    });
    return aged;
  }

 private:
  struct Entry {
    explain::Explanation explanation;
    kube::SteadyTime taken;
    kube::SteadyTime leaves = kube::SteadyTime::max();
  };

  std::map<std::string, Entry> entries_;
  std::set<std::string> known_;  // The keys of all Deployments, whether or not they are shown.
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

  ShownList shown;
  const auto render = [&](const Explanations& rows, const explain::Style& style) {
    if (!list->survey().is_filled()) return std::string("Reading the cluster...\n");
    return rows.empty() ? NothingToList(scope, shown.has_deployments())
                        : RenderWhatFits(rows, style, options.explain.all_namespaces);
  };
  const std::unique_ptr<WatchOutput> output =
      OutputWindow() && !options.explain.json
          ? RedrawOnTerminal(render)
          : PrintChanges(std::cout, std::cerr, options.explain.json);
  do {
    const kube::SteadyTime now = kube::SystemClock().Steady();
    shown.Apply(list->TakeChanges(), now);
    output->Show(shown.AsOf(now), list->survey().Trouble());
  } while (std::cout && kube::wait::Sleep(LiveList::kTick, timeout.token()));
  output->Finish(shown.AsOf(kube::SystemClock().Steady()));
  if (!std::cout) return {kube::ErrorCode::kUnavailable, "cannot write to standard output"};
  const std::string trouble = list->survey().Trouble();
  return {
      kube::ErrorCode::kTimeout,
      "timed out after " + kube::FormatDuration(options.explain.timeout) +
          (trouble.empty()
               ? ". A list has no verdict: to wait for a release, name its Deployment or its group"
               : ", and the list is out of date: " + trouble)};
}

}  // namespace deployment_controller::commands
