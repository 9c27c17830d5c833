#pragma once

#include <cstddef>
#include <string>

namespace kube::io {

inline constexpr size_t kMebibyte = size_t{1} << 20U;

// Writes a limit for an error message, such as "16 MiB".
inline std::string InMebibytes(size_t bytes) { return std::to_string(bytes / kMebibyte) + " MiB"; }

}  // namespace kube::io
