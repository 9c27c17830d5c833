#pragma once

#include <cstdint>
#include <protozero/exception.hpp>
#include <protozero/pbf_reader.hpp>
#include <string_view>
#include <utility>

// Reads protobuf. Only this package's source files may include this header. Its functions throw
// Malformed on bad bytes, and the package's public functions catch that.
namespace deployment_controller::apps::wire {

using Malformed = protozero::exception;

struct Field {
  uint32_t number = 0;
  protozero::pbf_wire_type type = protozero::pbf_wire_type::unknown;
  uint64_t varint = 0;
  std::string_view payload;
  std::string_view raw;  // The whole field, tag included.

  bool HasPayload() const { return type == protozero::pbf_wire_type::length_delimited; }

  std::string_view Bytes() const {
    if (!HasPayload()) throw protozero::unknown_pbf_wire_type_exception();
    return payload;
  }
  int64_t Int64() const {
    if (type != protozero::pbf_wire_type::varint) {
      throw protozero::unknown_pbf_wire_type_exception();
    }
    return static_cast<int64_t>(varint);
  }
  int32_t Int32() const { return static_cast<int32_t>(Int64()); }
  bool Bool() const { return Int64() != 0; }
};

// Returns false at the end of the message. Every field of every object comes through here, so
// protozero's small functions are compiled into this one.
[[gnu::flatten]] inline bool ReadField(protozero::pbf_reader& reader, Field& field) {
  const char* const begin = reader.data().data();
  if (!reader.next()) return false;
  field = {.number = reader.tag(), .type = reader.wire_type()};
  if (field.HasPayload()) {
    const protozero::data_view view = reader.get_view();
    field.payload = {view.data(), view.size()};
  } else if (field.type == protozero::pbf_wire_type::varint) {
    field.varint = reader.get_uint64();
  } else {
    reader.skip();
  }
  field.raw = {begin, reader.data().data()};
  return true;
}

template <typename Visit>
void ForEachField(std::string_view message, Visit&& visit) {
  protozero::pbf_reader reader(message.data(), message.size());
  for (Field field; ReadField(reader, field);) visit(std::as_const(field));
}

// Returns the bytes of a string or message field, or nothing if the field is absent. If the field
// occurs several times, the last one counts.
inline std::string_view BytesOf(std::string_view message, uint32_t number) {
  std::string_view found;
  ForEachField(message, [&](const Field& field) {
    if (field.number == number) found = field.Bytes();
  });
  return found;
}

}  // namespace deployment_controller::apps::wire
