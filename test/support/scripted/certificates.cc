#include "test/support/scripted/certificates.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>

namespace kube::test {
namespace {

std::shared_ptr<BIO> MemoryFile(const std::string& content = {}) {
  std::shared_ptr<BIO> file(BIO_new(BIO_s_mem()), BIO_free);
  BIO_puts(file.get(), content.c_str());
  return file;
}

std::string ContentOf(BIO* file) {
  char* data = nullptr;
  const auto size = static_cast<size_t>(BIO_get_mem_data(file, &data));
  return {data, size};
}

// Self-signed without an `authority`.
KeyPair Sign(const KeyPair* authority, const std::string& name, int extension,
             const std::string& value) {
  const std::shared_ptr<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"),
                                      EVP_PKEY_free);
  const std::shared_ptr<X509> subject(X509_new(), X509_free);
  X509_set_version(subject.get(), X509_VERSION_3);
  X509_gmtime_adj(X509_getm_notBefore(subject.get()), -3600);
  X509_gmtime_adj(X509_getm_notAfter(subject.get()), 3600);
  X509_set_pubkey(subject.get(), key.get());
  X509_NAME_add_entry_by_txt(X509_get_subject_name(subject.get()), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
  if (!value.empty()) {
    X509_EXTENSION* const made = X509V3_EXT_conf_nid(nullptr, nullptr, extension, value.c_str());
    X509_add_ext(subject.get(), made, -1);
    X509_EXTENSION_free(made);
  }

  std::shared_ptr<X509> issuer = subject;
  std::shared_ptr<EVP_PKEY> issuer_key = key;
  if (authority != nullptr) {
    const auto pem = MemoryFile(authority->certificate + authority->key);
    issuer.reset(PEM_read_bio_X509(pem.get(), nullptr, nullptr, nullptr), X509_free);
    issuer_key.reset(PEM_read_bio_PrivateKey(pem.get(), nullptr, nullptr, nullptr), EVP_PKEY_free);
  }
  X509_set_issuer_name(subject.get(), X509_get_subject_name(issuer.get()));
  X509_sign(subject.get(), issuer_key.get(), EVP_sha256());

  const auto certificate_file = MemoryFile();
  const auto key_file = MemoryFile();
  PEM_write_bio_X509(certificate_file.get(), subject.get());
  PEM_write_bio_PrivateKey(key_file.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  return {ContentOf(certificate_file.get()), ContentOf(key_file.get())};
}

}  // namespace

KeyPair MakeAuthority(const std::string& name) {
  return Sign(nullptr, name, NID_basic_constraints, "critical,CA:TRUE");
}

KeyPair Issue(const KeyPair& authority, const std::string& name,
              const std::string& alternative_names) {
  return Sign(&authority, name, NID_subject_alt_name, alternative_names);
}

const KeyPair& ClusterAuthority() {
  static const KeyPair authority = MakeAuthority("cluster");
  return authority;
}

const KeyPair& ClusterServerKeys() {
  static const KeyPair keys =
      Issue(ClusterAuthority(), "server", "DNS:localhost,DNS:cluster.test,IP:127.0.0.1,IP:::1");
  return keys;
}

}  // namespace kube::test
