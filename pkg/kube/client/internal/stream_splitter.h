#pragma once

#include <string>
#include <string_view>

#include "kube/util/result.h"

namespace kube::client::internal {

// Cuts a stream into pieces, wherever its chunks happen to end. A piece that arrives in one chunk
// is not copied, and at most one unfinished piece is kept. Do not call Feed again after an error.
class StreamSplitter {
 public:
  virtual ~StreamSplitter() = default;

  Result<void> Feed(std::string_view chunk);

 protected:
  // Deals with the piece that starts `bytes`, and returns its length; or 0 if it is unfinished.
  virtual Result<size_t> TakePiece(std::string_view bytes) = 0;

  bool has_unfinished_piece() const { return !unfinished_.empty(); }

 private:
  std::string unfinished_;
};

// The error for an object that is larger than kMaxObjectBytes.
Error ObjectTooLargeError();

}  // namespace kube::client::internal
