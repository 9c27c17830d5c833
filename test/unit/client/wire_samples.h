#pragma once

#include <string>

#include "test/support/fixtures/protobuf.h"

// What an apiserver sends, built by hand so that no encoder of ours vouches for our decoders.
namespace kube::test {

using deployment_controller::fixtures::Bytes;
using deployment_controller::fixtures::MapEntry;
using deployment_controller::fixtures::Number;
using deployment_controller::fixtures::Varint;

inline std::string Enveloped(const std::string& object) {
  return std::string("k8s\0", 4) + Bytes(1, Bytes(1, "v1")) + Bytes(2, object) + Bytes(3, "") +
         Bytes(4, "");
}

inline std::string ProtobufObject(const std::string& name, const std::string& version) {
  return Bytes(1, Bytes(1, name) + Bytes(6, version));
}

inline std::string LengthPrefix(size_t length) {
  return {static_cast<char>(length >> 24U), static_cast<char>(length >> 16U),
          static_cast<char>(length >> 8U), static_cast<char>(length)};
}

inline std::string ProtobufEvent(const std::string& type, const std::string& object) {
  const std::string frame = Bytes(1, type) + Bytes(2, Bytes(1, Enveloped(object)));
  return LengthPrefix(frame.size()) + frame;
}

// Its brackets and quotes within strings are there to mislead.
inline std::string JsonObject(const std::string& version) {
  return R"({"spec":{"metadata":{"resourceVersion":"0"},"text":"}]\"\\"},"metadata":{"resourceVersion":")" +
         version + R"("}})";
}

inline std::string JsonEvent(const std::string& type, const std::string& object) {
  return R"({"type":")" + type + R"(","object":)" + object + "}\n";
}

inline std::string JsonStatus(int code, const std::string& reason, const std::string& more = {}) {
  return R"({"kind":"Status","code":)" + std::to_string(code) + R"(,"reason":")" + reason + '"' +
         more + '}';
}

}  // namespace kube::test
