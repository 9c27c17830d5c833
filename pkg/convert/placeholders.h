#pragma once

#include <map>
#include <string>
#include <string_view>

#include "kube/util/result.h"

namespace deployment_controller::convert {

// Values that only the daemon knows stand in a filled text as these characters.
enum class Mark : char {
  kCanaryHash = 1,  // The hash of the canary's pod template, in Argo Rollouts.
  kTarget,          // The name of Flagger's target, which runs only the canary's pods.
  kNamespace,
};

bool HasMark(std::string_view text);

// The values of an analysis for places such as {{args.port}} and {{ target }}.
class Placeholders {
 public:
  // A value that could pass for a mark counts as unknown.
  void Set(const std::string& name, const std::string& value);
  void Set(const std::string& name, Mark mark) { values_[name] = {static_cast<char>(mark)}; }
  void Forget(const std::string& name) { values_.erase(name); }

  // An error completes a sentence that ends with "because".
  kube::Result<std::string> Fill(std::string_view text) const;

 private:
  std::map<std::string, std::string> values_;
};

// Whether `word` stands in `text` with no letter or digit beside it.
bool MentionsWord(std::string_view text, std::string_view word);

inline kube::Error Because(std::string reason) { return {.message = std::move(reason)}; }

}  // namespace deployment_controller::convert
