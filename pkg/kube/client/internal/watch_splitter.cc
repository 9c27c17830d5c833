#include "kube/client/internal/watch_splitter.h"

#include <protozero/types.hpp>

#include "kube/client/internal/envelope.h"
#include "kube/client/internal/json_text.h"
#include "kube/client/internal/limits.h"
#include "kube/client/internal/protobuf_fields.h"
#include "kube/client/internal/status.h"
#include "kube/io/ascii.h"

namespace kube::client::internal {
namespace {

Error GarbledEventError() {
  return {ErrorCode::kMalformed, "the server sent a watch event that cannot be decoded"};
}

std::optional<WatchEvent::Type> ParseEventType(std::string_view type) {
  if (type == "ADDED") return WatchEvent::Type::kAdded;
  if (type == "MODIFIED") return WatchEvent::Type::kModified;
  if (type == "DELETED") return WatchEvent::Type::kDeleted;
  if (type == "BOOKMARK") return WatchEvent::Type::kBookmark;
  return std::nullopt;
}

}  // namespace

Result<void> WatchSplitter::Finish() const {
  if (!has_unfinished_piece()) return {};
  return Error{ErrorCode::kUnavailable, "the watch ended in the middle of an event"};
}

Result<size_t> WatchSplitter::TakePiece(std::string_view bytes) {
  return encoding_ == api::Encoding::kProtobuf ? TakeProtobufFrame(bytes) : TakeJsonLine(bytes);
}

// A frame is a big-endian length, and then a WatchEvent message of that length.
Result<size_t> WatchSplitter::TakeProtobufFrame(std::string_view bytes) {
  constexpr size_t kPrefix = 4;
  if (bytes.size() < kPrefix) return 0;
  size_t length = 0;
  for (const char c : bytes.substr(0, kPrefix)) length = length << 8U | static_cast<uint8_t>(c);
  if (length > kMaxObjectBytes) return ObjectTooLargeError();

  // Garbage can look like a length, and waiting for that many bytes would swallow the events behind
  // it. So the first byte of the frame is checked at once.
  const std::string_view frame = bytes.substr(kPrefix, length);
  constexpr char kTypeTag =
      protozero::tag_and_type(WatchEventField::kType, protozero::pbf_wire_type::length_delimited);
  if (!frame.empty() && frame.front() != kTypeTag) return GarbledEventError();
  if (frame.size() < length) return 0;

  const std::string_view type = BytesField(frame, WatchEventField::kType);
  const std::string_view enveloped =
      BytesField(BytesField(frame, WatchEventField::kObject), RawExtensionField::kRaw);
  if (type == "ERROR") return DecodeFailure(0, enveloped);
  const std::string_view object = OpenEnvelope(enveloped).value_or(std::string_view());
  const std::string_view metadata = BytesField(object, ObjectField::kMetadata);
  const Result<void> delivered =
      Deliver(type, object, BytesField(metadata, ObjectMetaField::kResourceVersion));
  if (!delivered) return delivered.error();
  return kPrefix + length;
}

Result<size_t> WatchSplitter::TakeJsonLine(std::string_view bytes) {
  if (io::kWhitespace.find(bytes.front()) != std::string_view::npos) return 1;
  if (bytes.front() != '{') return GarbledEventError();
  const size_t end = bytes.find('\n', searched_);
  searched_ = end == std::string_view::npos ? bytes.size() : 0;
  if (end == std::string_view::npos) return 0;
  if (end > kMaxObjectBytes) return ObjectTooLargeError();

  // A line must hold exactly one event. Anything after it would be skipped without notice.
  const std::string_view line = io::Trim(bytes.substr(0, end));
  const Result<size_t> length = JsonValueScanner().Scan(line);
  if (!length) return length.error();
  if (*length != line.size()) return GarbledEventError();

  const std::string type = JsonUnquote(JsonMember(line, "type"));
  const std::string_view object = JsonMember(line, "object");
  if (type == "ERROR") return DecodeFailure(0, object);
  const std::string_view version = JsonMember(JsonMember(object, "metadata"), "resourceVersion");
  const Result<void> delivered = Deliver(type, object, JsonUnquote(version));
  if (!delivered) return delivered.error();
  return end + 1;
}

Result<void> WatchSplitter::Deliver(std::string_view type, std::string_view object,
                                    std::string_view version) {
  const std::optional<WatchEvent::Type> known = ParseEventType(type);
  if (!known || version.empty()) return GarbledEventError();
  return on_event_({*known, object, api::ResourceVersion(version)});
}

}  // namespace kube::client::internal
