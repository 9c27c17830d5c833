#include "dashboard/http_server.h"

#include <absl/strings/ascii.h>
#include <event2/buffer.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <atomic>
#include <list>
#include <thread>
#include <utility>

#include "kube/metrics/http_loop.h"

namespace deployment_controller::dashboard {
namespace {

constexpr int kMostHeaderBytes = 64 * 1024;  // Other programs on localhost share its cookies.
constexpr int kMostBodyBytes = 256 * 1024;
constexpr size_t kMostSlowReads = 32;  // A command is never turned away for them.
// evhttp writes a response in a later turn of the loop.
constexpr std::chrono::milliseconds kTimeForLastResponses(100);

constexpr std::pair<const char*, const char*> kHeadersOfEveryResponse[] = {
    // Only our own files run, and they cannot turn a text into markup.
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'; trusted-types 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    // The page's address holds the token.
    {"Referrer-Policy", "strict-origin"},
    {"Cache-Control", "no-store"}};

Request ReadRequest(evhttp_request* from) {
  const evhttp_uri* const uri = evhttp_request_get_evhttp_uri(from);
  Request request{.is_post = evhttp_request_get_command(from) == EVHTTP_REQ_POST};
  if (const char* const path = evhttp_uri_get_path(uri)) request.path = path;

  evkeyvalq query{};
  evhttp_parse_query_str(evhttp_uri_get_query(uri), &query);
  for (const evkeyval* each = query.tqh_first; each != nullptr; each = each->next.tqe_next)
    request.query[each->key] = each->value;
  evhttp_clear_headers(&query);

  const evkeyvalq* const headers = evhttp_request_get_input_headers(from);
  for (const evkeyval* each = headers->tqh_first; each != nullptr; each = each->next.tqe_next)
    request.headers[absl::AsciiStrToLower(each->key)] = each->value;

  evbuffer* const body = evhttp_request_get_input_buffer(from);
  request.body.resize(evbuffer_get_length(body));
  evbuffer_remove(body, request.body.data(), request.body.size());
  return request;
}

void Respond(evhttp_request* to, const Response& response) {
  evkeyvalq* const headers = evhttp_request_get_output_headers(to);
  evhttp_add_header(headers, "Content-Type", response.type.c_str());
  for (const auto& [name, value] : kHeadersOfEveryResponse) evhttp_add_header(headers, name, value);
  evbuffer_add(evhttp_request_get_output_buffer(to), response.body.data(), response.body.size());
  evhttp_send_reply(to, response.status, nullptr, nullptr);
}

}  // namespace

class HttpServer::Loop {
 public:
  Loop(kube::metrics::Listener listener, Handler handler)
      : handler_(std::move(handler)),
        http_(std::move(listener), {.methods = EVHTTP_REQ_GET | EVHTTP_REQ_POST,
                                    .idle = std::chrono::seconds(30),
                                    .header_bytes = kMostHeaderBytes,
                                    .body_bytes = kMostBodyBytes,
                                    .connections = 256,
                                    .serve = [this](evhttp_request* request) { Serve(request); },
                                    .on_wake = [this] { AnswerSlowRequests(); }}) {}

  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  ~Loop() { is_stopping_ = true; }

 private:
  // evhttp keeps a request until it is answered, even if its connection has closed.
  struct SlowRequest {
    evhttp_request* request = nullptr;
    Response response;
    std::atomic<bool> is_done = false;
    std::jthread thread;
  };

  void Serve(evhttp_request* request) {
    const Request read = ReadRequest(request);
    Response response = is_stopping_
                            ? Refusal(HTTP_SERVUNAVAIL, "kubectl deploy dashboard is ending")
                            : handler_(read);
    if (response.later && !read.is_post && slow_.size() >= kMostSlowReads)
      response = Refusal(HTTP_SERVUNAVAIL, "too many requests are waiting for the cluster");
    if (!response.later) {
      Respond(request, response);
      return;
    }
    SlowRequest& slow = slow_.emplace_back();
    slow.request = request;
    slow.thread = std::jthread([this, &slow, work = std::move(response.later)] {
      slow.response = work();
      slow.is_done = true;
      http_.Wake();
    });
  }

  void AnswerSlowRequests() {
    slow_.remove_if([](const SlowRequest& each) {
      if (!each.is_done) return false;
      Respond(each.request, each.response);
      return true;
    });
    if (is_stopping_ && slow_.empty()) http_.Exit(kTimeForLastResponses);
  }

  const Handler handler_;
  std::list<SlowRequest> slow_;
  std::atomic<bool> is_stopping_ = false;
  kube::metrics::HttpLoop http_;  // Last, so that its thread ends before the others go.
};

HttpServer::HttpServer(kube::metrics::Listener listener, Handler handler)
    : loop_(std::make_unique<Loop>(std::move(listener), std::move(handler))) {}

HttpServer::~HttpServer() = default;

}  // namespace deployment_controller::dashboard
