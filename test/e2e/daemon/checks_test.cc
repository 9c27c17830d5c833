// The example checks of deploy/checks, on a real Prometheus that scrapes the simulated pods or
// a real Traefik.

#include <csignal>

#include "test/e2e/daemon/canary_fixture.h"
#include "test/e2e/daemon/scraper.h"
#include "test/support/cluster/gateway.h"
#include "test/support/cluster/programs.h"

namespace kube::test {
namespace {

std::string WithChecks(const std::string& plan, const std::string& checks) {
  Json patch;
  patch["metadata"]["annotations"]["deployment-controller.io/checks"] = checks;
  return WithPlan(plan, patch.dump());
}

class Checks : public PlanTest {
 protected:
  Scraper& prometheus() const {
    static Scraper shared(plane.pod_metrics_port());
    return shared;
  }

  // Writes an example with `more` at its end, and returns the flag that names it.
  std::string WriteExample(const std::string& name, const Scraper& server,
                           const std::string& more = "") const {
    return "--checks-file=" + folder_.Write("checks.yaml", ExampleChecks(name, server) + more);
  }

  std::string WriteChecks(const std::string& more = "") const {
    return WriteExample("http.yaml", prometheus(), more);
  }

  Outcome Subcommand(std::vector<std::string> words) const {
    words.insert(words.begin(), Daemon::Program());
    words.insert(words.end(),
                 {"--kubeconfig=" + plane.admin_kubeconfig(), "--namespace=" + tenant.ns()});
    return RunToEnd({words});
  }

 private:
  TempDir folder_;
};

TEST_F(Checks, AGoodVersionPassesAndBadOnesAreTakenBack) {
  Daemon& daemon = StartDaemon({WriteChecks()});
  // The pods of all its revisions begin with the same 58 characters.
  const std::string long_name(60, 'l');
  const std::string limits = "error-rate < 5%, latency < 1.5x, latency-p99 < 0.3";
  Deploy("good.v1", 4, WithChecks("25% 1s, 50% 1s", limits));
  for (const std::string& name : {std::string("failing"), long_name}) {
    Deploy(name, 4, WithChecks("25% 10m", limits));
  }
  // A slow version is beyond both limits on latency, and either may be the first to tell.
  Deploy("slow", 4, WithChecks("25% 10m", "error-rate < 5%, latency < 1.5x"));
  Deploy("slow-tail", 4, WithChecks("25% 10m", "error-rate < 5%, latency-p99 < 0.3"));
  // Its pods would match if the dot in the other's name stood for any character.
  tenant.Create("good-v1", 2, "app:http-errors-100");

  tenant.SetImage("good.v1", "app:2");
  tenant.SetImage("failing", "app:http-errors-20");
  tenant.SetImage("slow", "app:http-slow");
  tenant.SetImage("slow-tail", "app:http-slow");
  tenant.SetImage(long_name, "app:http-errors-20");
  for (const std::string& name : {std::string("failing"), long_name}) {
    const std::string message = tenant.AwaitReason(name, kCanary, "Aborted");
    EXPECT_TRUE(Mentions(message, "The check \"error-rate < 5%\" failed: the canary has "));
    EXPECT_TRUE(Mentions(message, "and stable has 0% (0 of "));
    tenant.AwaitSizes(name, {{"app:1", 4}});
  }
  EXPECT_TRUE(Mentions(tenant.AwaitReason("slow", kCanary, "Aborted"),
                       "\"latency < 1.5x\" failed: the canary has 0.4, and stable has 0.04."));
  EXPECT_TRUE(Mentions(tenant.AwaitReason("slow-tail", kCanary, "Aborted"),
                       "\"latency-p99 < 0.3\" failed: the canary has 0.4"));
  tenant.AwaitComplete("good.v1");

  const Json result =
      At(Json::parse(Subcommand({"explain", "failing", "-o", "json"}).out), "/checks/results/0");
  EXPECT_EQ(TextAt(result, "/standing"), "failed");
  EXPECT_NEAR(At(result, "/canary/result").get<double>(), 0.2, 0.05);
  EXPECT_EQ(At(result, "/stable/result"), 0);
  EXPECT_EQ(daemon.Metric("deployment_controller_canary_aborts_total", "check"), 4);
  EXPECT_GT(daemon.Metric("deployment_controller_check_queries_total", "result=\"ok\""), 0);
  EXPECT_TRUE(
      Eventually([&] { return daemon.Metric("deployment_controller_checked_holds") == 0; }));
}

TEST_F(Checks, WithoutEvidenceAStepWaitsUntilItsDeadlineButAnOutageStopsThat) {
  StartDaemon({WriteChecks()});
  Deploy("thin", 2, WithChecks("1 1s", "error-rate < 0.001%"));
  tenant.Create("outage", 2, "app:1-http-errors", WithChecks("1 1s", "error-rate < 5%"));
  tenant.AwaitComplete("outage");
  tenant.SetImage("thin", "app:2");
  tenant.SetImage("outage", "app:2-http-errors");

  EXPECT_TRUE(
      ComesToMention([&] { return tenant.AwaitReason("outage", kCanary, "AwaitingEvidence"); },
                     "waits for an outage of both versions to end"));
  EXPECT_TRUE(ComesToMention([&] { return Subcommand({"explain", "thin"}).out; }, "needs about 9"));
  tenant.Edit("outage", kShortDeadline);
  tenant.Edit("thin", kShortDeadline);
  EXPECT_TRUE(Mentions(tenant.AwaitReason("thin", kCanary, "Aborted"), "more requests"));
  EXPECT_TRUE(Throughout(seconds(3),
                         [&] { return tenant.Reason("outage", kCanary) == "AwaitingEvidence"; }));

  EXPECT_TRUE(Mentions(tenant.AwaitReason("outage", kStalled, "StableBeyondLimit"),
                       "waits at step 1 of 1"));
  EXPECT_TRUE(Mentions(Subcommand({"explain", "outage"}).out, "promote outage --revision=2"));

  // Stable is within this limit, so the outage is over.
  tenant.Edit("outage", WithChecks("1 1s", "error-rate < 50%"));
  tenant.AwaitComplete("outage");
}

TEST_F(Checks, ATeamsOwnMetricFailsAPausedCanaryAndChecksWithoutAPlanGetAWarning) {
  StartDaemon({WriteChecks(R"(  coded:
    parameters: [metric, code]
    bad: sum(increase($metric{namespace="$namespace", pod=~"$pods", code=~"$code"}[$window]))
    total: sum(increase($metric{namespace="$namespace", pod=~"$pods"}[$window]))
  overall: {value: 'count(http_requests_total{namespace="$namespace"})'}
)")});
  Deploy("web", 2, WithChecks("0.5% 1d", "latency < 300ms"));
  tenant.SetImage("web", "app:http-errors-50");
  tenant.AwaitReason("web", kCanary, "Baking");
  tenant.Edit("web", R"({"spec": {"paused": true}})");
  tenant.Edit("web", WithChecks("0.5% 1d", "coded(metric=http_requests_total, code=5..) < 5%"));
  EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kCanary, "Aborted"),
                       "\"coded(code=5.. metric=http_requests_total) < 5%\" failed"));
  tenant.AwaitSizes("web", {{"app:1", 2}});
  EXPECT_TRUE(Mentions(Subcommand({"explain", "web"}).out,
                       "coded(code=5.. metric=http_requests_total) < 5%  "));

