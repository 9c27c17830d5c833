#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "kube/util/result.h"

namespace kube::metrics {

struct Address {
  std::string host;   // Empty: every address, IPv4 and IPv6.
  uint16_t port = 0;  // 0: any free port.

  std::string ToString() const;
  bool operator==(const Address&) const = default;
};

std::optional<uint16_t> ParsePort(std::string_view text);

// Reads ":8080", "host:8080" or "[::1]:8080".
std::optional<Address> ParseAddress(std::string_view text);

// A listening TCP socket that does not block.
class Listener {
 public:
  // Fails with kAlreadyExists if the port is taken.
  static Result<Listener> Open(const Address& address);

  Listener(Listener&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Listener& operator=(Listener&&) = delete;
  ~Listener();

  int descriptor() const { return descriptor_; }
  uint16_t Port() const;

 private:
  explicit Listener(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

}  // namespace kube::metrics
