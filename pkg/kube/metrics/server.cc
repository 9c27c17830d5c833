#include "kube/metrics/server.h"

#include <event2/buffer.h>
#include <event2/http.h>

#include <string_view>
#include <utility>

#include "kube/metrics/http_loop.h"

namespace kube::metrics {
namespace {

void Reply(evhttp_request* request, int status, const std::string& body,
           const char* type = "text/plain; charset=utf-8") {
  evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type", type);
  if (evhttp_request_get_command(request) != EVHTTP_REQ_HEAD) {
    evbuffer_add(evhttp_request_get_output_buffer(request), body.data(), body.size());
  }
  evhttp_send_reply(request, status, nullptr, nullptr);
}

void ReplyToProbe(evhttp_request* request, const Result<void>& health) {
  if (health) {
    Reply(request, HTTP_OK, "ok");
  } else {
    Reply(request, HTTP_SERVUNAVAIL, health.error().message + '\n');
  }
}

}  // namespace

class Server::Loop {
 public:
  Loop(Listener listener, Endpoints endpoints)
      : endpoints_(std::move(endpoints)),
        http_(std::move(listener), {.methods = EVHTTP_REQ_GET | EVHTTP_REQ_HEAD,
                                    .idle = std::chrono::seconds(10),
                                    .header_bytes = 16 * 1024,
                                    .connections = kMaxConnections,
                                    .serve = [this](evhttp_request* request) { Serve(request); },
                                    .on_wake = [this] { http_.Exit(); }}) {}

  uint16_t Port() const { return http_.Port(); }

 private:
  void Serve(evhttp_request* request) const {
    const char* const given = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    const std::string_view path = given != nullptr ? given : "";
    if (path == "/metrics") {
      Reply(request, HTTP_OK, endpoints_.metrics(), "text/plain; version=0.0.4; charset=utf-8");
    } else if (path == "/healthz") {
      ReplyToProbe(request, endpoints_.healthz());
    } else if (path == "/readyz") {
      ReplyToProbe(request, endpoints_.readyz());
    } else {
      Reply(request, HTTP_NOTFOUND, "The pages here are /metrics, /healthz and /readyz.\n");
    }
  }

  const Endpoints endpoints_;
  HttpLoop http_;
};

Result<Server> Server::Start(const Address& address, Endpoints endpoints) {
  Result<Listener> listener = Listener::Open(address);
  if (!listener) return listener.error();
  return Server(std::make_unique<Loop>(*std::move(listener), std::move(endpoints)));
}

Server::Server(std::unique_ptr<Loop> loop) : loop_(std::move(loop)) {}
Server::Server(Server&&) noexcept = default;
Server& Server::operator=(Server&&) noexcept = default;
Server::~Server() = default;

uint16_t Server::Port() const { return loop_->Port(); }

}  // namespace kube::metrics
