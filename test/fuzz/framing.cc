// Watches and lists in both encodings, a Status, and an exec plugin's output.

#include <glog/logging.h>

#include "kube/client/internal/exec_credential.h"
#include "kube/client/internal/list_splitter.h"
#include "kube/client/internal/status.h"
#include "kube/client/internal/watch_splitter.h"
#include "kube/util/text.h"
#include "test/fuzz/targets.h"
#include "test/unit/client/wire_samples.h"

namespace kube::test {
namespace {

namespace wire = client::internal;

struct Transcript {
  std::vector<std::string> pieces;
  std::vector<client::WatchEvent::Type> types;
  bool is_watch = false;
  bool is_list = false;

  bool operator==(const Transcript&) const = default;
};

// Each chunk has an allocation of its own, so that a view which outlives it is caught.
template <typename Splitter>
bool FeedAndFinish(Splitter& splitter, std::string_view input, size_t chunk) {
  for (size_t at = 0; at < input.size(); at += chunk) {
    if (!splitter.Feed(std::string(input.substr(at, chunk)))) return false;
  }
  return static_cast<bool>(splitter.Finish());
}

Transcript Transcribe(api::Encoding encoding, std::string_view input, size_t chunk) {
  Transcript transcript;
  const auto note = [&transcript](std::string_view piece) {
    transcript.pieces.emplace_back(piece);
    return Result<void>();
  };
  wire::WatchSplitter watch(encoding, [&](const client::WatchEvent& event) {
    transcript.types.push_back(event.type);
    return note(event.object);
  });
  transcript.is_watch = FeedAndFinish(watch, input, chunk);
  transcript.is_list = FeedAndFinish(*wire::ListSplitter::For(encoding, note), input, chunk);
  return transcript;
}

bool SplitInAnyChunking(std::string_view input) {
  bool accepted = static_cast<bool>(wire::DecodeExecCredential(input, "v1"));
  for (const api::Encoding encoding : {api::Encoding::kProtobuf, api::Encoding::kJson}) {
    const Transcript whole = Transcribe(encoding, input, input.size());
    CHECK(whole == Transcribe(encoding, input, 1 + input.size() % 13));
    accepted = accepted || whole.is_watch || whole.is_list;
  }

  const Error failure = wire::DecodeFailure(0, input);
  for (const std::string& message :
       {failure.message, wire::DecodeFailure(503, input, input).message}) {
    CHECK_EQ(message, Printable(message));
  }
  return accepted || failure.code != ErrorCode::kMalformed;
}

}  // namespace

FuzzTarget FramingTarget() {
  const std::string object = ProtobufObject("web", "7");
  return {
      "framing",
      SplitInAnyChunking,
      {ProtobufEvent("ADDED", object) + ProtobufEvent("BOOKMARK", object),
       JsonEvent("MODIFIED", JsonObject("7")) + JsonEvent("DELETED", JsonObject("8")),
       Enveloped(Bytes(1, Bytes(2, "7") + Bytes(3, "next")) + Bytes(2, object) + Bytes(2, object)),
       R"({"items":[)" + JsonObject("1") +
           R"(,{}],"metadata":{"continue":"\u003d","resourceVersion":"7"}})",
       Enveloped(Bytes(3, "text") + Bytes(4, "Timeout") +
                 Bytes(5, Bytes(4, Bytes(1, "Cause")) + Number(5, 1)) + Number(6, 504)),
       JsonStatus(409, "AlreadyExists",
                  R"(,"message":"a\n\u00e9","details":{"causes":[{"reason":"Cause"}]})"),
       R"({"kind":"ExecCredential","apiVersion":"v1","status":{"token":"t","clientCertificateData":"c",)"
       R"("clientKeyData":"k","expirationTimestamp":"2026-01-02T15:04:05.5+01:00"}})"}};
}

}  // namespace kube::test
