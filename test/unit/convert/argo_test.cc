#include "convert/host_name.h"
#include "test/unit/convert/conversion.h"

namespace deployment_controller::convert {
namespace {

using ::testing::ElementsAre;

const std::string kThroughGateway =
    "stableService: web, canaryService: web-next, trafficRouting: {plugins: "
    "{argoproj-labs/gatewayAPI: {httpRoute: web}}}, ";

std::string JobTemplate(const std::string& command) {
  return Manifest("argoproj.io/v1alpha1", "AnalysisTemplate", "smoke",
                  "args: [{name: host}, {name: port, value: '80'}], metrics: [{name: Smoke Test, "
                  "provider: {job: {spec: "
                  "{template: {spec: {containers: [{name: test, command: [" +
                      command + "]}]}}}}}}]");
}

const std::string kSmokeTest =
    "{templates: [{templateName: smoke}], args: [{name: host, value: web-next}]}";

TEST(Argo, TurnsStepsIntoAPlan) {
  const struct {
    const char* name;
    std::string canary;
    const char *plan, *note;
  } cases[] = {
      {"pauses hold at the last weight",
       "steps: [{setWeight: 20}, {pause: {}}, {pause: {duration: 90}}, {setWeight: 50}, {pause: "
       "{duration: 1h}}]",
       "20% manual, 20% 1m30s, 50% 1h", ""},
      {"a weight needs no pause", "steps: [{setWeight: 10}, {setWeight: 50}, {setWeight: 100}]",
       "10% 0s, 50% 0s", ""},
      {"an empty pause is a gate", "steps: [{setWeight: 20.0}, {pause: }]", "20% manual", ""},
      {"two pauses are two gates", "steps: [{setWeight: 20}, {pause: {}}, {pause: {}}]",
       "20% manual, 20% manual", ""},
      {"a gate that convert adds joins them",
       "analysis: {templates: [{templateName: lost}]}, steps: [{setWeight: 5}, {audit: {}}, "
       "{pause: {}}, {pause: {}}]",
       "5% manual, 5% manual", "audit"},
      {"no steps are no plan", "maxSurge: 1", "", ""},
      {"a first pause has one pod", "steps: [{pause: {}}]", "1 manual", "comes before any weight"},
      {"with a route, that is a preview",
       kThroughGateway + "steps: [{setCanaryScale: {replicas: 1}}, {pause: {}}]", "preview manual",
       "setCanaryScale is not carried over"},
      {"weights have a scale",
       "trafficRouting: {maxTrafficWeight: 1000, nginx: {}}, steps: [{setWeight: 5}]", "0.5% 0s",
       "nginx is not carried over"},
      {"an experiment is a gate", "steps: [{setWeight: 5}, {experiment: {duration: 1h}}]",
       "5% manual", "steps[1].experiment becomes a manual gate"},
      {"so is an unknown step", "steps: [{setWeight: 5}, {audit: {}}]", "5% manual",
       "audit becomes a manual gate"},
      {"an unknown field is named", "steps: [{setWeight: 5}, {pause: {duration: 5s, jitter: 1}}]",
       "5% 5s", "pause.jitter is not carried over"},
      {"a lost background analysis gates its first size and the last",
       "analysis: {startingStep: 1, templates: [{templateName: lost}]}, steps: [{setWeight: 5}, "
       "{setWeight: 20}, {pause: {duration: 1m}}, {setWeight: 50}, {setWeight: 80}]",
       "5% 0s, 20% 1m, 20% manual, 50% 0s, 80% manual", "\"lost\" becomes a manual gate"},
      {"also without steps", "analysis: {templates: [{templateName: lost}]}", "1 manual",
       "\"lost\""},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const Conversion done(RolloutWith("canary: {" + c.canary + '}'));
    EXPECT_EQ(done.Setting("canary"), c.plan);
    EXPECT_THAT(done.notes, HasSubstr(c.note));
    EXPECT_EQ(done.notes.empty(), *c.note == '\0');
  }
}

TEST(Argo, TurnsBlueGreenIntoAPreview) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "preview 0s, 100% 30s"},
      {"autoPromotionSeconds: 120, scaleDownDelaySeconds: 600", "preview 2m, 100% 10m"},
      {"autoPromotionEnabled: no, autoPromotionSeconds: 120", "preview manual, 100% 30s"},
      {"postPromotionAnalysis: {templates: [{templateName: lost}]}",
       "preview 0s, 100% manual, 100% 30s"},
  };
  for (const auto& [settings, plan] : cases) {
    const Conversion done(
        RolloutWith(std::string("blueGreen: {activeService: web, ") + settings + '}'));
    EXPECT_EQ(done.Setting("canary"), plan);
    EXPECT_EQ(done.Setting("route"), "service/web");
    EXPECT_EQ(ToYaml(done.First("Deployment")["spec"]["strategy"]),
              "rollingUpdate:\n  maxSurge: \"100%\"\n  maxUnavailable: 0\n");
  }
}

