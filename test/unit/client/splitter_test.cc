#include <gtest/gtest.h>

#include "kube/client/internal/limits.h"
#include "kube/client/internal/list_splitter.h"
#include "kube/client/internal/watch_splitter.h"
#include "test/support/scripted/outcome.h"
#include "test/unit/client/wire_samples.h"

namespace kube::client::internal {
namespace {

using namespace kube::test;
using api::Encoding;
using Pieces = std::vector<std::string>;

Result<void> FeedInChunks(StreamSplitter& splitter, std::string_view stream, size_t chunk) {
  for (size_t at = 0; at < stream.size(); at += chunk) {
    if (auto fed = splitter.Feed(stream.substr(at, chunk)); !fed) return fed;
  }
  return {};
}

// The items, and then the version and the continue token.
Result<Pieces> SplitList(Encoding encoding, std::string_view stream, size_t chunk = 16'384) {
  Pieces pieces;
  const auto splitter = ListSplitter::For(encoding, [&](std::string_view item) {
    pieces.emplace_back(item);
    return Result<void>();
  });
  if (auto fed = FeedInChunks(*splitter, stream, chunk); !fed) return fed.error();
  const Result<ListMeta> meta = splitter->Finish();
  if (!meta) return meta.error();
  pieces.insert(pieces.end(), {meta->version.text(), meta->continue_token});
  return pieces;
}

// Each event as "<type's number> <version> <object>".
Result<Pieces> SplitWatch(Encoding encoding, std::string_view stream, size_t chunk = 16'384) {
  Pieces pieces;
  WatchSplitter splitter(encoding, [&](const WatchEvent& event) {
    pieces.push_back(std::to_string(static_cast<int>(event.type)) + ' ' + event.version.text() +
                     ' ' + std::string(event.object));
    return Result<void>();
  });
  if (auto fed = FeedInChunks(splitter, stream, chunk); !fed) return fed.error();
  if (auto finished = splitter.Finish(); !finished) return finished.error();
  return pieces;
}

template <typename Splitting>
void ExpectInAnyChunking(Splitting split, Encoding encoding, const std::string& stream,
                         const Pieces& want) {
  for (size_t chunk = 1; chunk <= stream.size(); ++chunk) {
    const Result<Pieces> pieces = split(encoding, stream, chunk);
    ASSERT_TRUE(Succeeds(pieces)) << "in chunks of " << chunk;
    ASSERT_EQ(*pieces, want) << "in chunks of " << chunk;
  }
}

TEST(ListSplitter, SplitsProtobufAndRefusesEveryTruncation) {
  const std::string wide = ProtobufObject(std::string(200, 'a'), "1");
  const std::string list = Enveloped(Bytes(1, Bytes(2, "42") + Bytes(3, "next")) + Bytes(2, wide) +
                                     Number(9, 300) + Bytes(2, "x"));
  ExpectInAnyChunking(SplitList, Encoding::kProtobuf, list, {wide, "x", "42", "next"});
  constexpr size_t kTrailingEmptyFields = 4;
  for (size_t length = 0; length < list.size() - kTrailingEmptyFields; ++length) {
    EXPECT_TRUE(
        FailsWith(SplitList(Encoding::kProtobuf, list.substr(0, length)), ErrorCode::kMalformed))
        << length;
  }
}

TEST(ListSplitter, SplitsJsonAndRefusesEveryTruncation) {
  const std::string list =
      R"({"apiVersion":"v1", "n":-1.5e3, "items" : [ )" + JsonObject("1") + ",\n" +
      JsonObject("2") +
      R"(],"other":[{}],"metadata":{"continue":"a\u003d","resourceVersion":"42"}})";
  ExpectInAnyChunking(SplitList, Encoding::kJson, list + '\n',
                      {JsonObject("1"), JsonObject("2"), "42", "a="});
  for (size_t length = 0; length < list.size(); ++length) {
    EXPECT_TRUE(
        FailsWith(SplitList(Encoding::kJson, list.substr(0, length)), ErrorCode::kMalformed))
        << length;
  }
}

TEST(ListSplitter, TakesEmptyListsButNothingElseForOne) {
  ExpectInAnyChunking(SplitList, Encoding::kJson,
                      R"({"metadata":{"resourceVersion":"1"},"items":[]})", {"1", ""});
  ExpectInAnyChunking(SplitList, Encoding::kJson,
                      R"({"metadata":{"resourceVersion":"1"},"items":null})", {"1", ""});
  ExpectInAnyChunking(SplitList, Encoding::kProtobuf, Enveloped(Bytes(1, Bytes(2, "1"))),
                      {"1", ""});

  for (const char* text : {"<html>", "{}", "[]", R"({"metadata":{}})",
                           R"({"metadata":{},"items":{}})", R"({"metadata":{},"items":[1]})",
                           R"({"metadata":{},"items":[{},]})", R"({"metadata":{},"items":[]}x)"}) {
    EXPECT_TRUE(FailsWith(SplitList(Encoding::kJson, text), ErrorCode::kMalformed)) << text;
    EXPECT_TRUE(FailsWith(SplitList(Encoding::kProtobuf, text), ErrorCode::kMalformed)) << text;
  }
  EXPECT_FALSE(SplitList(Encoding::kProtobuf, Enveloped("")));
  EXPECT_FALSE(SplitList(Encoding::kProtobuf, Enveloped(Bytes(1, "") + "\x12\x03x")));
}

TEST(WatchSplitter, SplitsBothEncodingsInAnyChunking) {
  std::string protobuf;
  std::string json;
  Pieces want_protobuf;
  Pieces want_json;
  for (const char* type : {"ADDED", "MODIFIED", "DELETED", "BOOKMARK"}) {
    const std::string number = std::to_string(want_json.size());
    protobuf += ProtobufEvent(type, ProtobufObject("web", "7"));
    want_protobuf.push_back(number + " 7 " + ProtobufObject("web", "7"));
    json += JsonEvent(type, JsonObject("7"));
    want_json.push_back(number + " 7 " + JsonObject("7"));
  }
  ExpectInAnyChunking(SplitWatch, Encoding::kProtobuf, protobuf, want_protobuf);
  ExpectInAnyChunking(SplitWatch, Encoding::kJson, json, want_json);
  EXPECT_TRUE(FailsWith(SplitWatch(Encoding::kProtobuf, protobuf.substr(0, 9)),
                        ErrorCode::kUnavailable, "middle"));
  EXPECT_TRUE(
      FailsWith(SplitWatch(Encoding::kJson, json.substr(0, 9)), ErrorCode::kUnavailable, "middle"));
}

TEST(WatchSplitter, ReturnsAnErrorEventAsItsStatus) {
  EXPECT_TRUE(FailsWith(
      SplitWatch(Encoding::kProtobuf, ProtobufEvent("ERROR", Bytes(3, "too old") + Number(6, 410))),
      ErrorCode::kExpired, "too old"));
  EXPECT_TRUE(FailsWith(SplitWatch(Encoding::kJson, JsonEvent("ERROR", JsonStatus(410, "Expired"))),
                        ErrorCode::kExpired));
}

TEST(WatchSplitter, NeverSkipsOrWaitsOutGarbage) {
  for (const std::string& stream :
       {std::string("\xff\xff\xff\xff"), LengthPrefix(0), LengthPrefix(9999) + "noise",
        LengthPrefix(2) + "\x0a\x7f", ProtobufEvent("RENAMED", ProtobufObject("web", "7")),
        ProtobufEvent("ADDED", "\xff\xff")}) {
    EXPECT_TRUE(FailsWith(SplitWatch(Encoding::kProtobuf, stream), ErrorCode::kMalformed))
        << stream;
  }
  const std::string event = JsonEvent("ADDED", JsonObject("7"));
  for (const std::string& stream :
       {std::string("\x80"), std::string("{\n"), JsonEvent("ADDED", "{}"), JsonEvent("ERROR", "1"),
        event.substr(0, event.size() - 1) + event, event.substr(0, 30) + event}) {
    EXPECT_TRUE(FailsWith(SplitWatch(Encoding::kJson, stream), ErrorCode::kMalformed)) << stream;
  }
}

TEST(StreamSplitter, TakesLargeObjectsAndRefusesThosePastTheLimits) {
  const std::string large = ProtobufObject(std::string(kMaxObjectBytes - 100, 'a'), "7");
  EXPECT_TRUE(Succeeds(SplitWatch(Encoding::kProtobuf, ProtobufEvent("ADDED", large))));

  const std::string announced = std::string("k8s\0\x12", 5) + Varint(kMaxObjectBytes * 2) + '\x12' +
                                Varint(kMaxObjectBytes + 1);
  EXPECT_TRUE(
      FailsWith(SplitList(Encoding::kProtobuf, announced), ErrorCode::kMalformed, "16 MiB"));
  EXPECT_TRUE(FailsWith(SplitWatch(Encoding::kProtobuf, LengthPrefix(kMaxObjectBytes + 1)),
                        ErrorCode::kMalformed, "16 MiB"));
  EXPECT_TRUE(FailsWith(SplitWatch(Encoding::kJson, "{\"" + std::string(kMaxObjectBytes + 99, 'a')),
                        ErrorCode::kMalformed, "16 MiB"));
  EXPECT_TRUE(
      FailsWith(SplitList(Encoding::kJson, R"({"items":[{"a":)" + std::string(kMaxJsonDepth, '[')),
                ErrorCode::kMalformed, "nests deeper"));
}

}  // namespace
}  // namespace kube::client::internal
