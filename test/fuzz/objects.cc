// The protobuf decoders of Pods, ReplicaSets and Deployments, and the template digest.

#include <glog/logging.h>

#include "apps/deployment.h"
#include "apps/pod.h"
#include "apps/pod_template.h"
#include "apps/replica_set.h"
#include "test/client/wire_samples.h"
#include "test/fuzz/targets.h"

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
  for (const std::string_view pod_template : {input, apps::TemplateOf(input)}) {
    const auto digest = apps::DigestTemplate(pod_template);
    if (digest) CHECK(apps::TemplateDigest::Parse(digest->ToString()) == digest);
    apps::ImagesOf(pod_template);
  }
  apps::TemplateDigest::Parse(input);  // It is read from an annotation, which anybody can write.

  const bool pod = DecodesWhole<apps::Pod>(input);
  const bool replica_set = DecodesWhole<apps::ReplicaSet>(input);
  return DecodesWhole<apps::Deployment>(input) || replica_set || pod;
}

std::string Pair(size_t number, const std::string& key, const std::string& value) {
  return Field(number, Field(1, key) + Field(2, value));
}

}  // namespace

FuzzTarget ObjectTarget() {
  const std::string time = Number(1, 1'700'000'000);
  const std::string labels = Pair(11, "app", "web") + Pair(11, "pod-template-hash", "abc");
  const std::string metadata = Field(
      1, Field(1, "web") + Field(3, "shop") + Field(5, "0f8fad5b-d9cb-469f-a165-70867728950e") +
             Field(6, "42") + Number(7, 3) + Field(8, time) + Field(9, time) + labels +
             Pair(12, "deployment.kubernetes.io/revision", "2") +
             Field(13, Field(1, "Deployment") + Field(3, "web") + Field(4, "uid") +
                           Field(5, "apps/v1") + Number(6, 1)) +
             Field(17, Field(1, "manager") + Field(2, "Update") + Field(4, time) +
                           Field(7, Field(1, R"({"f:status":{"f:observedGeneration":{}}})")) +
                           Field(8, "status")));

  const std::string container =
      Field(1, "main") + Field(2, "image:1") + Field(8, Pair(1, "cpu", Field(1, "100m")));
  const std::string volume = Field(1, "scratch") + Field(2, Field(2, Field(2, Field(1, "1Gi"))));
  const std::string pod_spec = Field(1, volume) + Field(2, container) + Field(20, container);
  const std::string selector =
      Pair(1, "app", "web") + Field(2, Field(1, "tier") + Field(2, "NotIn") + Field(3, "a"));
  const std::string spec =
      Number(1, 5) + Field(2, selector) + Field(3, Field(1, labels) + Field(2, pod_spec));
  const std::string strategy =
      Field(1, "RollingUpdate") +
      Field(2, Field(1, Number(2, 1)) + Field(2, Number(1, 1) + Field(3, "25%")));

  const std::string counts =
      Number(1, 3) + Number(2, 5) + Number(3, 3) + Number(4, 2) + Number(5, 2);
  const std::string condition =
      Field(1, "Progressing") + Field(2, "True") + Field(4, "Why") + Field(5, "text");
  const std::string waiting = Field(1, "main") + Field(2, Pair(1, "CrashLoopBackOff", "text")) +
                              Field(3, Field(3, Number(1, 137) + Field(3, "OOMKilled")));
  const std::string unschedulable =
      Field(1, "PodScheduled") + Field(2, "False") + Field(5, "Unschedulable");

  return {
      "objects",
      DecodeAsEachKind,
      {metadata +
           Field(2, spec + Field(4, strategy) + Number(5, 1) + Number(6, 10) + Number(9, 600)) +
           Field(3, counts + Field(6, condition + Field(6, time) + Field(7, time)) + Number(8, 1)),
       metadata + Field(2, spec + Number(4, 1)) +
           Field(3, counts + Field(6, condition + Field(3, time))),
       metadata + Field(2, pod_spec) +
           Field(3, Field(1, "Pending") + Field(2, unschedulable) + Field(8, waiting) +
                        Field(10, waiting))}};
}

}  // namespace kube::test
