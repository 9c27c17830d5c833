#include "kube/client/internal/status.h"

#include <absl/strings/str_replace.h>

#include "kube/client/internal/envelope.h"
#include "kube/client/internal/json_text.h"
#include "kube/client/internal/limits.h"
#include "kube/client/internal/protobuf_fields.h"
#include "kube/io/ascii.h"
#include "kube/util/text.h"

namespace kube::client::internal {
namespace {

struct Status {
  int code = 0;
  std::string reason;
  std::string message;
  std::string cause;
  int retry_after_seconds = 0;
};

std::optional<Status> DecodeStatus(std::string_view body) {
  if (const auto message = OpenEnvelope(body)) {
    const std::string_view details = BytesField(*message, StatusField::kDetails);
    const std::string_view first_cause = BytesField(details, StatusDetailsField::kCauses);
    return Status{
        .code = Int32Field(*message, StatusField::kCode),
        .reason = std::string(BytesField(*message, StatusField::kReason)),
        .message = std::string(BytesField(*message, StatusField::kMessage)),
        .cause = std::string(BytesField(first_cause, StatusCauseField::kReason)),
        .retry_after_seconds = Int32Field(details, StatusDetailsField::kRetryAfterSeconds)};
  }
  if (JsonMember(body, "kind") != R"("Status")") return std::nullopt;
  const std::string_view details = JsonMember(body, "details");
  return Status{
      .code = io::ParseDecimal<int>(JsonMember(body, "code")).value_or(0),
      .reason = JsonUnquote(JsonMember(body, "reason")),
      .message = JsonUnquote(JsonMember(body, "message")),
      .cause = JsonUnquote(JsonMember(JsonFirstElement(JsonMember(details, "causes")), "reason")),
      .retry_after_seconds =
          io::ParseDecimal<int>(JsonMember(details, "retryAfterSeconds")).value_or(0)};
}

ErrorCode Classify(int http_status, const std::optional<Status>& status) {
  switch (http_status) {
    case 401:
      return ErrorCode::kUnauthorized;
    case 403:
      return ErrorCode::kForbidden;
    case 404:
      return ErrorCode::kNotFound;
    case 407:  // These two come from a proxy, and say nothing about the request.
    case 408:
      return ErrorCode::kUnavailable;
    case 409:
      return status && status->reason == "AlreadyExists" ? ErrorCode::kAlreadyExists
                                                         : ErrorCode::kConflict;
    case 410:
      return ErrorCode::kExpired;
    case 429:
      return ErrorCode::kTooManyRequests;
    default:
      break;
  }
  if (http_status >= 400 && http_status < 500) return ErrorCode::kInvalid;
  if (!status) return ErrorCode::kUnavailable;
  return status->cause == "ResourceVersionTooLarge" ? ErrorCode::kExpired : ErrorCode::kServerError;
}

std::string WithoutCredential(std::string_view text, std::string_view authorization) {
  // Without its scheme, a very short credential would be found in ordinary words.
  constexpr size_t kShortestAlone = 6;
  std::string_view secret = authorization.substr(authorization.find(' ') + 1);
  if (secret.size() < kShortestAlone) secret = authorization;

  return absl::StrReplaceAll(std::string(text), {{std::string(secret), "[hidden]"}});
}

std::string DescribeBareFailure(int http_status, std::string_view text) {
  const std::string prefix = "HTTP " + std::to_string(http_status);
  if (http_status >= 300 && http_status < 400) return prefix + ": redirects are not followed";
  if (text.starts_with('<')) return prefix + " with an HTML page, as from a proxy or load balancer";
  return text.empty() ? prefix : prefix + ": " + Printable(text, 256);
}

}  // namespace

Error DecodeFailure(int http_status, std::string_view body, std::string_view retry_after,
                    std::string_view authorization) {
  const std::optional<Status> status = DecodeStatus(body);
  if (http_status == 0) {
    if (!status) return {ErrorCode::kMalformed, "a watch's ERROR event holds no Status"};
    http_status = status->code >= 400 && status->code < 600 ? status->code : 500;
  }

  Error error{.code = Classify(http_status, status), .http_status = http_status};
  if (status && !status->message.empty()) {
    error.message = Printable(WithoutCredential(status->message, authorization));
  } else {
    const std::string_view text = status ? std::string_view(status->reason) : io::Trim(body);
    error.message = DescribeBareFailure(http_status, WithoutCredential(text, authorization));
  }
  if (status) error.cause = Printable(status->cause, 128);

  const std::chrono::seconds wait(
      io::ParseDecimal<int64_t>(retry_after).value_or(status ? status->retry_after_seconds : 0));
  error.retry_after = std::clamp(wait, std::chrono::seconds(0), kMaxRetryAfter);
  return error;
}

}  // namespace kube::client::internal