  Deploy("blind", 2, WithChecks("1 1s", "overall < 2x"));
  tenant.SetImage("blind", "app:2");
  EXPECT_TRUE(Mentions(tenant.AwaitReason("blind", kStalled, "InvalidPlan"), "neither $pods"));
  Deploy("planless", 1, WithChecks("none", "latency < 1"));
  EXPECT_TRUE(Mentions(Subcommand({"explain", "planless"}).out, "has checks but no canary plan"));
}

TEST_F(Checks, AMisspeltMetricOrLabelOfErrorsPassesNothing) {
  StartDaemon({WriteChecks(R"(  labelled:
    parameters: [label]
    bad: sum(increase(http_requests_total{namespace="$namespace", pod=~"$pods", $label=~"5.."}[$window]))
    total: sum(increase(http_requests_total{namespace="$namespace", pod=~"$pods"}[$window]))
  lazy:
    bad: sum(increase(rare_errors_total{namespace="$namespace", pod=~"$pods"}[$window])) or vector(0)
    total: sum(increase(http_requests_total{namespace="$namespace", pod=~"$pods"}[$window]))
)")});
  Deploy("metric", 2, WithChecks("1 1s", "ratio(bad=htp_errors total=http_requests_total) < 20%"));
  Deploy("label", 2, WithChecks("1 1s", "labelled(label=status) < 20%"));
  Deploy("sound", 2, WithChecks("1 1s", "labelled(label=code) < 20%, lazy < 20%"));
  for (const char* name : {"metric", "label"}) tenant.SetImage(name, "app:2-http-errors");
  tenant.SetImage("sound", "app:2");

  tenant.AwaitComplete("sound");
  for (const char* name : {"metric", "label"}) {
    EXPECT_TRUE(
        ComesToMention([&] { return tenant.AwaitReason(name, kCanary, "AwaitingEvidence"); },
                       "the query for errors names a metric or a label"));
  }
}

TEST_F(Checks, AFrozenPrometheusDelaysNeitherOtherWorkNorTheExit) {
  const std::string flag = WriteChecks();
  Daemon& first = StartDaemon({flag});
  Deploy("web", 2, WithChecks("1 1s", "error-rate < 5%"));
  {
    prometheus().process().Signal(SIGSTOP);
    const std::shared_ptr<void> thaw(nullptr,
                                     [this](void*) { prometheus().process().Signal(SIGCONT); });
    tenant.SetImage("web", "app:2");
    EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kCanary, "AwaitingEvidence"), "error-rate"));
    Deploy("plain", 2);
    EXPECT_EQ(first.Terminate(), 0);
  }
  StartDaemon({flag});
  tenant.AwaitComplete("web");
}

