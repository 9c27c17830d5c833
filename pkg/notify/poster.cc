#include "notify/poster.h"

#include <absl/strings/match.h>
#include <absl/time/time.h>

#include <algorithm>
#include <utility>

#include "kube/io/ascii.h"
#include "notify/sinks/address.h"
#include "settings/secret_file.h"

namespace deployment_controller::notify {
namespace {

constexpr std::chrono::seconds kPostTimeout(10);
constexpr std::chrono::seconds kLongestRetryAfter(600);
constexpr size_t kMaxSinkReplyBytes = size_t{64} * 1024;

// These are about the message. Others, such as 403 and 404, end when the URL is mended.
constexpr int kRejections[] = {400, 409, 413, 415, 422};

Outcome Failed(std::string problem) { return {Outcome::Kind::kFailed, std::move(problem)}; }

// The header has seconds or a date.
kube::Duration RetryAfter(const std::string& header, kube::WallTime now) {
  std::chrono::seconds wait(kube::io::ParseDecimal<int64_t>(header).value_or(0));
  if (absl::Time date; absl::ParseTime("%a, %d %b %Y %H:%M:%S GMT", header, &date, nullptr)) {
    wait = absl::ToChronoSeconds(date - absl::FromChrono(now));
  }
  return std::clamp(wait, std::chrono::seconds(0), kLongestRetryAfter);
}

// The transport's message names the host, so only our own words for it are passed on.
std::string WithoutAddress(const kube::Error& error) {
  if (error.code == kube::ErrorCode::kTimeout) return "it did not answer in time";
  constexpr std::pair<const char*, const char*> kCauses[] = {
      {"refused", "the connection was refused"},
      {"resolve", "its host was not found"},
      {"certificate", "its certificate is not trusted"},
      {"timed out", "the connection timed out"},
      {"SSL", "TLS failed"}};
  for (const auto& [sign, cause] : kCauses) {
    if (absl::StrContains(error.message, sign)) return cause;
  }
  return "the connection failed";
}

}  // namespace

Outcome OutcomeOf(const kube::client::HttpClient::Reply& reply, kube::WallTime now) {
  if (reply.status / 100 == 2) return {};
  Outcome outcome = Failed("it answered with status " + std::to_string(reply.status));
  if (reply.status / 100 == 3) outcome.problem += ", and no redirect is followed";
  if (std::ranges::count(kRejections, reply.status) > 0) outcome.kind = Outcome::Kind::kRejected;
  if (reply.status == 429) outcome.retry_after = RetryAfter(reply.retry_after, now);
  return outcome;
}

Outcome Poster::Post(const Sink& sink, Message message, const std::stop_token& stop) {
  const kube::Result<std::string> url =
      sink.url_file.empty() ? sink.url : settings::ReadSecretFile(sink.url_file);
  if (!url) return Failed(url.error().message);
  const kube::Result<Address> address = ParseAddress(*url);
  if (!address) return Failed("its URL " + address.error().message);

  if (!client_ || address->origin != origin_) {
    const auto client = kube::client::HttpClient::Connect(address->origin, /*ca_file=*/"");
    if (!client) return Failed("the proxy variables or the system's certificates cannot be used");
    client_ = *client;
    origin_ = address->origin;
  }
  const auto reply = client_->Post(
      {.path = address->target,
       .headers = {{"Content-Type", message.content_type}, {"User-Agent", user_agent_}},
       .body = std::move(message.body),
       .timeout = kPostTimeout,
       .max_reply_bytes = kMaxSinkReplyBytes,
       .head_suffices = true,
       .stop = stop});
  if (!reply) return Failed(WithoutAddress(reply.error()));
  return OutcomeOf(*reply, kube::SystemClock().Wall());
}

}  // namespace deployment_controller::notify
