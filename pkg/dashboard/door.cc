#include "dashboard/door.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <glog/logging.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include "kube/metrics/address.h"

namespace deployment_controller::dashboard {
namespace {

bool IsLoopback(const std::string& host_header) {
  const std::optional<kube::metrics::Address> address = kube::metrics::ParseAddress(host_header);
  const std::string host = absl::AsciiStrToLower(address ? address->host : host_header);
  return host == "127.0.0.1" || host == "localhost" || host == "::1";
}

bool EqualInConstantTime(const std::string& a, const std::string& b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace

std::string NewToken() {
  std::string bytes(16, '\0');
  CHECK_EQ(
      RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(bytes.size())),
      1);
  return absl::BytesToHexString(bytes);
}

std::optional<Response> RefuseForeigner(const Request& request) {
  const std::string host = request.Header("host");
  if (!IsLoopback(host))
    return Refusal(403, "The dashboard answers only as 127.0.0.1 or localhost.");
  if (request.headers.contains("origin") && request.Header("origin") != "http://" + host)
    return Refusal(403, "The dashboard answers only its own page.");
  return std::nullopt;
}

std::optional<Response> RefuseWithoutToken(const Request& request, const std::string& token) {
  if (EqualInConstantTime(request.Parameter("token"), token)) return std::nullopt;
  return Refusal(401,
                 "Open the whole address that kubectl deploy dashboard has printed. Its token is "
                 "new at each start.");
}

}  // namespace deployment_controller::dashboard
