#include <algorithm>
#include <sstream>

#include "explain/check_view.h"
#include "explain/config_view.h"
#include "explain/layout.h"
#include "explain/plan_text.h"
#include "explain/render.h"
#include "kube/util/duration.h"
#include "kube/util/text.h"
#include "rollout/records/canary_plan.h"

namespace deployment_controller::explain {
namespace {

using std::to_string;

std::string Paint(const std::string& text, State state, bool colour) {
  if (!colour) return text;
  const bool bad = state == State::kStalled || state == State::kFailed;
  return (bad                         ? "\033[1;31m"
          : state == State::kComplete ? "\033[32m"
                                      : "\033[33m") +
         text + "\033[0m";
}

std::string Describe(const Management& management) {
  const std::string who = management.by == Management::By::kUnknown  ? "cannot be told"
                          : management.by == Management::By::kNobody ? "nobody yet"
                                                                     : management.name;
  return management.evidence.empty() ? who : who + ": " + management.evidence;
}

std::string Describe(const Setting& setting) {
  // A plan may have a line for each step.
  const auto on_one_line = [](std::string value) {
    value.erase(value.find_last_not_of(" \r\n") + 1);
    std::ranges::replace(value, '\n', ',');
    return value;
  };
  std::string source = setting.inherited ? "from the Namespace" : "from the Deployment";
  if (setting.overrides)
    source += ", in place of the Namespace's " + on_one_line(*setting.overrides);
  return setting.key + ": " + on_one_line(setting.value) + " (" + source + ')';
}

bool HasOwnPlan(const Explanation& e) {
  return std::ranges::count(e.settings, "canary", &Setting::key) > 0;
}

std::vector<Row> ProgressRows(const Explanation& e) {
  std::vector<Row> rows;
  if (e.progress && !e.progress->job.empty()) rows.push_back({"Test", "Job " + e.progress->job});
  for (const NextStep& step : e.next) {
    rows.push_back({rows.empty() ? "Next" : "", step.action + ", because " + step.reason});
  }
  if (!e.waiting_for.empty()) rows.push_back({"Waiting for", e.waiting_for});
  if (e.progress && e.plan.empty() && !e.namespace_read && !HasOwnPlan(e)) {
    rows.push_back(
        {"Note",
         "the plan cannot be shown: it is a default of the Namespace, which you may not read"});
  }
  if (e.traffic) {
    rows.push_back({"Traffic", e.traffic->route + " sends " + rollout::ShareText(e.traffic->share) +
                                   " of its requests to the canary" +
                                   (e.traffic->by_pods > 0
                                        ? ", and " + rollout::ShareText(e.traffic->by_pods) +
                                              " to all pods alike"
                                        : "") +
                                   (e.traffic->accepted ? "" : ", once the gateway accepts that")});
    if (!e.traffic->testers.empty())
      rows.push_back({"", "Testers reach the canary with the header " + e.traffic->testers});
    if (!e.traffic->canary_services.empty())
      rows.push_back(
          {"", "The canary alone is behind Service " + Join(e.traffic->canary_services, " and ")});
    for (const std::string& bypass : e.traffic->bypasses) rows.push_back({"", bypass});
  }
  std::ranges::move(ConfigRows(e.config_changes), std::back_inserter(rows));
  if (!e.observed) rows.push_back({"Note", "no controller has observed the latest edit yet"});
  for (const std::string& warning : e.warnings) rows.push_back({"Warning", warning});
  if (!e.progress_reason.empty()) {
    rows.push_back(
        {"Progress",
         e.progress_reason +
             (e.deadline_in ? ", deadline in " + kube::FormatDuration(*e.deadline_in) : "")});
  }
  rows.push_back({"Replicas", to_string(e.desired) + " wanted, " + to_string(e.updated) +
                                  " updated, " + to_string(e.available) + " available"});
  return rows;
}

void AddBackground(const Explanation& e, std::vector<Row>& rows) {
  if (e.recreate) {
    rows.push_back({"Strategy", "Recreate: one version at a time"});
  } else {
    rows.push_back({"Surge", to_string(e.requested) + " requested, at most " +
                                 to_string(e.desired + e.max_surge) + " (maxSurge " +
                                 to_string(e.max_surge) + ")"});
    rows.push_back({"Availability", to_string(e.available) + " available, at least " +
                                        to_string(e.desired - e.max_unavailable) +
                                        " (maxUnavailable " + to_string(e.max_unavailable) + ")"});
  }
  for (const Setting& each : e.settings) {
    rows.push_back({&each == &e.settings.front() ? "Settings" : "", Describe(each)});
  }
  rows.push_back({"Managed by", Describe(e.management)});
}

std::vector<Row> RevisionRows(const std::vector<Revision>& revisions, bool brief) {
  std::vector<Row> rows = {{"REVISION", "REPLICASET", "SIZE", "AVAILABLE", "IMAGES"}};
  for (const Revision& each : revisions) {
    if (brief && each.size == 0 && !each.current) continue;
    const char* role = each.current ? " (current)" : each.last_good ? " (last good)" : "";
    rows.push_back({(each.revision.empty() ? "-" : kube::Printable(each.revision, 24)) + role,
                    each.replica_set, to_string(each.size), to_string(each.available),
                    Join(each.images, ",")});
  }
  return rows;
}

// The lines of the first paragraph, below the headline.
std::vector<std::string> CauseLines(const Explanation& e) {
  std::vector<std::string> lines;
  if (e.stall) lines.push_back(e.stall->message);
  if (e.pod) {
    if (!e.stall) lines.push_back("Pod \"" + e.pod->name + "\" is not ready");
    for (const apps::PodEvent& each : e.pod->warnings) {
      const bool quoted = e.stall && e.stall->message.find(each.message) != std::string::npos;
      if (!quoted) lines.push_back("  Warning " + each.reason + ": " + each.message);
    }
    // The message is often the end of a log, so it keeps its lines.
    std::istringstream message(e.pod->termination_message);
    std::string label = "  Termination message: ";
    for (std::string line; std::getline(message, line); label.assign(label.size(), ' ')) {
      lines.push_back(label + line);
    }
  }
  // Without the list of steps, the daemon's own sentence is all that there is to say.
  if (e.progress && e.plan.empty() && !e.stall && e.state != State::kFailed &&
      !e.progress->message.empty()) {
    lines.push_back(e.progress->message);
  }
  if (e.last_failure)
    lines.push_back("Last failure: " + e.last_failure->reason + ": " + e.last_failure->message);
  return lines;
}

std::string Headline(const Explanation& e) {
  std::string headline(ToString(e.state));
  if (e.stall) headline.append(": ").append(e.stall->ReasonName());
  if (e.progress) {
    headline += (e.stall ? ", " : ": ") + PlaceInPlan(*e.progress);
  } else if (e.state == State::kFailed) {
    headline += ": " + e.progress_reason;
  }
  if (e.state == State::kComplete && e.last_failure) headline += ", after a failed release";
  return headline;
}

std::string CauseOf(const Explanation& e) {
  if (e.stall) return e.stall->ReasonName() + ": " + e.stall->message;
  if (e.progress && e.state != State::kFailed)
    return PlaceInPlan(*e.progress) + TimeInHold(*e.progress);
  if (e.last_failure && e.state != State::kProgressing)
    return e.last_failure->reason + ": " + e.last_failure->message;
  if (!e.next.empty()) return "next: " + e.next.front().action;
  return e.waiting_for.empty() ? "" : "waiting for " + e.waiting_for;
}

// Those of the template in the spec, the new ones first. A digest is cut to the length that
// registries show.
std::string PresentImages(const Explanation& e) {
  constexpr std::string_view kDigestMark = "@sha256:";
  constexpr size_t kShownDigits = 12;
  constexpr size_t kMostShown = 3;
  const auto current = std::ranges::find_if(e.revisions, &Revision::current);
  if (current == e.revisions.end()) return "-";
  std::vector<std::string> images = current->images;
  if (const auto before = std::ranges::find(e.revisions, false, &Revision::current);
      before != e.revisions.end()) {
    std::stable_partition(images.begin(), images.end(), [&](const std::string& each) {
      return std::ranges::count(before->images, each) == 0;
    });
  }
  if (const size_t all = images.size(); all > kMostShown) {
    images.resize(kMostShown);
    images.back() = '+' + to_string(all - kMostShown + 1) + " more";
  }
  for (std::string& each : images) {
    if (const size_t mark = each.find(kDigestMark); mark != std::string::npos)
      each = each.substr(0, mark + kDigestMark.size() + kShownDigits);
  }
  return Join(images, ",");
}

std::string Paragraph(const std::vector<Row>& rows, const Style& style) {
  return '\n' + Join(Align(rows, style.columns), "\n") + '\n';
}

// A command is never wrapped, so that it can be copied.
std::string CommandsOf(const Explanation& e, const Style& style) {
  std::string commands;
  for (const Command& each : e.commands) {
    if (style.brief && each.only_waits) continue;
    commands += each.purpose + ":\n  " + kube::Printable(each.line) + '\n';
  }
  return commands.empty() ? "" : '\n' + commands;
}

}  // namespace

std::string_view ToString(State state) {
  constexpr std::string_view kNames[] = {"stalled",     "failed",   "paused", "deleting",
                                         "progressing", "complete", "gone"};
  return kNames[static_cast<size_t>(state)];
}

std::string RenderText(const Explanation& explanation, const Style& style) {
  enum Part { kHead, kPlan, kChecks, kFacts, kRevisions, kParts };
  std::vector<std::string> parts(kParts);
  parts[kHead] = kube::Printable(explanation.ns + '/' + explanation.name) + ' ' +
                 Paint(kube::Printable(Headline(explanation)), explanation.state, style.colour) +
                 '\n';
  for (const std::string& line : CauseLines(explanation)) {
    const size_t indent = line.starts_with(' ') ? 4 : 0;
    parts[kHead] += Wrap(kube::Printable(line, kLongestText), style.columns, indent) + '\n';
  }
  if (!explanation.plan.empty() && (explanation.progress || !style.brief)) {
    parts[kPlan] = Paragraph(PlanRows(explanation, style.brief), style);
  }
  if (explanation.checks) {
    parts[kChecks] = Paragraph(CheckRows(*explanation.checks), style) + "Measured " +
                     WhenMeasured(*explanation.checks) + '\n';
  }
  std::vector<Row> facts = ProgressRows(explanation);
  if (!style.brief) AddBackground(explanation, facts);
  parts[kFacts] = Paragraph(facts, style);
  if (!explanation.revisions.empty()) {
    parts[kRevisions] = Paragraph(RevisionRows(explanation.revisions, style.brief), style);
  }
  const std::string commands = CommandsOf(explanation, style);
  if (style.rows == 0) return Join(parts, "") + commands;

  // Whoever watches a release must always see how to stop it.
  const size_t room = style.rows - std::min(Height(commands, style.columns), style.rows - 1);
  for (const Part spare : {kRevisions, kFacts, kPlan}) {
    if (Height(Join(parts, ""), style.columns) > room) parts[spare].clear();
  }
  return Shorten(Join(parts, ""), style.columns, room) + commands;
}

std::string RenderTable(const std::vector<Explanation>& explanations, const Style& style,
                        bool with_namespaces) {
  std::vector<Row> rows = {
      {"NAMESPACE", "NAME", "STATE", "FOR", "UPDATED", "AVAILABLE", "IMAGES", "CAUSE"}};
  for (const Explanation& e : explanations) {
    const std::string of = '/' + to_string(e.desired);
    rows.push_back({e.ns, e.name, std::string(ToString(e.state)), e.since ? Age(e.stuck_for) : "-",
                    to_string(e.updated) + of, to_string(e.available) + of, PresentImages(e),
                    CauseOf(e)});
  }
  // Only the last cell of a row is wrapped.
  constexpr size_t kColumnsForImages = 120;
  if (style.columns != 0 && style.columns < kColumnsForImages) {
    for (Row& row : rows) {
      const std::string cause = row.back();
      row.pop_back();
      if (!cause.empty()) row.back() += ": " + cause;
    }
  }
  if (!with_namespaces) {
    for (Row& row : rows) row.erase(row.begin());
  }
  std::vector<std::string> lines = Align(rows, style.columns);
  // Painted afterwards, since escape sequences take no room.
  const size_t column = lines.front().find("STATE");
  for (size_t i = 1; i < lines.size(); ++i) {
    const State state = explanations[i - 1].state;
    const std::string word(ToString(state));
    lines[i].replace(lines[i].find(' ' + word, column - 1) + 1, word.size(),
                     Paint(word, state, style.colour));
  }
  return Join(lines, "\n") + '\n';
}

std::string RenderGroup(const std::vector<Explanation>& members, const Style& style) {
  const auto urgency = [](const Explanation& e) {
    const bool follows = e.membership && !e.membership->aborted_with.empty();
    const bool waits = e.progress && e.progress->state == rollout::CanaryState::kAwaitingGroup;
    const bool is_at_gate =
        e.progress && e.progress->state == rollout::CanaryState::kAwaitingPromotion;
    return std::tuple(waits, e.state, follows, e.progress ? e.progress->step : 0, !is_at_gate);
  };
  std::string table = RenderTable(members, style, /*with_namespaces=*/false);
  const auto first = std::ranges::min_element(members, {}, urgency);
  if (first->state == State::kComplete) return table;
  const std::string commands = CommandsOf(*first, style);
  if (style.rows == 0) return table + commands;
  return Shorten(table, style.columns,
                 style.rows - std::min(Height(commands, style.columns), style.rows - 1)) +
         commands;
}

std::string RenderSummary(const Explanation& e) {
  std::string line = e.ns + '/' + e.name + ' ';
  if (e.state == State::kGone) return kube::Printable(line + Headline(e));
  // All that is stored is then about an earlier edit.
  if (!e.observed) {
    line += "waiting for a controller to observe the latest edit";
    if (e.stall && e.stall->reason == diagnosis::Reason::kConfigUnreadable)
      line += "; " + e.stall->message;
    return kube::Printable(line, kLongestText);
  }

  line += Headline(e) + "; ";
  const auto current = std::ranges::find_if(e.revisions, &Revision::current);
  if (current != e.revisions.end()) line += "revision " + current->revision + ": ";
  line += to_string(e.updated) + " of " + to_string(e.desired) + " updated, " +
          to_string(e.available) + " available";
  if (current != e.revisions.end()) line += "; images: " + PresentImages(e);
  if (e.stall) line += "; " + e.stall->message;
  for (const std::string& each : e.warnings) line += "; Warning: " + each;
  return kube::Printable(line, kLongestText);
}

}  // namespace deployment_controller::explain
