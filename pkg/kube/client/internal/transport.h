#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kube/client/internal/route.h"
#include "kube/client/internal/tls_context.h"
#include "kube/util/clock.h"
#include "kube/util/result.h"

namespace kube::client::internal {

using Headers = std::vector<std::pair<std::string, std::string>>;

// When a call must give up.
struct CallLimits {
  std::stop_token stop;
  SteadyTime deadline = SteadyTime::max();
  Duration idle_timeout{};  // Zero: none. Time spent in the receiver does not count.
};

struct HttpRequest {
  std::string method = "GET";
  std::string path;  // Escaped, with any query. The server's own prefix is put before it.
  Headers headers;
  std::string_view body;
  CallLimits limits;
  // If this is set, it is called once the connection is open, and false withdraws the request.
  std::function<bool()> may_send;
  // Set this if the reply may be long and nobody needs a part of it early, as with a list. The
  // transport may then read it in larger pieces, a moment late, to save CPU.
  bool is_bulk = false;

  bool is_write() const { return method != "GET"; }
};

struct ResponseHead {
  int status = 0;
  std::string retry_after;
  std::vector<std::string> warnings;

  // Keeps the header if it is Retry-After or Warning.
  void Note(std::string_view name, std::string_view value);
};

// Called on the thread that called Send. An error ends the exchange, and is what Send returns.
struct Receiver {
  std::function<Result<void>(const ResponseHead&)> on_head;
  std::function<Result<void>(std::string_view)> on_body;  // Decompressed, as it arrives.
};

// HTTP/1.1 to one server, over pooled connections. test/unit/transport holds every implementation
// to this contract:
//  - Any status is a success. No redirect is followed.
//  - A pooled connection that the server has closed is replaced unnoticed.
//  - A write is sent at most once, so a lost reply is never mistaken for a conflict.
//  - Failures are kCancelled, kTimeout (the request's own limits only) or kUnavailable.
//
// Thread-safe.
class Transport {
 public:
  virtual ~Transport() = default;
  virtual Result<void> Send(const HttpRequest& request, const Receiver& receiver) = 0;
};

// `tls` is null for plain HTTP. Nothing is sent yet.
using TransportFactory = Result<std::shared_ptr<Transport>>(const Route& route,
                                                            std::shared_ptr<const TlsContext> tls);

// The library contains only the factory that the CMake option KUBE_TRANSPORT names.
TransportFactory MakeCurlTransport;
TransportFactory MakeCpprestTransport;

// Returns `from` plus `span`. A span of zero, or one too long to add, gives a deadline that never
// comes.
SteadyTime DeadlineAfter(SteadyTime from, Duration span);

// When to give up if nothing arrives after `last_heard`.
SteadyTime GiveUpTime(const CallLimits& limits, SteadyTime last_heard);

// Every transport reports its failures with these errors. Each text stays the same from one try to
// the next, so that the log can count repeats.
Error StoppedError();
Error WriteForbiddenError();
Error TimedOutError(const Route& route, const CallLimits& limits);
Error UnreachableError(const Route& route, std::string_view cause);

}  // namespace kube::client::internal
