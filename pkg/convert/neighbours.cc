#include "convert/neighbours.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <vector>

#include "convert/placeholders.h"
#include "convert/writer.h"
#include "kube/io/ascii.h"

namespace deployment_controller::convert {
namespace {

constexpr std::string_view kPrimarySuffix = "-primary";

template <typename Value>
const Value* Lookup(const std::map<std::string, std::map<std::string, Value>>& values,
                    const std::string& ns, const std::string& name) {
  const auto named = values.find(name);
  return named == values.end() ? nullptr : InNamespace(named->second, ns);
}

int64_t WeightOf(const Node& backend) {
  return kube::io::ParseDecimal<int32_t>(backend["weight"].Value()).value_or(1);
}

// The runs of letters, digits and `punctuation` in a text.
std::vector<std::string> WordsIn(const std::string& text, std::string_view punctuation) {
  std::vector<std::string> words(1);
  for (const char c : text) {
    if (absl::ascii_isalnum(c) || punctuation.find(c) != std::string_view::npos) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

// Calls `visit` with each scalar, and with whether that is a part of a selector or of labels.
template <typename Visit>
void VisitScalars(const Node& node, bool in_selector, const Visit& visit) {
  const std::string key = absl::AsciiStrToLower(node.key);
  in_selector = in_selector || key.ends_with("selector") || key.ends_with("selectors") ||
                key.ends_with("labels");
  if (node.kind == Node::Kind::kScalar) visit(node, in_selector);
  for (const Node& child : node.children) VisitScalars(child, in_selector, visit);
}

// After the move, the requests for both versions go through the backend that is kept.
void NoteLostSettings(const Object& route, const Node& retired, const Node& kept,
                      Inventory& inventory) {
  for (const char* key : {"port", "filters"}) {
    inventory.Spend(kept[key].Weight(), route);
    if (ToYaml(Node::Mapping({{key, retired[key]}})) == ToYaml(Node::Mapping({{key, kept[key]}})))
      continue;
    inventory.Note(
        route, retired.line,
        "the backend " + Quoted(retired["name"].Value()) + " differs in its " + key +
            ". That is not carried over, so the canary's requests are now treated like those for " +
            Quoted(kept["name"].Value()));
  }
}

// Argo Rollouts writes the action that such a backend of an AWS balancer stands for.
void NoteBalancerActions(Object& ingress, Inventory& inventory) {
  bool has_action = false;
  ingress.node.ForEachScalar(
      [&](const Node& scalar) { has_action = has_action || scalar.text == "use-annotation"; });
  if (!has_action) return;
  inventory.Note(ingress,
                 "a backend has the port use-annotation. If Argo Rollouts writes its action, give "
                 "it the stable Service and its port instead");
}

}  // namespace

void Neighbours::Retarget(const Object& rollout, const std::string& deployment) {
  deployments_[rollout.name][rollout.ns] = deployment;
}

void Neighbours::Retire(const Object& source, const std::string& retired, const std::string& kept,
                        bool served_users) {
  if (!retired.empty() && retired != kept) retired_[retired][source.ns] = {kept, served_users};
}

void Neighbours::RetirePrimaryLabel(const std::string& key, const std::string& value) {
  primary_labels_[value + std::string(kPrimarySuffix)] = key;
}

void Neighbours::Apply(Inventory& inventory) const {
  for (Object& object : inventory.objects()) {
    if (!object.printed) continue;
    PointAtDeployment(object, inventory);
    if (object.kind == "Ingress" && !deployments_.empty()) NoteBalancerActions(object, inventory);
    if (object.group != kGatewayGroup) continue;
    for (Node& rule : object.node.ItemsAt({"spec", "rules"})) JoinBackends(object, rule, inventory);
  }
  DropUnusedServices(inventory);
  for (const Object& object : inventory.objects()) {
    if (object.printed && !primary_labels_.empty()) NotePrimarySelectors(object, inventory);
  }
}

// A selector is not rewritten, because the primary needs its policies for as long as it serves, and
// a pod under two disruption budgets cannot be evicted.
void Neighbours::NotePrimarySelectors(const Object& object, Inventory& inventory) const {
  const auto look = [&](const Node& scalar, bool in_selector) {
    for (const std::string& value : WordsIn(scalar.text, "-_.")) {
      const auto label = primary_labels_.find(value);
      if (label == primary_labels_.end()) continue;
      const std::string& key = label->second;
      // A query or a command has the label and its value in one text.
      if (!in_selector && (scalar.text == value ? scalar.key != key || key == "name"
                                                : !MentionsWord(scalar.text, key)))
        continue;
      inventory.Note(object, scalar.line,
                     "it selects Flagger's primary by " + Quoted(key + '=' + value) +
                         ", and will find no pods after the move. Make it select " +
                         Quoted(value.substr(0, value.size() - kPrimarySuffix.size())) +
                         " before you delete the primary");
    }
  };
  for (const Node& member : object.node.children) {
    if (member.key != "metadata") VisitScalars(member, false, look);
  }
}

// An HPA and a ScaledObject have the first key, and a VerticalPodAutoscaler has the second.
void Neighbours::PointAtDeployment(Object& autoscaler, Inventory& inventory) const {
  for (const char* key : {"scaleTargetRef", "targetRef"}) {
    Node* const target = autoscaler.node.Find({"spec", key});
    if (target == nullptr || (*target)["kind"].Value() != "Rollout") continue;
    const std::string& rollout = (*target)["name"].Value();
    const std::string* const deployment = Lookup(deployments_, autoscaler.ns, rollout);
    if (deployment == nullptr) {
      inventory.Note(autoscaler, "it still points at the Rollout " + Quoted(rollout) +
                                     ", which is not in the input");
      continue;
    }
    target->Set("apiVersion", Node::Text("apps/v1"));
    target->Set("kind", Node::Text("Deployment"));
    target->Set("name", Node::Text(*deployment));
  }
}

void Neighbours::JoinBackends(const Object& route, Node& rule, Inventory& inventory) const {
  Node* const backends = rule.Find({"backendRefs"});
  if (backends == nullptr || backends->kind != Node::Kind::kList) return;
  const auto namespace_of = [&](const Node& backend) {
    return backend["namespace"].IsNull() ? route.ns : backend["namespace"].Value();
  };
  const auto retirement_of = [&](const Node& backend) -> const Retirement* {
    const bool is_service = backend["kind"].IsNull() || backend["kind"].Value() == "Service";
    return is_service ? Lookup(retired_, namespace_of(backend), backend["name"].Value()) : nullptr;
  };

  std::map<std::string, size_t> places;  // By "namespace/name".
  for (size_t index = 0; index < backends->children.size(); ++index) {
    Node& backend = backends->children[index];
    if (const Retirement* retired = retirement_of(backend); retired && retired->served_users)
      backend.Set("name", Node::Text(retired->kept));
    places.emplace(namespace_of(backend) + '/' + backend["name"].Value(), index);
  }
  // The weights add up, so that any third backend keeps its share.
  bool joined = false;
  for (Node& backend : backends->children) {
    const Retirement* const retired = retirement_of(backend);
    if (retired == nullptr) continue;
    const auto place = places.find(namespace_of(backend) + '/' + retired->kept);
    if (place == places.end() || !backends->children[place->second].IsMapping()) continue;
    Node& kept = backends->children[place->second];
    NoteLostSettings(route, backend, kept, inventory);
    kept.Set("weight", Node::Plain(std::to_string(WeightOf(kept) + WeightOf(backend))));
    backend = {};
    joined = true;
  }
  if (!joined) return;
  std::erase_if(backends->children, [](const Node& backend) { return backend.IsNull(); });
  if (backends->children.size() == 1) backends->children.front().Erase("weight");
}

void Neighbours::DropUnusedServices(Inventory& inventory) const {
  std::map<const Retirement*, const Object*> users;
  for (Object& object : inventory.objects()) {
    // An Ingress may name a Service in an annotation.
    Node* const spec = object.kind == "Ingress"
                           ? &object.node
                           : object.node.Find({object.kind == "ConfigMap" ? "data" : "spec"});
    const auto look_for_names = [&](const Node& scalar, bool in_selector) {
      if (in_selector) return;
      for (const std::string& name : WordsIn(scalar.text, "-")) {
        if (const Retirement* retired = Lookup(retired_, object.ns, name))
          users.emplace(retired, &object);
      }
    };
    if (object.printed && spec != nullptr && object.kind != "Service")
      VisitScalars(*spec, false, look_for_names);
    for (const Node& made : object.made) VisitScalars(made["spec"], false, look_for_names);
  }
  for (const auto& [name, by_namespace] : retired_) {
    for (const auto& [ns, retired] : by_namespace) {
      Object* const service = inventory.Find("", "Service", ns, name);
      const bool is_written_by_user = service != nullptr && service->printed;
      if (const auto user = users.find(&retired); user != users.end()) {
        inventory.Note(*user->second, "it still names the Service " + Quoted(name) +
                                          ", which no longer leads to one version. Point it at " +
                                          Quoted(retired.kept) +
                                          (is_written_by_user ? ", and then delete that Service"
                                                              : " before you delete that Service"));
      } else if (is_written_by_user) {
        service->printed = false;
        inventory.Note(*service,
                       "it is left out, since the daemon makes a Service for each version where a "
                       "route needs one");
      }
    }
  }
}

}  // namespace deployment_controller::convert
