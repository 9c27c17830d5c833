#pragma once

#include <functional>

#include "kube/client/client.h"
#include "kube/client/internal/stream_splitter.h"

namespace kube::client::internal {

// Turns the body of a watch into events. An ERROR event, or one that cannot be read, is an error.
class WatchSplitter final : public StreamSplitter {
 public:
  using OnEvent = std::function<Result<void>(const WatchEvent&)>;

  WatchSplitter(api::Encoding encoding, OnEvent on_event)
      : encoding_(encoding), on_event_(std::move(on_event)) {}

  // Fails if the stream ended within an event.
  Result<void> Finish() const;

 private:
  Result<size_t> TakePiece(std::string_view bytes) override;
  Result<size_t> TakeProtobufFrame(std::string_view bytes);
  Result<size_t> TakeJsonLine(std::string_view bytes);
  Result<void> Deliver(std::string_view type, std::string_view object, std::string_view version);

  api::Encoding encoding_;
  OnEvent on_event_;
  size_t searched_ = 0;  // How much of the unfinished line is known to hold no line feed.
};

}  // namespace kube::client::internal
