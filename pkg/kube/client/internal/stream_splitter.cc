#include "kube/client/internal/stream_splitter.h"

#include "kube/client/internal/limits.h"
#include "kube/io/byte_size.h"

namespace kube::client::internal {

Result<void> StreamSplitter::Feed(std::string_view chunk) {
  const bool continued = has_unfinished_piece();
  std::string_view rest = continued ? unfinished_.append(chunk) : chunk;
  while (!rest.empty()) {
    const Result<size_t> length = TakePiece(rest);
    if (!length) return length.error();
    if (*length == 0) break;
    rest.remove_prefix(*length);
  }

  constexpr size_t kFramingAllowance = 32;
  if (rest.size() > kMaxObjectBytes + kFramingAllowance) return ObjectTooLargeError();
  if (!continued) {
    unfinished_ = rest;
  } else if (rest.size() < unfinished_.size()) {
    unfinished_.erase(0, unfinished_.size() - rest.size());
    // A watch lasts minutes, and should not keep the buffer of one large object for that long.
    constexpr size_t kRetainedBytes = size_t{64} * 1024;
    if (unfinished_.capacity() > kRetainedBytes) unfinished_.shrink_to_fit();
  }
  return {};
}

Error ObjectTooLargeError() {
  return {ErrorCode::kMalformed, "the server sent an object larger than the limit of " +
                                     io::InMebibytes(kMaxObjectBytes) + ", or garbage"};
}

}  // namespace kube::client::internal
