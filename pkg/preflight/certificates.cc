#include "preflight/certificates.h"

#include <openssl/x509.h>

#include <algorithm>
#include <ctime>

#include "kube/api/timestamp.h"
#include "kube/io/credentials.h"

namespace deployment_controller::preflight {
namespace {

constexpr std::chrono::days kExpiryNotice(7);

struct Validity {
  kube::api::Timestamp from;
  kube::api::Timestamp until;
};

kube::api::Timestamp ReadAsn1Time(const ASN1_TIME* time) {
  std::tm parts{};
  ASN1_TIME_to_tm(time, &parts);
  return kube::api::Timestamp(std::chrono::seconds(timegm(&parts)));
}

// One for each certificate, in their order.
std::vector<Validity> ReadValidities(const kube::client::Pem& pem) {
  const kube::Result<std::string> text = kube::io::ReadPem(pem.data, pem.file);
  if (!text) return {};
  std::vector<Validity> all;
  for (const auto& certificate : kube::io::ReadCertificates(*text)) {
    all.push_back({ReadAsn1Time(X509_get0_notBefore(certificate.get())),
                   ReadAsn1Time(X509_get0_notAfter(certificate.get()))});
  }
  return all;
}

void CheckValidity(const std::string& what, const Validity& validity, kube::api::Timestamp now,
                   Severity if_expired, Findings& findings) {
  const std::string until = kube::api::FormatTimestamp(validity.until);
  if (now > validity.until) {
    findings.push_back({if_expired, what + " expired at " + until, "renew it"});
  } else if (now < validity.from) {
    findings.push_back(
        Warning(what + " is not valid before " + kube::api::FormatTimestamp(validity.from),
                "check this machine's clock"));
  } else if (now + kExpiryNotice > validity.until) {
    findings.push_back(Warning(what + " expires at " + until, "renew it before then"));
  }
}

}  // namespace

Findings CheckCertificateDates(const kube::client::Config& config, kube::WallTime now) {
  if (config.server.starts_with("http://")) return {};
  const auto place = [&](const kube::client::Pem& pem) {
    return " in " + (pem.file.empty() ? config.source : pem.file);
  };
  Findings findings;

  // During a rotation, a bundle holds the old CA beside the new one. So only the CA that lasts
  // longest is checked.
  if (const std::vector<Validity> bundle = ReadValidities(config.ca); !bundle.empty()) {
    CheckValidity("the CA" + place(config.ca), std::ranges::max(bundle, {}, &Validity::until),
                  kube::api::ToTimestamp(now), Severity::kError, findings);
  }
  if (const std::vector<Validity> chain = ReadValidities(config.certificate); !chain.empty()) {
    // The apiserver goes on to the token when it rejects a certificate.
    const bool has_token = !config.token.empty() || !config.token_file.empty();
    CheckValidity("the client certificate" + place(config.certificate), chain.front(),
                  kube::api::ToTimestamp(now), has_token ? Severity::kWarning : Severity::kError,
                  findings);
  }
  return findings;
}

}  // namespace deployment_controller::preflight
