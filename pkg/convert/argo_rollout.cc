#include "convert/argo_rollout.h"

#include <absl/strings/str_replace.h>

#include <optional>

#include "apps/meta.h"
#include "convert/argo_strategy.h"
#include "convert/field.h"
#include "convert/release.h"
#include "rollout/records/policy.h"

namespace deployment_controller::convert {
namespace {

// The Deployment that gets the Rollout's settings, before it has any of them.
Node StartDeployment(const Object& rollout, const Field& spec, Inventory& inventory) {
  if (!spec["template"] || !spec["selector"]) {
    spec.Refuse(
        "needs a selector and a template, or a workloadRef. If this is a patch, convert what "
        "kustomize build prints");
  }
  if (inventory.Find("apps", "Deployment", rollout.ns, rollout.name) != nullptr)
    spec.Refuse("would become a Deployment that the input has already. Leave one of the two out");
  Node deployment = Node::Mapping({{"apiVersion", Node::Text("apps/v1")},
                                   {"kind", Node::Text("Deployment")},
                                   {"metadata", rollout.node["metadata"]}});
  // It names the Rollout, so Argo CD would not take the Deployment for its own.
  deployment.Ensure({"metadata"}).EraseWithin("annotations", "argocd.argoproj.io/tracking-id");
  return deployment;
}

Object& ReferredDeployment(const Object& rollout, const Field& spec, Inventory& inventory) {
  const Field reference = spec["workloadRef"];
  if (reference["kind"].Text() != "Deployment") reference["kind"].Refuse("must be Deployment");
  reference.Ignore({"apiVersion", "scaleDown"});
  Object& deployment = TakeDeployment(reference["name"], rollout, inventory);
  // Its own selector cannot change, and its size was 0 only because the Rollout ran the pods.
  spec.Ignore({"selector", "template"});
  Node& own = deployment.node.Ensure({"spec"});
  if (!spec["replicas"]) own.Erase("replicas");
  // A cluster fills in a rolling update's defaults, which nobody has chosen.
  if (const Node& strategy = own["strategy"];
      !strategy.children.empty() &&
      (!deployment.from_cluster || strategy["type"].Value() == "Recreate")) {
    inventory.Note(deployment, strategy.line,
                   std::string(strategy["type"].Value() == "Recreate" ? "its strategy Recreate"
                                                                      : "its strategy") +
                       " gives way to the Rollout's, which has replaced the pods so far. Both "
                       "versions run at once");
  }
  own.Erase("strategy");
  for (const char* key : {"labels", "annotations"}) {
    for (const Node& member : rollout.node["metadata"][key].children) {
      inventory.Spend(deployment.node["metadata"][key].children.size(), rollout);
      if (!deployment.node["metadata"][key][member.key].IsNull()) continue;
      inventory.Note(rollout, member.line,
                     Quoted(member.key) + " of its " + key + " is not copied to the Deployment");
    }
  }
  return deployment;
}

void NoteArgosAnnotations(const Object& rollout, const Node& deployment, Inventory& inventory) {
  for (const Node& annotation : deployment["metadata"]["annotations"].children) {
    if (!annotation.key.starts_with("notifications.argoproj.io/")) continue;
    inventory.Note(rollout, annotation.line,
                   "the annotation " + Quoted(annotation.key) +
                       " does nothing on a Deployment. Use " + std::string(rollout::kNotify));
  }
}

// The downward API and matchLabelKeys can name the label.
void UseOwnHashLabel(Node& pod_template) {
  const std::string argos(kArgoHashLabel);
  const std::string own(apps::kHashLabel);
  pod_template.ForEachScalar([&](Node& scalar) {
    if (scalar.text == argos || scalar.key == "fieldPath")
      absl::StrReplaceAll({{argos, own}}, &scalar.text);
  });
}

}  // namespace

void ConvertRollout(Object& rollout, Inventory& inventory, CheckCatalog& catalog,
                    Neighbours& neighbours) {
  const Field spec = Field::SpecOf(rollout);
  if (rollout.name.empty())
    throw InputError(rollout.file, rollout.node.line, "the Rollout lacks metadata.name");
  spec.AllowOnly({"replicas", "selector", "template", "workloadRef", "minReadySeconds",
                  "rollbackWindow", "strategy", "revisionHistoryLimit", "paused",
                  "progressDeadlineSeconds", "progressDeadlineAbort", "restartAt", "analysis"});
  spec["analysis"].AllowOnly({"successfulRunHistoryLimit", "unsuccessfulRunHistoryLimit"});
  Object* const referred =
      spec["workloadRef"] ? &ReferredDeployment(rollout, spec, inventory) : nullptr;
  Node fresh = referred == nullptr ? StartDeployment(rollout, spec, inventory) : Node();
  Node& deployment = referred == nullptr ? fresh : referred->node;

  Node& own = deployment.Ensure({"spec"});
  for (const char* key :
       {"replicas", "minReadySeconds", "revisionHistoryLimit", "progressDeadlineSeconds"}) {
    if (spec[key]) own.Set(key, spec[key].TakeNumber());
  }
  if (const std::optional<bool> paused = spec["paused"].Flag())
    own.Set("paused", Node::Plain(*paused ? "true" : "false"));
  if (referred == nullptr) {
    for (const char* key : {"selector", "template"}) own.Set(key, spec[key].Take());
  }
  if (Node* const pod_template = own.Find({"template"})) UseOwnHashLabel(*pod_template);

  Release release(rollout, inventory, catalog);
  ConvertStrategy(rollout, spec["strategy"], own, {inventory, release, neighbours});
  release.WriteTo(deployment);

  if (spec["progressDeadlineAbort"].Flag().value_or(false)) release.RestoreAtDeadline(deployment);
  const std::string& name = referred == nullptr ? rollout.name : referred->name;
  if (!spec["replicas"]) {
    release.Note(spec, std::string("it sets no replicas, so the Deployment starts with 1 pod") +
                           (referred == nullptr ? "" : ", or stays at 0, where no HPA scales it") +
                           ". Before you delete the Rollout, give the Deployment its size: kubectl "
                           "scale deployment " +
                           name + " --replicas=N");
  }
  if (spec["paused"].Flag().value_or(false))
    release.Note(spec["paused"],
                 "it is paused, so the Deployment starts no pod until you resume it");
  NoteArgosAnnotations(rollout, deployment, inventory);
  NoteUnread(spec, rollout, inventory);

  neighbours.Retarget(rollout, name);
  rollout.printed = false;
  if (referred == nullptr) rollout.made.push_back(std::move(fresh));
}

}  // namespace deployment_controller::convert
