#pragma once

#include <cstdint>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <string_view>

#include "apps/field_numbers.h"

namespace deployment_controller::bench {

namespace proto = apps::proto;

// A protobuf message that can be written as one expression.
class Message {
 public:
  Message& Add(uint32_t field, std::string_view text) {
    protozero::pbf_writer(bytes_).add_bytes(field, text.data(), text.size());
    return *this;
  }
  Message& Add(uint32_t field, int64_t number) {
    protozero::pbf_writer(bytes_).add_int64(field, number);
    return *this;
  }
  Message& Add(uint32_t field, const Message& nested) { return Add(field, nested.bytes_); }

  // Adds one entry to the map `field`.
  template <typename Value>
  Message& Put(uint32_t field, std::string_view key, const Value& value) {
    return Add(field,
               Message().Add(proto::MapEntry::kKey, key).Add(proto::MapEntry::kValue, value));
  }

  Message& Merge(const Message& other) {
    bytes_ += other.bytes_;
    return *this;
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace deployment_controller::bench
