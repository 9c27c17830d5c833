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
// cannot do itself. It makes room by closing the stalest connection, never by refusing a new one,
// which could be the kubelet's probe.
//
// Used only on the server's thread.
class ConnectionLimit {
 public:
  explicit ConnectionLimit(size_t most) : most_(most) {}

  // This object must outlive `http`.
  void Guard(evhttp* http, evconnlistener* acceptor);

  // Makes `connection` the last to be closed.
  void Favor(evhttp_connection* connection);

 private:
  bufferevent* Admit(event_base* base);
  void TrackNewcomer();

  size_t most_;
  evconnlistener* acceptor_ = nullptr;
  bufferevent* newcomer_ = nullptr;       // Accepted, and not yet in open_.
  std::vector<evhttp_connection*> open_;  // The stalest first.
};

}  // namespace kube::metrics
