#include "kube/client/internal/cpprest/workarounds.h"

#include <cpprest/http_client.h>
#include <openssl/crypto.h>
#include <openssl/ssl.h>

namespace kube::client::internal {
namespace {

thread_local bool skip_system_roots = false;

}  // namespace

SkipSystemRoots::SkipSystemRoots() { skip_system_roots = true; }
SkipSystemRoots::~SkipSystemRoots() { skip_system_roots = false; }

}  // namespace kube::client::internal

// Both functions are weak symbols, so that a program can still link the libraries statically.

// NOLINTNEXTLINE(readability-identifier-naming): the name is OpenSSL's.
extern "C" [[gnu::weak]] int SSL_CTX_set_default_verify_paths(SSL_CTX* ctx) {
  if (kube::client::internal::skip_system_roots) return 1;
  return X509_STORE_set_default_paths(SSL_CTX_get_cert_store(ctx));
}

// Outside Windows, cpprestsdk's version of this function frees nothing, so each tunnel would leak
// the proxy's password.
[[gnu::weak]] void web::details::zero_memory_deleter::operator()(utility::string_t* data) const {
  OPENSSL_cleanse(data->data(), data->size());
  delete data;
}
