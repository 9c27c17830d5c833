#pragma once

#include <cstddef>
#include <vector>

struct bufferevent;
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
  explicit ConnectionLimit(size_t max_open) : max_open_(max_open) {}

  // This object must outlive `http`.
  void Guard(evhttp* http, evconnlistener* acceptor);

  // Makes `connection` the last to be closed.
  void MarkActive(evhttp_connection* connection);

 private:
  bufferevent* Admit(event_base* base);
  void TrackAccepted();

  size_t max_open_;
  evconnlistener* acceptor_ = nullptr;
  bufferevent* accepted_ = nullptr;       // Accepted, and not yet in open_.
  std::vector<evhttp_connection*> open_;  // The one that has been idle longest comes first.
};

}  // namespace kube::metrics