TEST(Argo, GivesARouteOneServiceAndItsHeaderToTesters) {
  const Conversion done(
      RolloutWith("canary: {maxSurge: 0, " + kThroughGateway +
                  "steps: [{setWeight: 5}, {setHeaderRoute: {match: [{headerName: X-Canary, "
                  "headerValue: {exact: 'yes'}}]}}, {pause: {}}]}") +
      ServiceNamed("web") + ServiceNamed("web-next") +
      RouteWith("{backendRefs: [{name: web, weight: 100}, {name: web-next, weight: 0}]}, "
                "{backendRefs: [{name: web-next, weight: 10}, {name: web, weight: 60}, {name: "
                "other, weight: 30}]}"));
  EXPECT_THAT(done.Names(), ElementsAre("Deployment/web", "Service/web", "HTTPRoute/web"));
  EXPECT_EQ(done.Setting("route"), "httproute/web");
  EXPECT_EQ(done.Setting("testers"), "x-canary: yes");
  EXPECT_EQ(done.First("Deployment")["spec"]["strategy"]["rollingUpdate"]["maxSurge"].text, "1");
  EXPECT_EQ(ToYaml(done.First("HTTPRoute")["spec"]["rules"]),
            "- backendRefs:\n  - name: web\n- backendRefs:\n  - name: web\n    weight: 70\n  - "
            "name: other\n    weight: 30\n");
}

TEST(Argo, GivesASelectorToAServiceThatHadOnlyTheHash) {
  const Conversion done(
      RolloutWith("blueGreen: {activeService: web}") +
      Manifest("v1", "Service", "web", "selector: {rollouts-pod-template-hash: abc}"));
  EXPECT_EQ(ToYaml(done.First("Service")["spec"]), "selector:\n  app: web\n");
}

TEST(Argo, KeepsACanaryServiceThatSomethingStillNames) {
  const Conversion done(RolloutWith("blueGreen: {activeService: web, previewService: web-next}") +
                        ServiceNamed("web-next") +
                        Manifest("networking.k8s.io/v1", "Ingress", "try",
                                 "defaultBackend: {service: {name: web-next}}"));
  EXPECT_THAT(done.Names(), ElementsAre("Deployment/web", "Service/web-next", "Ingress/try"));
  EXPECT_THAT(done.notes, HasSubstr("Ingress try: it still names the Service \"web-next\""));
}

