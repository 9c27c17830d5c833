#include "preflight/certificates.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include <algorithm>
#include <ctime>
#include <memory>

#include "kube/api/timestamp.h"

namespace kube::preflight {
namespace {

constexpr std::chrono::days kExpiryNotice(7);

struct Validity {
  api::Timestamp from;
  api::Timestamp until;
};

api::Timestamp ReadAsn1Time(const ASN1_TIME* time) {
  std::tm parts{};
  ASN1_TIME_to_tm(time, &parts);
  return api::Timestamp(std::chrono::seconds(timegm(&parts)));
}

// One for each certificate, in their order.
std::vector<Validity> ReadValidities(const client::Pem& pem) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> input(
      pem.file.empty() ? BIO_new_mem_buf(pem.data.data(), static_cast<int>(pem.data.size()))
                       : BIO_new_file(pem.file.c_str(), "r"),
      BIO_free);
  std::vector<Validity> all;
  char no_passphrase[] = "";  // Or OpenSSL could ask the terminal for one.
  while (X509* certificate =
             input ? PEM_read_bio_X509(input.get(), nullptr, nullptr, no_passphrase) : nullptr) {
    all.push_back({ReadAsn1Time(X509_get0_notBefore(certificate)),
                   ReadAsn1Time(X509_get0_notAfter(certificate))});
    X509_free(certificate);
  }
  ERR_clear_error();  // The end of the input counts as one.
  return all;
}

void JudgeValidity(const std::string& what, const Validity& validity, api::Timestamp now,
                   Severity if_expired, Findings& findings) {
  const std::string until = api::FormatTimestamp(validity.until);
  if (now > validity.until) {
    findings.push_back({if_expired, what + " expired at " + until, "renew it"});
  } else if (now < validity.from) {
    findings.push_back(Warning(what + " is not valid before " + api::FormatTimestamp(validity.from),
                               "check this machine's clock"));
  } else if (now + kExpiryNotice > validity.until) {
    findings.push_back(Warning(what + " expires at " + until, "renew it before then"));
  }
}

}  // namespace

Findings CheckCertificateDates(const client::Config& config, WallTime now) {
  if (config.server.starts_with("http://")) return {};
  const auto place = [&](const client::Pem& pem) {
    return " in " + (pem.file.empty() ? config.source : pem.file);
  };
  Findings findings;

  // A bundle keeps its old CA through a rotation, so only the one that lasts longest counts.
  if (const std::vector<Validity> bundle = ReadValidities(config.ca); !bundle.empty()) {
    JudgeValidity("the CA" + place(config.ca), std::ranges::max(bundle, {}, &Validity::until),
                  api::ToTimestamp(now), Severity::kError, findings);
  }
  if (const std::vector<Validity> chain = ReadValidities(config.certificate); !chain.empty()) {
    // The apiserver goes on to the token when it rejects a certificate.
    const bool has_token = !config.token.empty() || !config.token_file.empty();
    JudgeValidity("the client certificate" + place(config.certificate), chain.front(),
                  api::ToTimestamp(now), has_token ? Severity::kWarning : Severity::kError,
                  findings);
  }
  return findings;
}

}  // namespace kube::preflight
