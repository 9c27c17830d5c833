#include "kube/client/internal/request_path.h"

#include "kube/io/url.h"
#include "kube/util/text.h"

namespace kube::client::internal {
namespace {

// The apiserver unescapes a path before it splits it, so escaping a slash would not help.
Result<void> AddSegment(std::string& path, std::string_view what, std::string_view segment) {
  if (segment.empty() || segment == "." || segment == ".." ||
      segment.find('/') != std::string_view::npos) {
    return Error{ErrorCode::kInvalid,
                 '"' + Printable(segment, 256) + "\" is not a valid " + std::string(what)};
  }
  path.append("/").append(io::PercentEncode(segment));
  return {};
}

}  // namespace

Result<std::string> CollectionPath(const Target& target) {
  const api::Resource& resource = target.resource;
  std::string path = resource.group.empty() ? "/api" : "/apis/" + io::PercentEncode(resource.group);
  path.append("/").append(io::PercentEncode(resource.version));
  if (!target.ns.empty()) {
    path += "/namespaces";
    if (auto added = AddSegment(path, "namespace", target.ns); !added) return added.error();
  }
  return path + '/' + io::PercentEncode(resource.plural);
}

Result<std::string> ObjectPath(const Target& target) {
  Result<std::string> path = CollectionPath(target);
  if (!path) return path;
  Result<void> added = AddSegment(*path, "name", target.name);
  if (added && !target.subresource.empty())
    added = AddSegment(*path, "subresource", target.subresource);
  if (!added) return added.error();
  return path;
}

Result<std::string> SelectionPath(const Target& target, std::string_view label_selector,
                                  std::string field_selector) {
  Result<std::string> path = CollectionPath(target);
  if (!path) return path;
  if (!target.name.empty()) {
    field_selector += field_selector.empty() ? "metadata.name=" : ",metadata.name=";
    for (const char c : target.name) {
      if (c == '\\' || c == ',' || c == '=') field_selector += '\\';
      field_selector += c;
    }
  }
  AddQuery(*path, "labelSelector", label_selector);
  AddQuery(*path, "fieldSelector", field_selector);
  return path;
}

void AddQuery(std::string& path, std::string_view name, std::string_view value) {
  if (value.empty()) return;
  path += path.find('?') == std::string::npos ? '?' : '&';
  path.append(name).append("=").append(io::PercentEncode(value));
}

}  // namespace kube::client::internal
