#include "kube/client/internal/status.h"

#include <gtest/gtest.h>

#include "test/unit/client/wire_samples.h"

namespace kube::client::internal {
namespace {

using namespace kube::test;

TEST(DecodeFailure, DecidesOnTheHttpStatusFirst) {
  using enum ErrorCode;
  const struct {
    int http_status;
    ErrorCode want;
    std::string body, message;
  } cases[] = {
      {401, kUnauthorized, "", "HTTP 401"},
      {403, kForbidden, JsonStatus(500, "", R"(,"message":"no\nway")"), "no\\nway"},
      {404, kNotFound, "404 page not found\n", "HTTP 404: 404 page not found"},
      {409, kConflict, JsonStatus(409, "Conflict"), "HTTP 409: Conflict"},
      {409, kAlreadyExists, Enveloped(Bytes(3, "taken") + Bytes(4, "AlreadyExists")), "taken"},
      {410, kExpired, "", "HTTP 410"},
      {422, kInvalid, Enveloped(Bytes(3, "bad")), "bad"},
      {429, kTooManyRequests, "slow down", "HTTP 429: slow down"},
      {500, kServerError, JsonStatus(500, "", R"(,"message":"etcd")"), "etcd"},
      {502, kUnavailable, R"({"message":"gateway"})", R"(HTTP 502: {"message":"gateway"})"},
      {503, kUnavailable, "<html>", "HTTP 503 with an HTML page, as from a proxy or load balancer"},
      {307, kUnavailable, "", "HTTP 307: redirects are not followed"},
  };
  for (const auto& c : cases) {
    const Error error = DecodeFailure(c.http_status, c.body);
    EXPECT_EQ(error.code, c.want) << c.message;
    EXPECT_EQ(error.message, c.message);
    EXPECT_EQ(error.http_status, c.http_status);
  }
}

TEST(DecodeFailure, AVersionThatTheServerHasNotReachedIsExpired) {
  const std::string cause = "ResourceVersionTooLarge";
  for (const std::string& body : {Enveloped(Bytes(5, Bytes(4, Bytes(1, cause)) + Number(5, 1))),
                                  JsonStatus(504, "Timeout",
                                             R"(,"details":{"causes":[{"reason":")" + cause +
                                                 R"("}],"retryAfterSeconds":1})")}) {
    const Error error = DecodeFailure(504, body);
    EXPECT_EQ(error.code, ErrorCode::kExpired);
    EXPECT_EQ(error.cause, cause);
    EXPECT_EQ(error.retry_after.count(), 1);
  }
}

TEST(DecodeFailure, BoundsRetryAfter) {
  const std::pair<const char*, int> cases[] = {{"3", 3}, {"86400", 60}, {"-1", 0}, {"tomorrow", 0}};
  for (const auto& [header, want] : cases)
    EXPECT_EQ(DecodeFailure(429, "", header).retry_after.count(), want) << header;
}

}  // namespace
}  // namespace kube::client::internal