TEST(Argo, AnnotatesTheReferredDeploymentAndPointsAutoscalersAtIt) {
  const std::string rollout =
      Manifest("argoproj.io/v1alpha1", "Rollout", "front",
               "replicas: 5, workloadRef: {kind: Deployment, name: web}, strategy: {canary: "
               "{steps: [{setWeight: 20}, {pause: {}}]}}");
  const std::string target = "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: front}";
  const Conversion done(
      rollout + Manifest("apps/v1", "Deployment", "web", "replicas: 0, " + kPods) +
      Manifest("autoscaling/v2", "HorizontalPodAutoscaler", "a", "scaleTargetRef: " + target) +
      Manifest("keda.sh/v1alpha1", "ScaledObject", "b", "scaleTargetRef: " + target) +
      Manifest("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "c", "targetRef: " + target));
  ASSERT_EQ(done.objects.size(), 4);
  EXPECT_EQ(done.Setting("canary"), "20% manual");
  EXPECT_EQ(done.objects[0]["spec"]["replicas"].text, "5");
  for (size_t index = 1; index < 4; ++index)
    EXPECT_EQ(ToYaml(done.objects[index]["spec"].children.at(0)),
              "apiVersion: apps/v1\nkind: Deployment\nname: web\n");
  EXPECT_THAT(ErrorOf(rollout),
              HasSubstr("names the Deployment \"web\", which is not in the input"));
}

TEST(Argo, LeavesTheObjectsOfAnotherNamespaceAlone) {
  const Conversion done(
      Manifest("argoproj.io/v1alpha1", "Rollout", "web, namespace: a",
               kPods + ", strategy: {blueGreen: {activeService: web, previewService: next}}") +
      ServiceNamed("next, namespace: b") +
      Manifest("autoscaling/v2", "HorizontalPodAutoscaler", "web, namespace: b",
               "scaleTargetRef: {kind: Rollout, name: web}"));
  EXPECT_THAT(done.Names(),
              ElementsAre("Deployment/web", "Service/next", "HorizontalPodAutoscaler/web"));
  EXPECT_THAT(done.notes, HasSubstr("still points at the Rollout"));
}

TEST(Argo, MakesASuspendedCronJobThatCallsTheCanary) {
  const Conversion done(
      RolloutWith(
          "blueGreen: {activeService: web, previewService: web-next, prePromotionAnalysis: " +
          kSmokeTest + '}') +
      JobTemplate("'http://{{args.host}}.shop:{{ args.port }}/', '{{args.port}}'"));
  const Node& cron_job = done.First("CronJob");
  EXPECT_EQ(done.Setting("canary"),
            "preview job/" + cron_job["metadata"]["name"].text + ", 100% 30s");
  EXPECT_EQ(ToYaml(cron_job["metadata"]["annotations"]),
            "deployment-controller.io/test: \"true\"\n");
  EXPECT_EQ(cron_job["spec"]["suspend"].text, "true");
  EXPECT_THAT(done.notes,
              AllOf(HasSubstr("becomes $(CANARY_SERVICE) in command[0] of the container \"test\""),
                    HasSubstr("the role for routes"), HasSubstr("the role for tests")));
  EXPECT_EQ(
      ToYaml(cron_job["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"].children.at(
          0)["command"]),
      "- \"http://$(CANARY_SERVICE).shop:80/\"\n- \"80\"\n");
}

TEST(Argo, GatesAJobThatWouldTestSomethingElse) {
  for (const char* command :
       {"'{{args.token}}'", "kubectl, get, svc/web-next", "--suite, web-next",
        "'kubectl get deploy web-next'", "STAGE=web-next", "'s3://web-next/a'",
        "'http://web-next.example.com'", "-l, rollouts-pod-template-hash"}) {
    const Conversion done(RolloutWith("canary: {" + kThroughGateway +
                                      "steps: [{setWeight: 5}, {analysis: " + kSmokeTest + "}]}") +
                          JobTemplate(command));
    EXPECT_EQ(done.Setting("canary"), "5% manual") << command;
    EXPECT_THAT(done.Names(), ElementsAre("Deployment/web"));
    EXPECT_THAT(done.notes, HasSubstr("\"Smoke Test\" becomes a manual gate"));
  }
}

TEST(Argo, EndsOnTemplatesThatNameEachOther) {
  const Conversion done(
      RolloutWith(
          "canary: {steps: [{setWeight: 5}, {analysis: {templates: [{templateName: a}]}}]}") +
      Manifest("argoproj.io/v1alpha1", "AnalysisTemplate", "a",
               "templates: [{templateName: b, clusterScope: true}]") +
      Manifest("argoproj.io/v1alpha1", "ClusterAnalysisTemplate", "b",
               "templates: [{templateName: a}], metrics: [{name: m, provider: {web: {}}}]"));
  EXPECT_EQ(done.Setting("canary"), "5% manual");
  EXPECT_THAT(done.notes, HasSubstr("provider.web has no equivalent"));
}

TEST(Argo, NamesAFieldThatHasSlippedOutOfTheSpec) {
  EXPECT_THAT(Conversion(RolloutWith("") + "strategy: {}\n").notes,
              HasSubstr("in.yaml:6: Rollout web: the field \"strategy\" is not carried over"));
}

TEST(Argo, WarnsOfAReleaseThatIsNotOver) {
  EXPECT_THAT(Conversion(RolloutWith("canary: {}") + "status: {phase: Degraded}\n").notes,
              HasSubstr("Finish or undo that release first"));
}

TEST(Argo, TakesAnUnknownFieldForASafeguard) {
  for (const std::string& input :
       {RolloutWith("Canary: {}"), RolloutWith("canary: {analyis: {}}"),
        RolloutWith("blueGreen: {activeService: web, autoPromotionEnable: false}"),
        Manifest("argoproj.io/v1alpha1", "Rollout", "web", kPods + ", stratgy: {}"),
        Manifest("argoproj.io/v1alpha1", "Rollout", "web", kPods + ", analysis: {templates: []}")})
    EXPECT_THAT(ErrorOf(input), HasSubstr("may be a misspelt safeguard"));

  const Conversion done(RolloutWith("canary: {steps: [{setWeight: 5}, {analysis: {template: [], "
                                    "templates: [{templateName: t}]}}]}") +
                        Manifest("argoproj.io/v1alpha1", "AnalysisTemplate", "t", "metric: []"));
  EXPECT_EQ(done.Setting("canary"), "5% manual");
  EXPECT_THAT(done.notes, AllOf(HasSubstr("analysis.template becomes a manual gate"),
                                HasSubstr("spec.metric of \"t\" becomes a manual gate")));
}

TEST(Argo, SaysToScaleADeploymentWithoutASize) {
  const Conversion referred(Manifest("argoproj.io/v1alpha1", "Rollout", "front",
                                     "workloadRef: {kind: Deployment, name: web}") +
                            Manifest("apps/v1", "Deployment", "web",
                                     "replicas: 0, strategy: {type: Recreate}, " + kPods));
  EXPECT_THAT(referred.notes,
              AllOf(HasSubstr("stays at 0"), HasSubstr("kubectl scale deployment web"),
                    HasSubstr("its strategy Recreate gives way")));
  EXPECT_THAT(Conversion(Manifest("argoproj.io/v1alpha1", "Rollout", "web", kPods)).notes,
              HasSubstr("starts with 1 pod. Before you delete"));
}

TEST(Argo, MakesADeploymentThatTheApiserverAndArgoCdTake) {
  const Conversion done(Manifest("argoproj.io/v1alpha1", "Rollout",
                                 "web, annotations: {argocd.argoproj.io/tracking-id: a}",
                                 "replicas: '4', minReadySeconds: 600, " + kPods));
  EXPECT_THAT(done.text,
              AllOf(HasSubstr("replicas: 4\n"), HasSubstr("progressDeadlineSeconds: 1200\n"),
                    Not(HasSubstr("tracking-id"))));
  EXPECT_THAT(done.notes, HasSubstr("progressDeadlineSeconds becomes 1200"));
}

TEST(HostName, IsReplacedOnlyWhereItIsPlainlyAHost) {
  const HostName host{"next", "shop"};
  const std::pair<std::string, const char*> cases[] = {
      {"curl http://next/next next:80", "curl http://X/next X:80"},
      {"ping next.shop.svc.cluster.local", "ping X.shop.svc.cluster.local"},
      {"http://next.other:80", "http://next.other:80"},
      {"next next.yaml next:1.20 a/next:80", "next next.yaml next:1.20 a/next:80"},
  };
  for (auto [text, want] : cases) {
    host.Replace(text, "X", false);
    EXPECT_EQ(text, want);
  }
  std::string variable = "next";
  EXPECT_TRUE(host.Replace(variable, "X", true));
}

TEST(Argo, NamesWhatOnlyTheCanarysBackendHad) {
  const Conversion done(RolloutWith("canary: {" + kThroughGateway + "steps: [{setWeight: 5}]}") +
                        RouteWith("{backendRefs: [{name: web, port: 80}, {name: web-next, port: "
                                  "81, filters: [{type: URLRewrite}]}]}"));
  EXPECT_THAT(done.notes,
              AllOf(HasSubstr("differs in its port"), HasSubstr("differs in its filters")));
}

}  // namespace
}  // namespace deployment_controller::convert