TEST_F(Checks, AnUnknownCheckHoldsTheReleaseUntilTheFileDefinesIt) {
  Daemon& daemon = StartDaemon({WriteChecks()});
  Deploy("web", 2, WithChecks("1 1s", "happiness > 3"));
  tenant.SetImage("web", "app:2");
  EXPECT_TRUE(Mentions(tenant.AwaitReason("web", kStalled, "InvalidPlan"), "\"happiness > 3\""));

  WriteChecks("  happiness: {valeu: vector(4)}\n");
  EXPECT_TRUE(ComesToMention([&] { return daemon.Log(); }, ": valeu is not a known key"));
  EXPECT_EQ(daemon.Metric("deployment_controller_checks_file_valid"), 0);
  WriteChecks("  happiness: {value: vector(4)}\n");
  tenant.AwaitComplete("web");
}

TEST_F(Checks, TraefiksMetricsJudgeTheTwoSidesOfARoute) {
  Gateway gateway(plane, tenant.ns());
  const Scraper scraper(gateway.metrics_port());
  AddDeployedRoles(plane, account, "routes");
  StartDaemon({WriteExample("traefik.yaml", scraper), "--route-drain-time=1s"});
  Deploy("web", 2, WithChecks("50% 1s", "error-rate < 10%, latency < 100x"));
  plane.api().Create({kServices, tenant.ns()}, Json::parse(R"({"metadata": {"name": "web"},
    "spec": {"selector": {"app": "web"}, "ports": [{"port": 80}]}})"));
  plane.api().Create({kHttpRoutes, tenant.ns()}, Json::parse(R"({
    "apiVersion": "gateway.networking.k8s.io/v1", "kind": "HTTPRoute", "metadata": {"name": "web"},
    "spec": {
      "parentRefs": [{"group": "gateway.networking.k8s.io", "kind": "Gateway", "name": "front"}],
      "rules": [{
        "matches": [{"path": {"type": "PathPrefix", "value": "/"}}],
        "backendRefs": [{"group": "", "kind": "Service", "name": "web", "port": 80, "weight": 1}]}]
    }})"));
  tenant.Edit("web", R"({"metadata": {"annotations": {
                          "deployment-controller.io/route": "httproute/web"}}})");
  gateway.KeepAsking();

  tenant.SetImage("web", "app:http-errors");
  const std::string message = tenant.AwaitReason("web", kCanary, "Aborted");
  EXPECT_TRUE(Mentions(message, "\"error-rate < 10%\" failed: the canary has 100% ("));
  EXPECT_TRUE(Mentions(message, "and stable has 0% (0 of "));
  tenant.SetImage("web", "app:2");
  tenant.AwaitComplete("web");
}

TEST_F(Checks, PreflightRunsEachCheck) {
  StartDaemon();
  Deploy("web", 2);
  const auto preflight = [&](const std::string& more) {
    return Subcommand(
        {"preflight", "--mode=shadow", "--metrics-bind-address=0", WriteChecks(more)});
  };
  EXPECT_TRUE(Eventually([&] {
    const Outcome outcome = preflight("");
    return outcome.exit_code == 0 && !Mentions(outcome.err, "Check");
  }));

  const Outcome outcome = preflight(R"(
  broken: {value: "sum(up"}
  misspelt: {value: 'sum(http_request{namespace="$namespace", pod=~"$pods"})'}
  mislabelled:
    bad: sum(increase(http_requests_total{namespace="$namespace", pod=~"$pods", status="500"}[$window]))
    total: sum(increase(http_requests_total{namespace="$namespace", pod=~"$pods"}[$window]))
  unsummed: {value: 'http_requests_total{namespace="$namespace", pod=~"$pods"}'}
)");
  EXPECT_EQ(outcome.exit_code, 1);
  for (const char* finding :
       {"[WARNING ChecksFile]: a query of the check broken lacks $namespace",
        "[ERROR CheckQueries]: the check broken: Prometheus rejected the query: ", "parse error",
        "[WARNING CheckQueries]: the check misspelt: the query found no series",
        "[WARNING CheckQueries]: the query bad of the check mislabelled names a metric or a label",
        "[WARNING CheckQueries]: the check unsummed: the query found several series"}) {
    EXPECT_TRUE(Mentions(outcome.err, finding));
  }
  EXPECT_TRUE(Mentions(preflight("typo: 1").err, "[ERROR ChecksFile]: "));
}

}  // namespace
}  // namespace kube::test
