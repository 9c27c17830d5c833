#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace kube {

// Makes outside text fit for one line of a log, a terminal or a condition: valid UTF-8, control
// characters escaped, and cut with "..." to at most `limit` bytes.
std::string Printable(std::string_view text, size_t limit = 1024);

}  // namespace kube
