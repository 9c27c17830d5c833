#include "kube/client/internal/list_splitter.h"

#include <protozero/types.hpp>
#include <protozero/varint.hpp>

#include "kube/client/internal/envelope.h"
#include "kube/client/internal/json_text.h"
#include "kube/client/internal/limits.h"
#include "kube/client/internal/protobuf_fields.h"
#include "kube/io/ascii.h"

namespace kube::client::internal {
namespace {

Error NotAListError() { return {ErrorCode::kMalformed, "the server's reply is not a valid list"}; }

Error TruncatedListError() { return {ErrorCode::kMalformed, "the server's list is incomplete"}; }

// The tag and length before a protobuf field.
struct FieldHeader {
  size_t size = 0;  // 0 while the header is unfinished.
  uint64_t number = 0;
  uint64_t payload_size = 0;
  bool is_message = false;
};

Result<FieldHeader> ReadFieldHeader(std::string_view bytes) {
  const char* at = bytes.data();
  const char* const end = at + bytes.size();
  try {
    const uint64_t tag = protozero::decode_varint(&at, end);
    FieldHeader header{.number = tag >> 3U};
    switch (static_cast<protozero::pbf_wire_type>(tag & 7U)) {
      case protozero::pbf_wire_type::varint:
        protozero::skip_varint(&at, end);
        break;
      case protozero::pbf_wire_type::fixed64:
        header.payload_size = 8;
        break;
      case protozero::pbf_wire_type::length_delimited:
        header.payload_size = protozero::decode_varint(&at, end);
        header.is_message = true;
        break;
      case protozero::pbf_wire_type::fixed32:
        header.payload_size = 4;
        break;
      default:
        return NotAListError();
    }
    if (header.number == 0) return NotAListError();
    header.size = static_cast<size_t>(at - bytes.data());
    return header;
  } catch (const protozero::end_of_buffer_exception&) {
    return FieldHeader{};
  } catch (const protozero::exception&) {
    return NotAListError();
  }
}

// Reads a list in its protobuf envelope.
class ProtobufListSplitter final : public ListSplitter {
 public:
  explicit ProtobufListSplitter(OnItem on_item) : on_item_(std::move(on_item)) {}

  Result<ListMeta> Finish() const override {
    if (!meta_ || list_bytes_left_ > 0 || has_unfinished_piece()) return TruncatedListError();
    return *meta_;
  }

 private:
  Result<size_t> TakePiece(std::string_view bytes) override {
    if (!magic_seen_) return TakeMagic(bytes);
    const Result<FieldHeader> header = ReadFieldHeader(bytes);
    if (!header) return header.error();
    if (header->size == 0) return 0;

    // The list's payload is not buffered: its fields are taken one by one as they arrive.
    const bool in_list = list_bytes_left_ > 0;
    if (!in_list && header->is_message && header->number == EnvelopeField::kRaw) {
      list_bytes_left_ = header->payload_size;
      return header->size;
    }

    if (header->payload_size > kMaxObjectBytes) return ObjectTooLargeError();
    const size_t length = header->size + header->payload_size;
    if (in_list && length > list_bytes_left_) return NotAListError();
    if (bytes.size() < length) return 0;
    if (!in_list) return length;

    list_bytes_left_ -= length;
    const std::string_view payload = bytes.substr(header->size, header->payload_size);
    const bool known =
        header->number == ListField::kMetadata || header->number == ListField::kItems;
    if (known && !header->is_message) return NotAListError();
    if (header->number == ListField::kMetadata) {
      meta_ = {api::ResourceVersion(BytesField(payload, ListMetaField::kResourceVersion)),
               std::string(BytesField(payload, ListMetaField::kContinue))};
    } else if (header->number == ListField::kItems) {
      if (auto taken = on_item_(payload); !taken) return taken.error();
    }
    return length;
  }

