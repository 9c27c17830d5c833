#include "kube/client/http_client.h"

#include "kube/client/internal/session.h"

namespace kube::client {

Result<HttpClient> HttpClient::Connect(const std::string& url, const std::string& ca_file) {
  const Config config{.server = url, .ca = {.file = ca_file}};
  const Result<internal::Route> route =
      internal::PlanRoute(config, io::ProxyVariables::FromEnvironment());
  if (!route) return route.error();
  auto sessions = internal::SessionSource::Open(config, *route, internal::KUBE_MAKE_TRANSPORT);
  if (!sessions) return sessions.error();
  HttpClient client;
  client.sessions_ = *std::move(sessions);
  return client;
}

Result<HttpClient::Reply> HttpClient::Post(const Request& request) const {
  const internal::CallLimits limits{
      .stop = request.stop,
      .deadline = internal::DeadlineAfter(SystemClock().Steady(), request.timeout)};
  const auto session = sessions_->Current(limits);
  if (!session) return session.error();

  Reply reply;
  const auto on_head = [&](const internal::ResponseHead& head) -> Result<void> {
    reply.status = head.status;
    reply.retry_after = head.retry_after;
    return {};
  };
  const auto on_body = [&](std::string_view bytes) -> Result<void> {
    if (reply.body.size() + bytes.size() > request.max_reply_bytes) {
      return Error{ErrorCode::kMalformed, "the reply is larger than the limit of " +
                                              std::to_string(request.max_reply_bytes) + " bytes"};
    }
    reply.body += bytes;
    return {};
  };
  const Result<void> sent = (*session)->transport->Send({.method = "POST",
                                                         .path = request.path,
                                                         .headers = request.headers,
                                                         .body = request.body,
                                                         .limits = limits},
                                                        {on_head, on_body});
  if (!sent && (!request.head_suffices || reply.status == 0)) return sent.error();
  return reply;
}

}  // namespace kube::client
