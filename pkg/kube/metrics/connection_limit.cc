#include "kube/metrics/connection_limit.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <glog/logging.h>

#include <cstdint>

namespace kube::metrics {
namespace {

// If a handler still has a request of this connection, evhttp keeps that until it is answered.
// evhttp_connection_free would free it too.
void Fail(evhttp_connection* connection, int options) {
  bufferevent_trigger_event(evhttp_connection_get_bufferevent(connection),
                            BEV_EVENT_READING | BEV_EVENT_ERROR, options);
}

// When the process is out of descriptors, the listening socket stays readable, and the loop would
// spin without this pause.
void PauseAccepting(evconnlistener* acceptor, void* /*http*/) {
  constexpr timeval kPause{.tv_usec = 100'000};
  evconnlistener_disable(acceptor);
  event_base_once(
      evconnlistener_get_base(acceptor), -1, EV_TIMEOUT,
      [](int, int16_t, void* paused) {
        evconnlistener_enable(static_cast<evconnlistener*>(paused));
      },
      acceptor, &kPause);
}

}  // namespace

void ConnectionLimit::Guard(evhttp* http, evconnlistener* acceptor) {
  acceptor_ = acceptor;
  evconnlistener_set_error_cb(acceptor, PauseAccepting);
  evhttp_set_bevcb(
      http,
      [](event_base* base, void* self) { return static_cast<ConnectionLimit*>(self)->Admit(base); },
      this);
}

void ConnectionLimit::MarkActive(evhttp_connection* connection) {
  std::erase(open_, connection);
  open_.push_back(connection);
}

// evhttp tells of a new connection only by asking for its buffers, and it asks before the
// connection exists. So the connection is recorded in the next turn of the event loop, and no other
// is accepted until then. This also gives a new connection at least `max_open_` turns of the loop
// before it can be closed to make room.
bufferevent* ConnectionLimit::Admit(event_base* base) {
  evconnlistener_disable(acceptor_);
  accepted_ = CHECK_NOTNULL(bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE));
  evbuffer_add_cb(
      bufferevent_get_input(accepted_),
      [](evbuffer* input, const evbuffer_cb_info*, void* self) {
        static_cast<ConnectionLimit*>(self)->CloseIfFlooded(input);
      },
      this);
  bufferevent_incref(accepted_);
  event_base_once(
      base, -1, EV_TIMEOUT,
      [](int, int16_t, void* self) { static_cast<ConnectionLimit*>(self)->TrackAccepted(); }, this,
      nullptr);
  return accepted_;
}

void ConnectionLimit::TrackAccepted() {
  // By now evhttp has made the connection the argument of its buffers' callbacks, or given up.
  void* argument = nullptr;
  bufferevent_getcb(accepted_, nullptr, nullptr, nullptr, &argument);
  bufferevent_decref(accepted_);
  evconnlistener_enable(acceptor_);
  if (argument == nullptr) return;

  open_.push_back(static_cast<evhttp_connection*>(argument));
  evhttp_connection_set_closecb(
      open_.back(),
      [](evhttp_connection* closed, void* self) {
        std::erase(static_cast<ConnectionLimit*>(self)->open_, closed);
      },
      this);
  if (open_.size() > max_open_) Fail(open_.front(), 0);
}

// evhttp goes on reading without limit while it waits for the end of a chunk's size line, or for a
// client to take its reply. A read watermark would not help: once it is reached, libevent calls
// evhttp in a busy loop.
void ConnectionLimit::CloseIfFlooded(evbuffer* input) {
  if (evbuffer_get_length(input) < max_unread_bytes_) return;
  for (evhttp_connection* each : open_) {
    if (bufferevent_get_input(evhttp_connection_get_bufferevent(each)) == input)
      Fail(each, BEV_TRIG_DEFER_CALLBACKS);
  }
}

}  // namespace kube::metrics
