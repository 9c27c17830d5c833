#include "analysis/prometheus.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>

#include <absl/strings/escaping.h>
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "kube/io/url.h"
#include "kube/util/text.h"
#include "settings/secret_file.h"

namespace deployment_controller::analysis {
namespace {

using Json = nlohmann::json;

// A shorter value in `headers` is taken for a name, such as that of a tenant.
constexpr size_t kShortestSecret = 8;

// It is null unless `object` has such a member. Nothing is copied, since a copy of deeply nested
// JSON would overflow the stack.
const Json& Member(const Json& object, const char* key) {
  static const Json null;
  const auto found = object.find(key);
  return found != object.end() ? *found : null;
}

std::string TextOf(const Json& value) { return value.is_string() ? value.get<std::string>() : ""; }

Lack LackOfStatus(int http_status) {
  if (http_status >= 300 && http_status < 400) return Lack::kRedirected;
  if (http_status == 401 || http_status == 403) return Lack::kDenied;
  if (http_status == 400 || http_status == 422) return Lack::kRejected;
  return http_status >= 500 || http_status == 429 ? Lack::kServerError : Lack::kBadReply;
}

// A sample is a time, and a number as a string.
Answer DecodeSample(const Json& sample) {
  double number = 0;
  if (!sample.is_array() || sample.size() != 2 || !absl::SimpleAtod(TextOf(sample[1]), &number) ||
      !std::isfinite(number)) {
    return {Lack::kNotANumber};
  }
  return {.number = number, .time = sample[0].is_number() ? sample[0].dump() : ""};
}

// VictoriaMetrics sets a flag. Thanos, Mimir and Prometheus send a warning, as they also do about
// the form of a query.
bool IsPartial(const Json& reply) {
  const auto is_about_data = [](const Json& warning) {
    return !TextOf(warning).starts_with("PromQL");
  };
  const Json& warnings = Member(reply, "warnings");
  return Member(reply, "isPartial") == true ||
         std::any_of(warnings.begin(), warnings.end(), is_about_data);
}

Lack LackOfFailure(kube::ErrorCode code) {
  if (code == kube::ErrorCode::kMalformed) return Lack::kBadReply;
  return code == kube::ErrorCode::kTimeout ? Lack::kTimeout : Lack::kUnreachable;
}

}  // namespace

Answer DecodeAnswer(int http_status, std::string_view body) {
  const Json reply = Json::parse(body, nullptr, /*allow_exceptions=*/false);
  if (http_status != 200) {
    const bool timed_out = TextOf(Member(reply, "errorType")) == "timeout";
    return {.lack = timed_out ? Lack::kTimeout : LackOfStatus(http_status),
            .error = "the server answered with status " + std::to_string(http_status),
            .complaint = kube::Printable(TextOf(Member(reply, "error")), 300)};
  }
  const Json& data = Member(reply, "data");
  const Json& result = Member(data, "result");
  if (TextOf(Member(reply, "status")) != "success" || !result.is_array()) {
    return {.lack = Lack::kBadReply, .error = "the reply is not the result of a query"};
  }
  if (IsPartial(reply))
    return {.lack = Lack::kPartial, .error = "the reply lacks a part of the data"};
  const std::string type = TextOf(Member(data, "resultType"));
  if (type == "scalar") return DecodeSample(result);
  if (type != "vector") return {Lack::kNotANumber};
  if (result.size() != 1) return {result.empty() ? Lack::kEmpty : Lack::kSeveralSeries};
  return DecodeSample(Member(result.front(), "value"));
}

kube::Result<Prometheus> Prometheus::Connect(const PrometheusSettings& settings,
                                             const std::string& user_agent) {
  const auto client = kube::client::HttpClient::Connect(settings.url, settings.ca_file);
  if (!client) return client.error();
  Prometheus prometheus(settings, *client);
  auto& headers = prometheus.settings_.headers;
  const auto is_agent = [](const auto& each) {
    return absl::EqualsIgnoreCase(each.first, "User-Agent");
  };
  if (std::ranges::none_of(headers, is_agent)) headers.emplace_back("User-Agent", user_agent);
  headers.emplace_back("Content-Type", "application/x-www-form-urlencoded");
  return prometheus;
}

Answer Prometheus::Ask(const Question& question, const std::stop_token& stop) const {
  const kube::Duration timeout = question.hurried
                                     ? std::min<kube::Duration>(settings_.timeout, kSlowQuery)
                                     : settings_.timeout;
  // The server should not go on with a query that we have given up on. Thanos and VictoriaMetrics
  // each have a field that forbids a partial reply, and other servers ignore them.
  std::string body = "query=" + kube::io::PercentEncode(question.query) + "&timeout=" +
                     std::to_string(std::chrono::ceil<std::chrono::seconds>(timeout).count()) +
                     "&partial_response=false&deny_partial_response=1";
  if (!question.time.empty()) body += "&time=" + kube::io::PercentEncode(question.time);
  kube::client::HttpClient::Request request{.path = "/api/v1/query",
                                            .headers = settings_.headers,
                                            .body = std::move(body),
                                            .timeout = timeout,
                                            .max_reply_bytes = kMaxReplyBytes,
                                            .stop = stop};
  std::vector<std::string> secrets;
  for (const auto& [name, value] : settings_.headers) {
    if (value.size() >= kShortestSecret) secrets.push_back(value.substr(value.rfind(' ') + 1));
  }
  for (const SecretHeader& header : settings_.secret_headers) {
    const kube::Result<std::string> secret = settings::ReadSecretFile(header.file);
    if (!secret) return {.lack = Lack::kDenied, .error = secret.error().message};
    const std::string value =
        header.username ? absl::Base64Escape(*header.username + ':' + *secret) : *secret;
    request.headers.emplace_back(header.name, header.prefix + value);
    secrets.insert(secrets.end(), {*secret, value});
  }
  const auto reply = client_.Post(request);
  if (!reply) return {.lack = LackOfFailure(reply.error().code), .error = reply.error().message};
  Answer answer = DecodeAnswer(reply->status, reply->body);
  // Some servers quote the credentials that they refuse.
  const auto is_quoted = [&](const std::string& secret) {
    return absl::StrContains(reply->body, secret);
  };
  if (answer.lack == Lack::kDenied ||
      (!answer.complaint.empty() && std::ranges::any_of(secrets, is_quoted)))
    answer.complaint.clear();
  return answer;
}

}  // namespace deployment_controller::analysis
