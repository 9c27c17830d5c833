#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>
#include <vector>

#include "kube/io/byte_size.h"
#include "kube/util/result.h"

// Reads tokens, certificates and keys.
namespace kube::io {

// The limit for a credential's file, and for the output of an exec plugin.
inline constexpr size_t kMaxCredentialBytes = 2 * kMebibyte;

// Returns the file's content without the white space around it. An empty file is an error, because
// an empty CA would mean trusting the system's roots, and an empty token would mean no user.
Result<std::string> ReadCredentialFile(const std::string& path);

// Returns the content of `file`, or else `data` if no file is named.
Result<std::string> ReadPem(const std::string& data, const std::string& file);

// Returns the certificates in the order of the text. A damaged one is skipped, as it is in Go.
std::vector<std::shared_ptr<X509>> ReadCertificates(const std::string& pem);

// Returns null unless the text holds an unencrypted private key.
std::shared_ptr<EVP_PKEY> ReadPrivateKey(const std::string& pem);

}  // namespace kube::io
