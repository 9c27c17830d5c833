#include "dashboard/http_server.h"

#include <absl/strings/ascii.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <event2/listener.h>
#include <glog/logging.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <atomic>
#include <list>
#include <thread>
#include <utility>

namespace deployment_controller::dashboard {
namespace {

constexpr int kIdleSeconds = 30;
constexpr int kMostHeaderBytes = 64 * 1024;  // Other programs on localhost share its cookies.
constexpr int kMostBodyBytes = 256 * 1024;
constexpr size_t kMostSlowReads = 32;  // A command is never turned away for them.
// evhttp writes a response in a later turn of the loop.
constexpr timeval kTimeForLastResponses{.tv_usec = 100'000};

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
      : listener_(std::move(listener)), handler_(std::move(handler)) {
    evhttp_set_allowed_methods(http_.get(), EVHTTP_REQ_GET | EVHTTP_REQ_POST);
    evhttp_set_timeout(http_.get(), kIdleSeconds);
    evhttp_set_max_headers_size(http_.get(), kMostHeaderBytes);
    evhttp_set_max_body_size(http_.get(), kMostBodyBytes);
    evhttp_set_gencb(
        http_.get(),
        [](evhttp_request* request, void* self) { static_cast<Loop*>(self)->Serve(request); },
        this);
    // A backlog of 0 says that the socket listens already. evhttp frees the acceptor.
    evhttp_bind_listener(http_.get(), CHECK_NOTNULL(evconnlistener_new(
                                          base_.get(), nullptr, nullptr, LEV_OPT_CLOSE_ON_EXEC, 0,
                                          listener_.descriptor())));
    PCHECK(event_add(wake_event_.get(), nullptr) == 0);
    thread_ = std::thread(event_base_dispatch, base_.get());
  }

  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  ~Loop() {
    is_stopping_ = true;
    eventfd_write(wake_, 1);
    thread_.join();
    wake_event_.reset();
    close(wake_);
  }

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
      eventfd_write(wake_, 1);
    });
  }

  void Wake() {
    eventfd_t count = 0;
    eventfd_read(wake_, &count);
    slow_.remove_if([](const SlowRequest& each) {
      if (!each.is_done) return false;
      Respond(each.request, each.response);
      return true;
    });
    if (is_stopping_ && slow_.empty()) event_base_loopexit(base_.get(), &kTimeForLastResponses);
  }

  const kube::metrics::Listener listener_;
  const Handler handler_;
  const std::unique_ptr<event_base, decltype(&event_base_free)> base_{
      CHECK_NOTNULL(event_base_new()), event_base_free};
  const std::unique_ptr<evhttp, decltype(&evhttp_free)> http_{
      CHECK_NOTNULL(evhttp_new(base_.get())), evhttp_free};
  // Other threads write to this descriptor, since they must not call libevent.
  const int wake_ = eventfd(0, EFD_CLOEXEC);
  std::unique_ptr<event, decltype(&event_free)> wake_event_{
      event_new(
          base_.get(), wake_, EV_READ | EV_PERSIST,
          [](int, int16_t, void* self) { static_cast<Loop*>(self)->Wake(); }, this),
      event_free};
  std::list<SlowRequest> slow_;
  std::atomic<bool> is_stopping_ = false;
  std::thread thread_;
};

HttpServer::HttpServer(kube::metrics::Listener listener, Handler handler)
    : loop_(std::make_unique<Loop>(std::move(listener), std::move(handler))) {}

HttpServer::~HttpServer() = default;

}  // namespace deployment_controller::dashboard
