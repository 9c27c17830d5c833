#include "apps/short_sha256.h"

#include <openssl/evp.h>
#include "apps/wire.h"

namespace deployment_controller::apps {

std::array<uint64_t, 2> ShortSha256(std::string_view bytes) {
  // Looking the algorithm up by name costs more than the hashing, so it is done only once.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  std::array<unsigned char, EVP_MAX_MD_SIZE> sum{};
  if (EVP_Digest(bytes.data(), bytes.size(), sum.data(), nullptr, algorithm, nullptr) != 1) {
    throw wire::Malformed();
  }
  std::array<uint64_t, 2> words{};
  for (size_t i = 0; i < 16; ++i) words[i / 8] = words[i / 8] << 8U | sum[i];
  return words;
}

std::string ToHex(uint64_t word) {
  std::string text;
  for (size_t i = 16; i-- > 0;) text += "0123456789abcdef"[word >> (4 * i) & 0xfU];
  return text;
}

}  // namespace deployment_controller::apps
