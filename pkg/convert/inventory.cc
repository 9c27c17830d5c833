#include "convert/inventory.h"

#include "convert/reader.h"
#include "kube/util/text.h"

namespace deployment_controller::convert {
namespace {

constexpr size_t kLongestName = 253;

std::string IndexKey(std::string_view group, std::string_view kind, const std::string& name) {
  return std::string(group) + '/' + std::string(kind) + '/' + name;
}

// A Service keeps its addresses if a manifest leaves them out, and another cluster has others.
void StripAddresses(Node& spec) {
  if (spec["clusterIP"].Value() != "None") spec.Erase("clusterIP");
  spec.Erase("clusterIPs");
}

void StripWhatClustersAdd(Object& object) {
  Node* metadata = object.node.Find({"metadata"});
  if (metadata == nullptr) return;
  for (const char* key : {"uid", "resourceVersion", "generation", "creationTimestamp", "selfLink",
                          "managedFields", "deletionTimestamp", "deletionGracePeriodSeconds"})
    metadata->Erase(key);
  for (const char* key :
       {"kubectl.kubernetes.io/last-applied-configuration", "deployment.kubernetes.io/revision",
        "rollout.argoproj.io/revision", "rollout.argoproj.io/workload-generation",
        "argo-rollouts.argoproj.io/managed-by-rollouts"})
    metadata->EraseWithin("annotations", key);
  metadata->EraseWithin("labels", "rollouts.argoproj.io/gatewayapi-canary");
  object.node.Erase("status");

  Node* spec = object.node.Find({"spec"});
  if (spec == nullptr) return;
  if (object.Is("", "Service")) {
    spec->EraseWithin("selector", kArgoHashLabel);
    if (object.from_cluster) StripAddresses(*spec);
  }
  if (object.kind == "DestinationRule") {
    for (Node& subset : spec->ItemsAt({"subsets"})) subset.EraseWithin("labels", kArgoHashLabel);
  }
}

}  // namespace

std::string Object::Title() const {
  return kube::Printable(name.empty() ? kind : kind + ' ' + (ns.empty() ? "" : ns + '/') + name,
                         2 * kLongestName);
}

void Inventory::Read(const std::string& file, const std::string& text) {
  std::vector<Node> documents = ReadDocuments(file, text, budget_);
  if (documents.empty()) Note({.file = file}, "it has no manifests");
  for (Node& document : documents) Add(file, std::move(document));
}

void Inventory::Add(const std::string& file, Node node) {
  const std::string kind = node["kind"].Value();
  const std::string version = node["apiVersion"].Value();
  for (const Node& member : node.children) {
    if (member.key.starts_with(kByteOrderMark))
      throw InputError(file, member.line, "a key begins with a byte order mark. Remove that mark");
  }
  if (kind.empty() || version.empty()) {
    throw InputError(file, node.line,
                     node["checks"].IsMapping()
                         ? "this is a checks file, and no manifest. Leave it out of -f, or move it "
                           "out of this folder"
                         : "this is no manifest, since it lacks apiVersion or kind");
  }
  // An object such as an AllowList has a name, which a list of objects lacks.
  const bool has_list = node["items"].kind == Node::Kind::kList || node["items"].IsNull();
  if (kind == "List" && !has_list)
    throw InputError(file, node["items"].line, "items must be a list");
  if (kind.ends_with("List") && has_list && node.Find({"items"}) != nullptr &&
      (kind == "List" || node["metadata"]["name"].IsNull())) {
    for (Node& item : node.ItemsAt({"items"})) {
      // The apiserver's own lists name the kind only once.
      if (item.IsMapping() && item["kind"].IsNull() && kind != "List") {
        item.Set("apiVersion", Node::Text(version));
        item.Set("kind", Node::Text(kind.substr(0, kind.rfind("List"))));
      }
      Add(file, std::move(item));
    }
    return;
  }

  const Node& metadata = node["metadata"];
  Object object{
      .file = file,
      .group = version.substr(0, version.find('/') == std::string::npos ? 0 : version.find('/')),
      .kind = kind,
      .ns = metadata["namespace"].Value(),
      .name = metadata["name"].Value(),
      .phase = node["status"]["phase"].Value(),
      .from_cluster = !metadata["uid"].IsNull()};
  if (object.name.size() > kLongestName || object.ns.size() > kLongestName)
    throw InputError(file, metadata.line, "the name or the namespace is too long");
  for (const Node& owner : metadata["ownerReferences"].Items()) {
    if (owner["controller"].Value() == "true") object.owner_kind = owner["kind"].Value();
  }
  object.node = std::move(node);
  StripWhatClustersAdd(object);

  Object& added = objects_.emplace_back(std::move(object));
  Object*& indexed = index_[IndexKey(added.group, kind, added.name)][added.ns];
  if (indexed != nullptr && !added.name.empty()) {
    indexed->printed = false;
    Note(added, "it is also in line " + std::to_string(indexed->node.line) + " of " +
                    indexed->file + ". Only this later one counts");
  }
  indexed = &added;
}

Object* Inventory::Find(std::string_view group, std::string_view kind, const std::string& ns,
                        const std::string& name) {
  const auto named = index_.find(IndexKey(group, kind, name));
  if (named == index_.end()) return nullptr;
  Object* const* const found = InNamespace(named->second, ns);
  return found == nullptr ? nullptr : *found;
}

void Inventory::Spend(size_t bytes, const Object& user) {
  budget_.Spend(bytes, user.file, user.node.line);
}

void Inventory::Note(const Object& about, int line, const std::string& text) {
  const std::string subject = about.kind.empty() ? "" : about.Title() + ": ";
  std::string note = kube::Printable(
      about.file + (line > 0 ? ':' + std::to_string(line) : "") + ": " + subject + text, 2048);
  budget_.Spend(2 * note.size(), about.file, line);
  if (noted_.insert(note).second) notes_.push_back(std::move(note));
}

std::string Quoted(std::string_view name) {
  return '"' + kube::Printable(name.substr(0, kLongestName + 1), kLongestName) + '"';
}

Node NewObject(const std::string& api_version, const std::string& kind, const std::string& name,
               const Object& beside) {
  Node metadata = Node::Mapping({{"name", Node::Text(name)}});
  if (!beside.ns.empty()) metadata.Set("namespace", Node::Text(beside.ns));
  return Node::Mapping({{"apiVersion", Node::Text(api_version)},
                        {"kind", Node::Text(kind)},
                        {"metadata", metadata}});
}

}  // namespace deployment_controller::convert