  Result<size_t> TakeMagic(std::string_view bytes) {
    if (bytes.size() < kProtobufMagic.size()) return 0;
    if (!bytes.starts_with(kProtobufMagic)) return NotAListError();
    magic_seen_ = true;
    return kProtobufMagic.size();
  }

  OnItem on_item_;
  bool magic_seen_ = false;
  uint64_t list_bytes_left_ = 0;
  std::optional<ListMeta> meta_;
};

// {"metadata": {...}, "items": [...]}, in either order and among other members.
class JsonListSplitter final : public ListSplitter {
 public:
  explicit JsonListSplitter(OnItem on_item) : on_item_(std::move(on_item)) {}

  Result<ListMeta> Finish() const override {
    if (next_ != Expect::kNothing) return TruncatedListError();
    if (!meta_ || !items_seen_) return NotAListError();
    return *meta_;
  }

 private:
  enum class Expect {
    kList,
    kKey,
    kColon,
    kValue,
    kAfterValue,
    kFirstItem,
    kItem,
    kAfterItem,
    kNothing
  };

  Result<size_t> TakePiece(std::string_view bytes) override {
    const char c = bytes.front();
    if (io::kWhitespace.find(c) != std::string_view::npos) return 1;
    if (const std::optional<Expect> after = AfterPunctuation(c)) {
      next_ = *after;
      return 1;
    }
    if (!MayStartValue(c)) return NotAListError();

    Result<size_t> length = scanner_.Scan(bytes);
    if (!length || *length == 0) return length;
    if (*length > kMaxObjectBytes) return ObjectTooLargeError();
    if (auto taken = TakeValue(bytes.substr(0, *length)); !taken) return taken.error();
    return length;
  }

  std::optional<Expect> AfterPunctuation(char c) const {
    if (next_ == Expect::kList && c == '{') return Expect::kKey;
    if (next_ == Expect::kColon && c == ':') return Expect::kValue;
    if (next_ == Expect::kValue && c == '[' && key_ == "items") return Expect::kFirstItem;
    if (next_ == Expect::kAfterValue && c == ',') return Expect::kKey;
    if (next_ == Expect::kAfterValue && c == '}') return Expect::kNothing;
    if (next_ == Expect::kAfterItem && c == ',') return Expect::kItem;
    const bool items_may_end = next_ == Expect::kFirstItem || next_ == Expect::kAfterItem;
    if (items_may_end && c == ']') return Expect::kAfterValue;
    return std::nullopt;
  }

  bool MayStartValue(char c) const {
    if (next_ == Expect::kKey) return c == '"';
    // An empty list may have null for its items.
    if (next_ == Expect::kValue) return key_ != "items" || c == 'n';
    return (next_ == Expect::kFirstItem || next_ == Expect::kItem) && c == '{';
  }

  Result<void> TakeValue(std::string_view value) {
    if (next_ == Expect::kKey) {
      key_ = JsonUnquote(value);
      items_seen_ = items_seen_ || key_ == "items";
      next_ = Expect::kColon;
      return {};
    }
    if (next_ != Expect::kValue) {
      next_ = Expect::kAfterItem;
      return on_item_(value);
    }
    if (key_ == "metadata") {
      meta_ = {api::ResourceVersion(JsonUnquote(JsonMember(value, "resourceVersion"))),
               JsonUnquote(JsonMember(value, "continue"))};
    }
    next_ = Expect::kAfterValue;
    return {};
  }

  OnItem on_item_;
  Expect next_ = Expect::kList;
  JsonValueScanner scanner_;
  std::string key_;
  bool items_seen_ = false;
  std::optional<ListMeta> meta_;
};

}  // namespace

std::unique_ptr<ListSplitter> ListSplitter::For(api::Encoding encoding, OnItem on_item) {
  if (encoding == api::Encoding::kJson)
    return std::make_unique<JsonListSplitter>(std::move(on_item));
  return std::make_unique<ProtobufListSplitter>(std::move(on_item));
}

}  // namespace kube::client::internal
