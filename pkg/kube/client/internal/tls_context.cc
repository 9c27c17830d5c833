#include "kube/client/internal/tls_context.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>

#include <utility>

#include "kube/io/credentials.h"

namespace kube::client::internal {
namespace {

Error InvalidPemError(std::string message) {
  ERR_clear_error();
  return {ErrorCode::kInvalid, std::move(message)};
}

}  // namespace

Result<std::shared_ptr<const TlsContext>> TlsContext::Parse(const TlsMaterial& material,
                                                            bool verify) {
  TlsContext tls;
  tls.roots_ = {X509_STORE_new(), X509_STORE_free};
  if (!material.ca.empty()) {
    const auto roots = io::ReadCertificates(material.ca);
    if (roots.empty()) return InvalidPemError("the certificate authority holds no PEM certificate");
    for (const auto& root : roots) X509_STORE_add_cert(tls.roots_.get(), root.get());
    // A cluster's CA is often an intermediate, and is given without its own issuer.
    X509_STORE_set_flags(tls.roots_.get(), X509_V_FLAG_PARTIAL_CHAIN);
  } else if (verify) {
    X509_STORE_set_default_paths(tls.roots_.get());
  }

  if (!material.certificate.empty()) {
    tls.chain_ = io::ReadCertificates(material.certificate);
    if (tls.chain_.empty())
      return InvalidPemError("the client certificate is not a PEM certificate");
    tls.key_ = io::ReadPrivateKey(material.key);
    if (!tls.key_) return InvalidPemError("the client key is not an unencrypted PEM private key");
    if (X509_check_private_key(tls.chain_.front().get(), tls.key_.get()) != 1) {
      return InvalidPemError("the client key does not belong to the client certificate");
    }
  }
  return std::make_shared<const TlsContext>(std::move(tls));
}

bool TlsContext::ApplyTo(SSL_CTX* context) const {
  if (SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) != 1) return false;
  if (SSL_CTX_set1_verify_cert_store(context, roots_.get()) != 1) return false;
  if (chain_.empty()) return true;

  if (SSL_CTX_use_certificate(context, chain_.front().get()) != 1) return false;
  for (size_t at = 1; at < chain_.size(); ++at) {
    if (SSL_CTX_add1_chain_cert(context, chain_[at].get()) != 1) return false;
  }
  return SSL_CTX_use_PrivateKey(context, key_.get()) == 1;
}

}  // namespace kube::client::internal
