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

// evhttp goes on reading while it waits for the end of a chunk's size line, or for a client to take
// its reply. A watermark would not do: at one, libevent calls evhttp again and again.
void CloseIfFlooded(evbuffer* input, const evbuffer_cb_info* /*change*/, void* connection) {
  constexpr size_t kMostUnreadBytes = size_t{32} * 1024;
  if (evbuffer_get_length(input) < kMostUnreadBytes) return;
  bufferevent_trigger_event(static_cast<bufferevent*>(connection),
                            BEV_EVENT_READING | BEV_EVENT_ERROR, BEV_TRIG_DEFER_CALLBACKS);
}

// Out of descriptors, the socket stays readable and the loop would spin.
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

void ConnectionLimit::Favor(evhttp_connection* connection) {
  std::erase(open_, connection);
  open_.push_back(connection);
}

// Asking for a new connection's buffers is the only notice that evhttp gives of it, and comes
// before the connection exists. Accepting one per turn of the loop also gives each newcomer `most_`
// turns to be served in.
bufferevent* ConnectionLimit::Admit(event_base* base) {
  evconnlistener_disable(acceptor_);
  newcomer_ = CHECK_NOTNULL(bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE));
  evbuffer_add_cb(bufferevent_get_input(newcomer_), CloseIfFlooded, newcomer_);
  bufferevent_incref(newcomer_);
  event_base_once(
      base, -1, EV_TIMEOUT,
      [](int, int16_t, void* self) { static_cast<ConnectionLimit*>(self)->TrackNewcomer(); }, this,
      nullptr);
  return newcomer_;
}

void ConnectionLimit::TrackNewcomer() {
  // By now evhttp has made the connection the argument of its buffers' callbacks, or given up.
  void* argument = nullptr;
  bufferevent_getcb(newcomer_, nullptr, nullptr, nullptr, &argument);
  bufferevent_decref(newcomer_);
  evconnlistener_enable(acceptor_);
  if (argument == nullptr) return;

  open_.push_back(static_cast<evhttp_connection*>(argument));
  evhttp_connection_set_closecb(
      open_.back(),
      [](evhttp_connection* closed, void* self) {
        std::erase(static_cast<ConnectionLimit*>(self)->open_, closed);
      },
      this);
  if (open_.size() > most_) evhttp_connection_free(open_.front());
}

}  // namespace kube::metrics
