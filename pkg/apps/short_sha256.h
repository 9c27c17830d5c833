#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace deployment_controller::apps {

// The first 128 bits of SHA-256. It throws wire::Malformed if the library fails.
std::array<uint64_t, 2> ShortSha256(std::string_view bytes);

// All 16 hexadecimal digits of a word.
std::string ToHex(uint64_t word);

}  // namespace deployment_controller::apps
