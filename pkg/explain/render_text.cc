#include <algorithm>
#include <sstream>

#include "explain/render.h"
#include "kube/util/duration.h"
#include "kube/util/text.h"

namespace deployment_controller::explain {
namespace {

using Row = std::vector<std::string>;
using std::to_string;

std::string Paint(const std::string& text, State state, bool colour) {
  if (!colour) return text;
  const bool bad = state == State::kStalled || state == State::kFailed;
  return (bad                         ? "\033[1;31m"
          : state == State::kComplete ? "\033[32m"
                                      : "\033[33m") +
         text + "\033[0m";
}

std::vector<std::string> Align(const std::vector<Row>& rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::vector<std::string> lines;
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      line += row[i] + std::string(widths[i] - row[i].size() + 2, ' ');
    }
    lines.push_back(kube::Printable(line.erase(line.find_last_not_of(' ') + 1), 4096));
  }
  return lines;
}

std::string Join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) joined.append(joined.empty() ? "" : separator).append(part);
  return joined;
}

std::vector<Row> Facts(const Explanation& e) {
  std::vector<Row> rows;
  for (const NextStep& step : e.next) {
    rows.push_back({rows.empty() ? "Next" : "", step.action + ", because " + step.reason});
  }
  if (!e.waiting_for.empty()) rows.push_back({"Waiting for", e.waiting_for});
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
  if (e.recreate) {
    rows.push_back({"Strategy", "Recreate: one version at a time"});
    return rows;
  }
  rows.push_back({"Surge", to_string(e.requested) + " requested, at most " +
                               to_string(e.desired + e.max_surge) + " (maxSurge " +
                               to_string(e.max_surge) + ")"});
  rows.push_back({"Availability", to_string(e.available) + " available, at least " +
                                      to_string(e.desired - e.max_unavailable) +
                                      " (maxUnavailable " + to_string(e.max_unavailable) + ")"});
  return rows;
}

std::vector<Row> RevisionRows(const std::vector<Revision>& revisions) {
  std::vector<Row> rows = {{"REVISION", "REPLICASET", "SIZE", "AVAILABLE", "IMAGES"}};
  for (const Revision& each : revisions) {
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
  if (e.last_failure)
    lines.push_back("Last failure: " + e.last_failure->reason + ": " + e.last_failure->message);
  return lines;
}

std::string CauseOf(const Explanation& e) {
  if (e.stall) return e.stall->ReasonName() + ": " + e.stall->message;
  if (e.last_failure && e.state != State::kProgressing)
    return e.last_failure->reason + ": " + e.last_failure->message;
  if (!e.next.empty()) return "next: " + e.next.front().action;
  return e.waiting_for.empty() ? "" : "waiting for " + e.waiting_for;
}

}  // namespace

std::string_view ToString(State state) {
  constexpr std::string_view kNames[] = {"stalled",  "failed",      "paused",
                                         "deleting", "progressing", "complete"};
  return kNames[static_cast<size_t>(state)];
}

std::string RenderText(const Explanation& explanation, bool colour) {
  std::string headline(ToString(explanation.state));
  if (explanation.stall) headline.append(": ").append(explanation.stall->ReasonName());
  if (explanation.state == State::kFailed) headline += ": " + explanation.progress_reason;
  if (explanation.state == State::kComplete && explanation.last_failure)
    headline += ", after a failed release";

  std::string text = kube::Printable(explanation.ns + '/' + explanation.name) + ' ' +
                     Paint(kube::Printable(headline), explanation.state, colour) + '\n';
  for (const std::string& line : CauseLines(explanation))
    text += kube::Printable(line, 4096) + '\n';
  text += '\n' + Join(Align(Facts(explanation)), "\n") + '\n';
  if (!explanation.revisions.empty()) {
    text += '\n' + Join(Align(RevisionRows(explanation.revisions)), "\n") + '\n';
  }
  if (!explanation.commands.empty()) text += '\n';
  for (const Command& each : explanation.commands)
    text += each.purpose + ":\n  " + kube::Printable(each.line) + '\n';
  return text;
}

std::string RenderTable(const std::vector<Explanation>& explanations, bool colour) {
  std::vector<Row> rows = {{"NAME", "STATE", "UPDATED", "AVAILABLE", "CAUSE"}};
  for (const Explanation& e : explanations) {
    const std::string of = '/' + to_string(e.desired);
    rows.push_back({e.name, std::string(ToString(e.state)), to_string(e.updated) + of,
                    to_string(e.available) + of, CauseOf(e)});
  }
  std::vector<std::string> lines = Align(rows);
  // Painted afterwards, since escape sequences take no room.
  const size_t column = lines.front().find("STATE");
  for (size_t i = 1; i < lines.size(); ++i) {
    const std::string& state = rows[i][1];
    lines[i].replace(column, state.size(), Paint(state, explanations[i - 1].state, colour));
  }
  return Join(lines, "\n") + '\n';
}

}  // namespace deployment_controller::explain
