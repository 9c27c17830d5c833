#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>
#include <vector>

#include "kube/util/result.h"

namespace kube::client::internal {

// PEM texts.
struct TlsMaterial {
  std::string ca;  // Empty: the system's roots.
  std::string certificate;
  std::string key;

  bool operator==(const TlsMaterial&) const = default;
};

// The trusted CAs, and our certificate and key, parsed once for all connections. Immutable.
class TlsContext {
 public:
  // Without `verify`, no roots are loaded.
  static Result<std::shared_ptr<const TlsContext>> Parse(const TlsMaterial& material, bool verify);

  // Our roots take the place of any that the HTTP library has loaded.
  [[nodiscard]] bool ApplyTo(SSL_CTX* context) const;

 private:
  std::shared_ptr<X509_STORE> roots_;
  std::vector<std::shared_ptr<X509>> chain_;  // Our own certificate comes first.
  std::shared_ptr<EVP_PKEY> key_;
};

}  // namespace kube::client::internal
