#pragma once

#include <string_view>

namespace kube::api {

// The apiserver serves built-in resources in both encodings, and custom resources only in JSON.
enum class Encoding { kProtobuf, kJson };

// A type of object on the server, and the encoding to read it in. The strings that the views point
// to must outlive this struct.
struct Resource {
  std::string_view group;  // Empty for the core group.
  std::string_view version;
  std::string_view plural;
  std::string_view kind;
  Encoding encoding = Encoding::kJson;

  constexpr Resource As(Encoding other) const { return {group, version, plural, kind, other}; }
};

}  // namespace kube::api
