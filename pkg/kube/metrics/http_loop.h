#pragma once

#include <sys/eventfd.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <thread>

#include "kube/io/file.h"
#include "kube/metrics/connection_limit.h"
#include "kube/metrics/listener.h"

struct event;
struct evhttp_request;

namespace kube::metrics {

// Runs libevent's HTTP server on a thread of its own, with a bound on all that a client can hold.
// The process must ignore or block SIGPIPE.
class HttpLoop {
 public:
  struct Options {
    uint16_t methods = 0;  // The flags EVHTTP_REQ_GET and so on.
    std::chrono::seconds idle{0};
    int header_bytes = 0;
    int body_bytes = 0;
    size_t connections = 0;
    // Both are called on the loop's thread.
    std::function<void(evhttp_request*)> serve;
    std::function<void()> on_wake;
  };

  HttpLoop(Listener listener, Options options);
  // Wakes the loop, and waits until `on_wake` has called Exit.
  ~HttpLoop();

  uint16_t Port() const { return listener_.Port(); }

  // Brings about a call of `on_wake`. Any thread may call it.
  void Wake() const { eventfd_write(wake_.number(), 1); }
  // Only for the loop's thread.
  void Exit(std::chrono::milliseconds after = {});

 private:
  const Listener listener_;
  const Options options_;
  ConnectionLimit limit_;  // Before http_, whose end closes connections.
  const std::unique_ptr<event_base, void (*)(event_base*)> base_;
  const std::unique_ptr<evhttp, void (*)(evhttp*)> http_;
  // Other threads write to this descriptor, since they must not call libevent.
  const io::Descriptor wake_{eventfd(0, EFD_CLOEXEC)};
  const std::unique_ptr<event, void (*)(event*)> wake_event_;
  std::thread thread_;
};

}  // namespace kube::metrics
