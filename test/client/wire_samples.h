#pragma once

#include <string>

// What an apiserver sends, built by hand so that no encoder of ours vouches for our decoders.
namespace kube::test {

inline std::string Varint(size_t value) {
  std::string bytes;
  for (; value > 0x7f; value >>= 7U) bytes += static_cast<char>(value | 0x80U);
  return bytes + static_cast<char>(value);
}

inline std::string Field(size_t number, const std::string& bytes) {
  return Varint(number << 3U | 2U) + Varint(bytes.size()) + bytes;
}

inline std::string Number(size_t number, size_t value) {
  return Varint(number << 3U) + Varint(value);
}

inline std::string Enveloped(const std::string& object) {
  return std::string("k8s\0", 4) + Field(1, Field(1, "v1")) + Field(2, object) + Field(3, "") +
         Field(4, "");
}

inline std::string ProtobufObject(const std::string& name, const std::string& version) {
  return Field(1, Field(1, name) + Field(6, version));
}

inline std::string LengthPrefix(size_t length) {
  return {static_cast<char>(length >> 24U), static_cast<char>(length >> 16U),
          static_cast<char>(length >> 8U), static_cast<char>(length)};
}

inline std::string ProtobufEvent(const std::string& type, const std::string& object) {
  const std::string frame = Field(1, type) + Field(2, Field(1, Enveloped(object)));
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
