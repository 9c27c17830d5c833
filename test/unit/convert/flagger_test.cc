#include "rollout/records/canary_plan.h"
#include "test/unit/convert/conversion.h"

namespace deployment_controller::convert {
namespace {

const std::string kTarget = Manifest("apps/v1", "Deployment", "web", "replicas: 0, " + kPods);
const std::string kGatewayRefs = "gatewayRefs: [{name: front}], ";

std::string CanaryWith(const std::string& analysis, const std::string& provider = "istio",
                       const std::string& service = "") {
  return kTarget +
         Manifest("flagger.app/v1beta1", "Canary", "web",
                  "provider: '" + provider +
                      "', targetRef: {kind: Deployment, name: web}, service: {" + service +
                      "port: 80, targetPort: 8080}, analysis: {" + analysis + '}');
}

// The target's pods have the label app: frontend. `spec` has the Canary's further members.
std::string FrontendCanaryWith(const std::string& spec) {
  return Manifest("apps/v1", "Deployment", "web",
                  "minReadySeconds: 60, selector: {matchLabels: {app: frontend}}") +
         Manifest("flagger.app/v1beta1", "Canary", "web",
                  "targetRef: {name: web}, service: {port: 80}, " + spec);
}

TEST(Flagger, TurnsWeightsAndHooksIntoAPlan) {
  const auto hook = [](const std::string& type) {
    return "stepWeights: [10, 20, 30], webhooks: [{name: ask, url: 'http://hunter2', type: " +
           type + "}]";
  };
  const std::pair<std::string, const char*> cases[] = {
      {"interval: 1s, stepWeight: 20, maxWeight: 50", "20% 10s, 40% 10s, 60% 10s"},
      {"stepWeight: 60", "60% 1m, 100% 1m"},
      {"interval: 30s, iterations: 10", "preview 5m, 100% 30s"},
      {"iterations: 2, webhooks: [{name: ask}]", "preview 2m, preview manual, 100% 1m"},
      {hook("pre-rollout"), "preview manual, 10% 1m, 20% 1m, 30% 1m"},
      {hook("confirm-promotion"), "10% 1m, 20% 1m, 30% 1m, 30% manual"},
      {hook("rollout"), "10% 1m, 10% manual, 20% 1m, 30% 1m, 30% manual"},
      {hook("confirm-traffic-increase"),
       "preview manual, 10% 1m, 10% manual, 20% 1m, 20% manual, 30% 1m, 30% manual"},
      {hook("event"), "10% 1m, 20% 1m, 30% 1m"},
  };
  for (const auto& [analysis, plan] : cases) {
    const Conversion done(CanaryWith(analysis));
    EXPECT_EQ(done.Setting("canary"), plan);
    EXPECT_EQ(done.notes.find("\"ask\"") == std::string::npos,
              analysis.find("ask") == std::string::npos);
    EXPECT_THAT(done.notes, Not(HasSubstr("hunter2")));
  }
}

TEST(Flagger, KeepsTheWholeTimeOfTooManySteps) {
  const auto plan = rollout::ParseCanaryPlan(
      Conversion(CanaryWith("stepWeight: 1, maxWeight: 70")).Setting("canary"));
  ASSERT_TRUE(plan);
  kube::Duration total{0};
  for (const rollout::CanaryStep& step : *plan) total += step.hold.value();
  EXPECT_EQ(total, std::chrono::minutes(70));
  EXPECT_EQ(plan->front().ToString(), "1% 2m");
}

TEST(Flagger, KeepsTheUnitsOfBuiltInMetrics) {
  const std::string metrics =
      "stepWeight: 100, metrics: [{name: request-success-rate, threshold: 99}, {name: "
      "request-duration, interval: 30s, thresholdRange: {max: 500}}]";
  const Conversion istio(CanaryWith(metrics));
  EXPECT_THAT(
      istio.Setting("checks"),
      ::testing::MatchesRegex(
          "request-success-rate-.{6} > 98.999999999, request-duration-.{6} < 500.000000001"));
  EXPECT_THAT(
      istio.checks,
      HasSubstr(
          R"(100 * sum(rate(istio_requests_total{reporter="destination", destination_workload_namespace="$namespace", pod=~"$pods", response_code!~"5.*"}[1m])) /)"));
  EXPECT_THAT(Conversion(CanaryWith(metrics, "gatewayapi:v1")).checks,
              HasSubstr(R"(kubernetes_pod_name=~"$pods"}[30s]))) * 1000)"));
  for (const char* provider : {"", "nginx"})
    EXPECT_EQ(Conversion(CanaryWith(metrics, provider)).Setting("canary"), "100% 1m, 100% manual");
}

TEST(Flagger, ConvertsATemplateOnlyIfItMeasuresTheCanarysOwnPods) {
  const std::pair<std::string, bool> cases[] = {
      {R"q(pod=~"{{ target }}-[0-9a-zA-Z]+(-[0-9a-zA-Z]+)", code="{{ variables.code }}")q", true},
      {R"(deployment="{{ target }}", direction="inbound")", true},
      {R"(pod=~"{{ target }}-.*")", false},
      {R"(reporter="source", destination_workload="{{ target }}")", false},
      {R"(service="{{ service }}-canary")", false},
      {R"(app="web")", false},
  };
  for (const auto& [labels, converts] : cases) {
    SCOPED_TRACE(labels);
    const Conversion done(
        CanaryWith("stepWeight: 100, metrics: [{name: m, templateRef: {name: t, namespace: ops}, "
                   "templateVariables: {code: '404'}, threshold: 5}]") +
        Manifest("flagger.app/v1beta1", "MetricTemplate", "t, namespace: ops",
                 "provider: {type: prometheus, address: 'http://prom'}, query: 'sum(e{" + labels +
                     "})'"));
    EXPECT_EQ(done.Setting("canary"), converts ? "100% 1m" : "100% 1m, 100% manual");
    EXPECT_EQ(done.checks.find("pod=~\"$pods\"") != std::string::npos, converts);
    EXPECT_THAT(done.text, Not(HasSubstr("MetricTemplate")));
  }
}

TEST(Flagger, WritesTheServiceAndTheRouteThatFlaggerMade) {
  const Conversion done(CanaryWith(
      "iterations: 1, match: [{headers: {x-try: {exact: insider}}}]", "gatewayapi:v1",
      kGatewayRefs + "portDiscovery: true, hosts: [shop.test], match: [{uri: {prefix: /api}}], "));
  EXPECT_EQ(done.Setting("route"), "httproute/web");
  EXPECT_EQ(done.Setting("testers"), "x-try: insider");
  EXPECT_TRUE(done.First("Deployment")["spec"]["replicas"].IsNull());
  EXPECT_EQ(ToYaml(done.First("Service")["spec"]),
            "selector:\n  app: web\nports:\n- name: http\n  port: 80\n  targetPort: 8080\n- name: "
            "admin\n  port: 9090\n  targetPort: 9090\n");
  EXPECT_EQ(ToYaml(done.First("HTTPRoute")["spec"]), R"(parentRefs:
- name: front
hostnames:
- shop.test
rules:
- matches:
  - path:
      type: PathPrefix
      value: "/api"
  backendRefs:
  - name: web
    port: 80
)");
}

TEST(Flagger, TakesARouteWithFiltersOnlyFromTheCluster) {
  const std::string canary =
      CanaryWith("stepWeight: 50", "gatewayapi:v1", kGatewayRefs + "rewrite: {uri: /}, ");
  EXPECT_THAT(ErrorOf(canary), HasSubstr("spec.service.rewrite may shape the HTTPRoute"));

  const std::string owned = ", uid: u, ownerReferences: [{kind: Canary, controller: true}]";
  const Conversion done(canary +
                        Manifest("apps/v1", "Deployment", "web-primary" + owned, "replicas: 7") +
                        ServiceNamed("web-primary" + owned) +
                        Manifest("v1", "Service", "web" + owned, "selector: {app: web-primary}") +
                        Manifest("gateway.networking.k8s.io/v1", "HTTPRoute", "web" + owned,
                                 "rules: [{filters: [{type: URLRewrite}], backendRefs: [{name: "
                                 "web-primary, weight: 100}, {name: web-canary, weight: 0}]}]"));
  EXPECT_THAT(done.Names(),
              ::testing::ElementsAre("Deployment/web", "Service/web", "HTTPRoute/web"));
  EXPECT_THAT(done.text, AllOf(Not(HasSubstr("primary")), Not(HasSubstr("ownerReferences"))));
  EXPECT_EQ(done.First("Deployment")["spec"]["replicas"].text, "7");
  EXPECT_EQ(ToYaml(done.First("HTTPRoute")["spec"]["rules"]),
            "- filters:\n  - type: URLRewrite\n  backendRefs:\n  - name: web\n");
}

TEST(Flagger, LeavesTheCanaryOfADaemonSetAlone) {
  const Conversion done(Manifest("flagger.app/v1beta1", "Canary", "agent",
                                 "targetRef: {kind: DaemonSet, name: agent}"));
  EXPECT_THAT(done.Names(), ::testing::ElementsAre("Canary/agent"));
  EXPECT_THAT(done.notes, HasSubstr("it stays as it is"));
}

TEST(Flagger, RefusesAnUnknownFieldOfTheAnalysis) {
  for (const char* analysis : {"metric: [{name: m}]", "webhook: [{name: w}]"})
    EXPECT_THAT(ErrorOf(CanaryWith(analysis)), HasSubstr("may be a misspelt safeguard"));
  EXPECT_THAT(Conversion(CanaryWith("stepWeight: 50, mirror: true")).notes,
              HasSubstr("mirror is not carried over"));
}

TEST(Flagger, GatesAQueryByTheTargetsOwnLabel) {
  const Conversion done(FrontendCanaryWith(
      R"(analysis: {stepWeight: 100, metrics: [{name: m, threshold: 1, query: 'sum(e{app="frontend"})'}]})"));
  EXPECT_EQ(done.Setting("canary"), "100% 1m, 100% manual");
}

TEST(Flagger, FitsAPlanWithoutLosingAGateOrTime) {
  const Conversion done(CanaryWith(
      "stepWeight: 2, maxWeight: 50, webhooks: [{name: ask, type: confirm-traffic-increase}]"));
  EXPECT_THAT(done.Setting("canary"),
              AllOf(::testing::StartsWith("preview manual, 2% 1m, 2% manual, 4% 1m"),
                    ::testing::EndsWith("46% manual, 48% 2m, 48% manual, 50% manual")));
  EXPECT_THAT(done.notes, HasSubstr("a plan has at most 50 steps"));
}

TEST(Flagger, KeepsTheApprovalAndTheRollbackOfASkippedAnalysis) {
  const auto skipped = [](const std::string& type) {
    return Conversion(
        FrontendCanaryWith("skipAnalysis: true, progressDeadlineSeconds: 60, analysis: {webhooks: "
                           "[{name: ask, type: " +
                           type + "}]}"));
  };
  EXPECT_EQ(skipped("confirm-rollout").Setting("canary"), "preview manual");
  const Conversion unplanned = skipped("pre-rollout");
  EXPECT_EQ(unplanned.Setting("canary"), "");
  EXPECT_EQ(unplanned.Setting("on-failure"), "restore");
  EXPECT_EQ(unplanned.First("Deployment")["spec"]["progressDeadlineSeconds"].text, "120");
}

TEST(Flagger, NotesEachSelectorOfThePrimarysPods) {
  const std::pair<std::string, const char*> cases[] = {
      {"Service", "selector: {app: frontend-primary}"},
      {"PodDisruptionBudget", "selector: {matchLabels: {app: frontend-primary}}"},
      {"NetworkPolicy",
       "ingress: [{from: [{podSelector: {matchExpressions: [{key: app, operator: In, values: "
       "[frontend-primary]}]}}]}]"},
      {"PrometheusRule", R"(expr: 'up{app="frontend-primary"}')"},
  };
  for (const auto& [kind, spec] : cases) {
    EXPECT_THAT(
        Conversion(FrontendCanaryWith("") + Manifest("v1", kind, "other", spec)).notes,
        HasSubstr(kind + " other: it selects Flagger's primary by \"app=frontend-primary\""));
  }
}

TEST(Flagger, GivesItsSettingsToAServiceOfTheInput) {
  const std::string canary = CanaryWith(
      "stepWeight: 50", "istio", "headless: true, apex: {annotations: {internal: 'true'}}, ");
  const Conversion done(canary +
                        Manifest("v1", "Service", "web", "ports: [{port: 80}, {port: 81}]"));
  EXPECT_EQ(done.First("Service")["metadata"]["annotations"]["internal"].text, "true");
  EXPECT_EQ(done.First("Service")["spec"]["clusterIP"].text, "None");
  EXPECT_THAT(done.notes, HasSubstr("this port is left out"));

  const Conversion balanced(
      canary +
      Manifest("v1", "Service", "web", "type: LoadBalancer, ports: [{port: 80, nodePort: 30080}]"));
  EXPECT_THAT(balanced.text, AllOf(HasSubstr("nodePort: 30080"), Not(HasSubstr("clusterIP"))));
  EXPECT_THAT(balanced.notes, HasSubstr("headless is not carried over"));
}

}  // namespace
}  // namespace deployment_controller::convert
