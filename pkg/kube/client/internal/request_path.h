#pragma once

#include <string>
#include <string_view>

#include "kube/client/client.h"

namespace kube::client::internal {

// The path of the object that `target` names, or of its subresource. A name that would lead
// elsewhere, such as "" or "a/status", is refused.
Result<std::string> ObjectPath(const Target& target);

// The path of the collection that `target` is in.
Result<std::string> CollectionPath(const Target& target);

// The path of the collection, narrowed by the selectors and by the target's name, if it has one.
Result<std::string> SelectionPath(const Target& target, std::string_view label_selector,
                                  std::string field_selector);

// Adds nothing if `value` is empty.
void AddQuery(std::string& path, std::string_view name, std::string_view value);

}  // namespace kube::client::internal
