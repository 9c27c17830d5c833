#include "kube/metrics/http_loop.h"

#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <glog/logging.h>

#include <utility>

namespace kube::metrics {

HttpLoop::HttpLoop(Listener listener, Options options)
    : listener_(std::move(listener)),
      options_(std::move(options)),
      limit_(options_.connections, 2 * options_.header_bytes + options_.body_bytes),
      base_(CHECK_NOTNULL(event_base_new()), event_base_free),
      http_(CHECK_NOTNULL(evhttp_new(base_.get())), evhttp_free),
      wake_event_(event_new(
                      base_.get(), wake_.number(), EV_READ | EV_PERSIST,
                      [](int descriptor, int16_t, void* self) {
                        eventfd_t count = 0;
                        eventfd_read(descriptor, &count);
                        static_cast<HttpLoop*>(self)->options_.on_wake();
                      },
                      this),
                  event_free) {
  evhttp_set_allowed_methods(http_.get(), options_.methods);
  evhttp_set_timeout(http_.get(), static_cast<int>(options_.idle.count()));
  evhttp_set_max_headers_size(http_.get(), options_.header_bytes);
  evhttp_set_max_body_size(http_.get(), options_.body_bytes);
  evhttp_set_gencb(
      http_.get(),
      [](evhttp_request* request, void* self) {
        auto& loop = *static_cast<HttpLoop*>(self);
        loop.limit_.MarkActive(evhttp_request_get_connection(request));
        loop.options_.serve(request);
      },
      this);

  // A backlog of 0 says that the socket listens already. evhttp frees the acceptor.
  evconnlistener* acceptor = CHECK_NOTNULL(evconnlistener_new(
      base_.get(), nullptr, nullptr, LEV_OPT_CLOSE_ON_EXEC, 0, listener_.descriptor()));
  CHECK(evhttp_bind_listener(http_.get(), acceptor) != nullptr);
  limit_.Guard(http_.get(), acceptor);

  PCHECK(wake_.number() >= 0 && event_add(wake_event_.get(), nullptr) == 0);
  thread_ = std::thread(event_base_dispatch, base_.get());
}

HttpLoop::~HttpLoop() {
  Wake();
  thread_.join();
}

void HttpLoop::Exit(std::chrono::milliseconds after) {
  const timeval delay{.tv_sec = after.count() / 1000, .tv_usec = after.count() % 1000 * 1000};
  event_base_loopexit(base_.get(), &delay);
}

}  // namespace kube::metrics
