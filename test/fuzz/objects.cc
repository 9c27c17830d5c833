// The protobuf decoders of Pods, ReplicaSets, Deployments and ConfigMaps, and the template digest.

#include <glog/logging.h>

#include "apps/config_map.h"
#include "apps/deployment.h"
#include "apps/pod.h"
#include "apps/pod_template.h"
#include "apps/replica_set.h"
#include "test/fuzz/targets.h"
#include "test/unit/client/wire_samples.h"

namespace kube::test {
namespace {

template <typename T>
bool DecodesWhole(std::string_view input) {
  const Result<T> object = T::Decode(input);
  if (!object) return false;
  CHECK(*object == *T::Decode(input));
  return !object->undecodable;
}

bool DecodeAsEachKind(std::string_view input) {
  for (const std::string_view pod_template :
       {input, deployment_controller::apps::TemplateOf(input)}) {
    const auto digest = deployment_controller::apps::DigestTemplate(pod_template);
    if (digest)
      CHECK(deployment_controller::apps::TemplateDigest::Parse(digest->ToString()) == digest);
    deployment_controller::apps::ImagesOf(pod_template);
  }
  deployment_controller::apps::TemplateDigest::Parse(
      input);  // It is read from an annotation, which anybody can write.

  DecodesWhole<deployment_controller::apps::ConfigMap>(input);
  const bool pod = DecodesWhole<deployment_controller::apps::Pod>(input);
  const bool replica_set = DecodesWhole<deployment_controller::apps::ReplicaSet>(input);
  return DecodesWhole<deployment_controller::apps::Deployment>(input) || replica_set || pod;
}

}  // namespace

FuzzTarget ObjectTarget() {
  const std::string time = Number(1, 1'700'000'000);
  const std::string labels = MapEntry(11, "app", "web") + MapEntry(11, "pod-template-hash", "abc");
  const std::string metadata = Bytes(
      1, Bytes(1, "web") + Bytes(3, "shop") + Bytes(5, "0f8fad5b-d9cb-469f-a165-70867728950e") +
             Bytes(6, "42") + Number(7, 3) + Bytes(8, time) + Bytes(9, time) + labels +
             MapEntry(12, "deployment.kubernetes.io/revision", "2") +
             Bytes(13, Bytes(1, "Deployment") + Bytes(3, "web") + Bytes(4, "uid") +
                           Bytes(5, "apps/v1") + Number(6, 1)) +
             Bytes(17, Bytes(1, "manager") + Bytes(2, "Update") + Bytes(4, time) +
                           Bytes(7, Bytes(1, R"({"f:status":{"f:observedGeneration":{}}})")) +
                           Bytes(8, "status")));

  const std::string container =
      Bytes(1, "main") + Bytes(2, "image:1") + Bytes(8, MapEntry(1, "cpu", Bytes(1, "100m")));
  const std::string volume = Bytes(1, "scratch") + Bytes(2, Bytes(2, Bytes(2, Bytes(1, "1Gi"))));
  const std::string settings =
      Bytes(2, Bytes(19, Bytes(1, Bytes(1, "settings-copy-0123456789ab-012345"))));
  const std::string pod_spec =
      Bytes(1, volume) + Bytes(1, settings) + Bytes(2, container) + Bytes(20, container);
  const std::string selector =
      MapEntry(1, "app", "web") + Bytes(2, Bytes(1, "tier") + Bytes(2, "NotIn") + Bytes(3, "a"));
  const std::string spec =
      Number(1, 5) + Bytes(2, selector) + Bytes(3, Bytes(1, labels) + Bytes(2, pod_spec));
  const std::string strategy =
      Bytes(1, "RollingUpdate") +
      Bytes(2, Bytes(1, Number(2, 1)) + Bytes(2, Number(1, 1) + Bytes(3, "25%")));

  const std::string counts =
      Number(1, 3) + Number(2, 5) + Number(3, 3) + Number(4, 2) + Number(5, 2);
  const std::string condition =
      Bytes(1, "Progressing") + Bytes(2, "True") + Bytes(4, "Why") + Bytes(5, "text");
  const std::string waiting = Bytes(1, "main") + Bytes(2, MapEntry(1, "CrashLoopBackOff", "text")) +
                              Bytes(3, Bytes(3, Number(1, 137) + Bytes(3, "OOMKilled")));
  const std::string unschedulable =
      Bytes(1, "PodScheduled") + Bytes(2, "False") + Bytes(5, "Unschedulable");

  return {
      "objects",
      DecodeAsEachKind,
      {metadata +
           Bytes(2, spec + Bytes(4, strategy) + Number(5, 1) + Number(6, 10) + Number(9, 600)) +
           Bytes(3, counts + Bytes(6, condition + Bytes(6, time) + Bytes(7, time)) + Number(8, 1)),
       metadata + Bytes(2, spec + Number(4, 1)) +
           Bytes(3, counts + Bytes(6, condition + Bytes(3, time))),
       metadata + Bytes(2, pod_spec) +
           Bytes(3, Bytes(1, "Pending") + Bytes(2, unschedulable) + Bytes(8, waiting) +
                        Bytes(10, waiting))}};
}

}  // namespace kube::test
