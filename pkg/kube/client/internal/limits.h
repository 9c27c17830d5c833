#pragma once

#include <chrono>
#include <cstddef>

#include "kube/io/byte_size.h"

// The client's bounds on outside input. docs/library/client.md explains them.
namespace kube::client::internal {

inline constexpr size_t kMaxObjectBytes = 16 * io::kMebibyte;  // An event, an item or a reply.
inline constexpr size_t kMaxErrorBytes = 4 * io::kMebibyte;    // A Status may quote an object.
inline constexpr size_t kMaxJsonDepth = 10'240;                // The apiserver stops at 10,000.
// libcurl keeps every header line, and some versions bound neither headers nor trailers.
inline constexpr size_t kMaxHeaderBytes = io::kMebibyte / 4;
inline constexpr size_t kMaxWarningsPerReply = 32;
inline constexpr size_t kMaxWarningsRemembered = 16'384;
inline constexpr std::chrono::seconds kMaxRetryAfter{60};

inline constexpr size_t kMaxKubeconfigBytes = 8 * io::kMebibyte;
inline constexpr std::chrono::seconds kPluginTimeLimit{30};

inline constexpr std::chrono::seconds kConnectTimeLimit{8};
inline constexpr std::chrono::seconds kSilentPeerLimit{9};
inline constexpr std::chrono::seconds kMaxConnectionIdle{80};  // The apiserver hangs up at 90.

}  // namespace kube::client::internal
