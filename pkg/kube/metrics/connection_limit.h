#pragma once

#include <cstddef>
#include <vector>

struct bufferevent;
struct evbuffer;
struct evconnlistener;
struct event_base;
struct evhttp;
struct evhttp_connection;

namespace kube::metrics {

// Bounds the descriptors and memory that an evhttp server's clients can hold, which libevent 2.1
// cannot do itself. At the limit, the connection that has been idle longest is closed. A new
// connection is never refused, because it could be the kubelet's probe.
//
// Used only on the server's thread.
class ConnectionLimit {
 public:
  ConnectionLimit(size_t max_open, size_t max_unread_bytes)
      : max_open_(max_open), max_unread_bytes_(max_unread_bytes) {}

  // This object must outlive `http`.
  void Guard(evhttp* http, evconnlistener* acceptor);

  // Makes `connection` the last to be closed.
  void MarkActive(evhttp_connection* connection);

 private:
  bufferevent* Admit(event_base* base);
  void TrackAccepted();
  void CloseIfFlooded(evbuffer* input);

  size_t max_open_;
  size_t max_unread_bytes_;
  evconnlistener* acceptor_ = nullptr;
  bufferevent* accepted_ = nullptr;       // Accepted, and not yet in open_.
  std::vector<evhttp_connection*> open_;  // The one that has been idle longest comes first.
};

}  // namespace kube::metrics
