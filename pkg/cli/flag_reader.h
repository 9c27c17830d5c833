#pragma once

#include <strings.h>

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "kube/util/clock.h"
#include "kube/util/result.h"

namespace deployment_controller::cli {

// Returns the error `invalid value "VALUE" for --FLAG: EXPECTATION`.
kube::Error BadValue(std::string_view flag, std::string_view value, std::string_view expectation);

// The text that gflags now holds for `flag`.
std::string ValueOf(const char* flag);

// Converts and checks the values of flags. It remembers the first error and goes on, so a caller
// can read all its flags and then look at error() once.
class FlagReader {
 public:
  const std::optional<kube::Error>& error() const { return error_; }

  // Unless `holds`, records an error that quotes the flag's value.
  void Require(bool holds, const char* flag, std::string_view expectation);

  // If `check` failed, records its error under the names in `flags`, and quotes no value. Use this
  // for a rule that spans several flags, or for a value that may hold a password.
  void RequireOf(std::string_view flags, const kube::Result<void>& check);

  kube::Duration DurationOf(const char* flag, kube::Duration least);

  // Returns the choice that the flag's value names, in upper or lower case.
  template <typename T>
  T OneOf(const char* flag, std::initializer_list<std::pair<const char*, T>> choices) {
    std::string names;
    for (const auto& [name, choice] : choices) {
      if (strcasecmp(name, ValueOf(flag).c_str()) == 0) return choice;
      names += (names.empty() ? "" : ", ") + std::string(name);
    }
    Require(false, flag, "expected one of " + names);
    return choices.begin()->second;
  }

 private:
  std::optional<kube::Error> error_;
};

}  // namespace deployment_controller::cli
