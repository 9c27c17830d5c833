// The input of `kubectl deploy convert`.

#include <glog/logging.h>

#include "convert/convert.h"
#include "test/fuzz/targets.h"

namespace kube::test {
namespace {

namespace convert = deployment_controller::convert;

// What it prints must be manifests that it can read again.
bool ConvertManifests(std::string_view input) {
  const Result<convert::Converted> converted = convert::Convert({{"in", std::string(input)}});
  if (!converted) return false;
  if (converted->manifests.empty()) return true;
  const Result<convert::Converted> again = convert::Convert({{"out", converted->manifests}});
  CHECK(again) << again.error().message << '\n' << converted->manifests;
  return true;
}

constexpr const char* kArgoSeed = R"(apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: web}
spec:
  replicas: 4
  selector: {matchLabels: &labels {app: web}}
  template: {metadata: {labels: *labels}, spec: {containers: [{name: a, image: b}]}}
  strategy:
    canary:
      steps: [{setWeight: 20}, {pause: {duration: 1m}}, {setWeight: 50}, {pause: {}}]
      analysis:
        templates: [{templateName: good}]
        args: [{name: hash, valueFrom: {podTemplateHashValue: Latest}}]
---
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata: {name: good}
spec:
  args: [{name: hash}]
  metrics:
  - name: rate
    interval: 1m
    successCondition: result[0] >= 0.95
    provider:
      prometheus:
        address: http://prometheus:9090
        query: |
          sum(rate(ok{pod=~"web-{{args.hash}}-.*"}[1m])) / sum(rate(all{pod=~"web-{{args.hash}}-.*"}[1m]))
)";

constexpr const char* kFlaggerSeed = R"(apiVersion: flagger.app/v1beta1
kind: Canary
metadata: {name: web}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  service: {port: 80, hosts: [a.example], gatewayRefs: [{name: front}]}
  analysis:
    interval: 1m
    stepWeight: 10
    maxWeight: 30
    metrics: [{name: request-success-rate, thresholdRange: {min: 99}}]
    webhooks: [{name: gate, type: confirm-promotion, url: "http://a"}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a, image: b}]}}
)";

}  // namespace

FuzzTarget ManifestsTarget() { return {"manifests", ConvertManifests, {kArgoSeed, kFlaggerSeed}}; }

}  // namespace kube::test
