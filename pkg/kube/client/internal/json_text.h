#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "kube/util/result.h"

// Cuts JSON into values without building a tree. Only brackets and strings are checked: whoever
// decodes a value finds any other fault in it.
namespace kube::client::internal {

// Finds the end of one value while its bytes are still arriving.
class JsonValueScanner {
 public:
  // `text` starts at the value's first byte, and includes the bytes that earlier calls were given.
  // Returns 0 if the value is unfinished. Otherwise returns its length, and the scanner is ready
  // for another value.
  Result<size_t> Scan(std::string_view text);

 private:
  size_t scanned_ = 0;
  size_t depth_ = 0;
  bool in_string_ = false;
};

// The text of the first member of `object` called `name`. Empty if there is none.
std::string_view JsonMember(std::string_view object, std::string_view name);

// The text of the first element of `array`. Empty if there is none.
std::string_view JsonFirstElement(std::string_view array);

// Returns the content of a JSON string, or an empty string for any other kind of value.
std::string JsonUnquote(std::string_view value);

// Writes `value` on one line. Invalid UTF-8 becomes U+FFFD, where nlohmann would throw by default.
std::string DumpJson(const nlohmann::json& value);

}  // namespace kube::client::internal
