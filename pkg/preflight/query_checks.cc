#include "preflight/query_checks.h"

#include "analysis/error_series.h"
#include "analysis/prometheus.h"
#include "analysis/result_text.h"

namespace deployment_controller::preflight {
namespace {

using analysis::Lack;
using Variable = analysis::Query::Variable;

constexpr std::chrono::minutes kTrialWindow(5);

// Mistakes that Prometheus would not object to.
Findings CheckVariables(const analysis::ChecksFile& file) {
  Findings findings;
  for (const auto& [name, check] : file.checks) {
    const auto each_uses = [&each = check](Variable variable) {
      return each.value.Uses(variable) && (!each.total || each.total->Uses(variable));
    };
    const auto warn = [&, &title = name](const char* problem, const char* remedy) {
      findings.push_back(Warning("a query of the check " + title + problem, remedy));
    };
    if (!each_uses(Variable::kNamespace)) {
      warn(" lacks $namespace, so it may read the metrics of other tenants",
           "add namespace=\"$namespace\"");
    }
    if (!check.TellsVersionsApart()) {
      warn(" lacks $pods and $services, so it cannot tell the canary from stable",
           "add pod=~\"$pods\"");
    }
    if (const std::string flaw = check.Flaw(); !flaw.empty()) {
      findings.push_back(Warning("a query of the check " + name + ' ' + flaw,
                                 "mend it. Until then, a plan that names this check is invalid"));
    } else if (check.total && check.total->TakesRate()) {
      warn(" takes a rate, so its counts are too low to be evidence", "use increase in its place");
    }
    if (check.total && !each_uses(Variable::kWindow)) {
      warn(" lacks $window, so it does not count the requests of one hold",
           "use sum(increase(...[$window]))");
    }
  }
  return findings;
}

// Whether all other queries would fail in the same way.
bool IsAboutTheServer(Lack lack) {
  return lack == Lack::kUnreachable || lack == Lack::kDenied || lack == Lack::kRedirected;
}

Finding FindingOf(const std::string& name, const analysis::Answer& answer, const std::string& ns) {
  std::string problem = "the check " + name + ": " + std::string(Describe(answer.lack));
  if (answer.lack == Lack::kEmpty) {
    return Warning(problem + " for any pod of the namespace " + ns,
                   "see that its metrics and labels exist, or give a --namespace that has them");
  }
  if (answer.lack == Lack::kSeveralSeries) return Warning(problem, "put sum() or avg() around it");
  if (answer.lack == Lack::kNotANumber) {
    return Warning(problem, "that is to be expected only if the namespace " + ns + " is idle");
  }
  problem += ": " + (answer.complaint.empty() ? answer.error : answer.complaint);
  return Failure(problem, answer.lack == Lack::kRejected
                              ? "mend the query"
                              : "see to the settings under prometheus, and run this where the "
                                "daemon will run");
}

Findings RunQueries(const analysis::ChecksFile& file, const std::string& ns,
                    const std::string& user_agent, const std::stop_token& stop) {
  const auto prometheus = analysis::Prometheus::Connect(file.prometheus, user_agent);
  if (!prometheus) return {Failure(prometheus.error().message, "mend the checks file")};
  const analysis::Subject subject{.ns = ns, .deployment = "preflight", .whole_namespace = true};
  const auto send = [&](const std::string& query) {
    return prometheus->Ask({.query = query}, stop);
  };
  Findings findings;
  for (const auto& [name, check] : file.checks) {
    analysis::Arguments arguments;
    for (const std::string& parameter : check.parameters) {
      arguments[parameter] = check.Admits(parameter, "a") ? "preflight" : "1";
    }
    const auto ask = [&](const analysis::Query& query) {
      return send(query.Expand(subject, kTrialWindow, arguments));
    };
    analysis::Answer answer = ask(check.value);
    // A healthy service has no series for `bad`.
    const bool has_no_errors = answer.lack == Lack::kEmpty;
    if (check.total && (answer.lack == Lack::kNone || has_no_errors)) answer = ask(*check.total);
    if (has_no_errors && answer.lack == Lack::kNone && arguments.empty() &&
        LookForErrorSeries(check.value, subject, {}, send) == Lack::kNoErrorSeries) {
      findings.push_back(Warning("the query bad of the check " + name +
                                     " names a metric or a label that the namespace " + ns +
                                     " has not had for a week, so no canary can pass",
                                 "mend its spelling. `or vector(0)` turns this guard off, so add "
                                 "that only to a query that you have seen count errors"));
    }
    if (answer.lack == Lack::kRejected && !arguments.empty()) {
      findings.push_back(
          Warning("the check " + name +
                      " was rejected with made-up values for its parameters: " + answer.complaint,
                  "mend the query, unless those values are the cause"));
      continue;
    }
    // No Deployment, and no metric, has the name that we made up.
    const bool expected =
        answer.lack == Lack::kEmpty && (check.Uses(Variable::kDeployment) || !arguments.empty());
    if (answer.lack != Lack::kNone && !expected) findings.push_back(FindingOf(name, answer, ns));
    if (IsAboutTheServer(answer.lack)) break;
  }
  return findings;
}

}  // namespace

std::vector<Check> QueryChecks(const std::string& path, const std::string& ns,
                               const std::string& user_agent, const std::stop_token& stop) {
  if (path.empty()) return {};
  const kube::Result<analysis::ChecksFile> file = analysis::LoadChecksFile(path);
  const auto read = [file] {
    if (file) return CheckVariables(*file);
    return Findings{Failure(file.error().message, "mend it, or name another by --checks-file")};
  };
  const auto run = [=] {
    if (file) return RunQueries(*file, ns, user_agent, stop);
    return Findings{Warning("not checked", "mend ChecksFile first")};
  };
  return {{"ChecksFile", read}, {"CheckQueries", run}};
}

}  // namespace deployment_controller::preflight
