#include "kube/io/credentials.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <utility>

#include "kube/io/ascii.h"
#include "kube/io/file.h"
#include "kube/util/text.h"

namespace kube::io {
namespace {

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;

Bio OpenPem(const std::string& pem) {
  return {BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free};
}

// OpenSSL's default would prompt on the terminal.
int RefusePassphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

}  // namespace

Result<std::string> ReadCredentialFile(const std::string& path) {
  const Result<std::string> content = ReadFile(path, kMaxCredentialBytes);
  if (!content) return content.error();
  if (const std::string_view text = Trim(*content); !text.empty()) return std::string(text);
  return Error{ErrorCode::kInvalid, Printable(path) + ": the file is empty"};
}

Result<std::string> ReadPem(const std::string& data, const std::string& file) {
  return file.empty() ? data : ReadCredentialFile(file);
}

std::vector<std::shared_ptr<X509>> ReadCertificates(const std::string& pem) {
  std::vector<std::shared_ptr<X509>> certificates;
  const Bio input = OpenPem(pem);
  for (size_t left = pem.size(); left > 0;) {
    X509* const next = PEM_read_bio_X509(input.get(), nullptr, RefusePassphrase, nullptr);
    if (next != nullptr) {
      certificates.emplace_back(next, X509_free);
      // Parses its extensions now. OpenSSL would at the first handshake, when threads share it.
      X509_check_purpose(next, -1, 0);
    }
    const size_t before = std::exchange(left, BIO_ctrl_pending(input.get()));
    if (left == before) break;
  }
  ERR_clear_error();  // The end of the input counts as one.
  return certificates;
}

std::shared_ptr<EVP_PKEY> ReadPrivateKey(const std::string& pem) {
  const Bio input = OpenPem(pem);
  return {PEM_read_bio_PrivateKey(input.get(), nullptr, RefusePassphrase, nullptr), EVP_PKEY_free};
}

}  // namespace kube::io
