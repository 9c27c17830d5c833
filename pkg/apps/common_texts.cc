#include "apps/common_texts.h"

#include <algorithm>
#include <iterator>
#include <protozero/varint.hpp>

namespace deployment_controller::apps {
namespace {

// Each of these texts is stored as one byte. Stored in full, they would make up a quarter of a
// cached ReplicaSet.
constexpr std::string_view kCommonTexts[] = {
    "app.kubernetes.io/component",
    "app.kubernetes.io/instance",
    "app.kubernetes.io/managed-by",
    "app.kubernetes.io/name",
    "app.kubernetes.io/part-of",
    "app.kubernetes.io/version",
    "deployment-controller.io/canary",
    "deployment-controller.io/canary-state",
    "deployment-controller.io/config",
    "deployment-controller.io/history",
    "deployment-controller.io/observed-config",
    "deployment-controller.io/submitted-template",
    "deployment.kubernetes.io/desired-replicas",
    "deployment.kubernetes.io/max-replicas",
    "deployment.kubernetes.io/revision",
    "meta.helm.sh/release-name",
    "meta.helm.sh/release-namespace",
    "pod-template-hash",
    // These are in the status of nearly every Deployment.
    "Available",
    "Deployment has minimum availability.",
    "MinimumReplicasAvailable",
    "NewReplicaSetAvailable",
    "Progressing",
    "deployment-controller",
    "deployment-controller.io/LastGoodRevision",
    "deployment-controller.io/PreviousGoodRevision",
    "kube-controller-manager",
};
constexpr size_t kCommonCount = std::size(kCommonTexts);

}  // namespace

// A common text is stored as a varint of its index in kCommonTexts. Any other text is stored as a
// varint of kCommonCount plus its length, followed by its bytes.
void AppendText(std::string& packed, std::string_view text) {
  const size_t place = std::ranges::find(kCommonTexts, text) - kCommonTexts;
  const std::string_view spelled = place < kCommonCount ? std::string_view() : text;
  protozero::write_varint(std::back_inserter(packed), place + spelled.size());
  packed += spelled;
}

std::string_view TakeText(std::string_view& packed) {
  const char* begin = packed.data();
  const char* end = begin + packed.size();
  const size_t code = protozero::decode_varint(&begin, end);
  const size_t length = code < kCommonCount ? 0 : code - kCommonCount;
  packed = {begin + length, end};
  return code < kCommonCount ? kCommonTexts[code] : std::string_view(begin, length);
}

}  // namespace deployment_controller::apps
