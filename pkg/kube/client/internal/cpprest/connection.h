#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kube/client/internal/cpprest/mailbox.h"
#include "kube/client/internal/transport.h"

// All calls of cpprestsdk are behind this header, because its headers take ten seconds to compile.
namespace kube::client::internal {

// One cpprestsdk client that is given one request at a time, and so has one connection.
class CpprestConnection {
 public:
  // `address` is the IP address of the proxy if there is one, and else of the server.
  CpprestConnection(const Route& route, const std::string& address,
                    std::shared_ptr<const TlsContext> tls);

  // Starts the request, whose progress is reported to `mailbox`. Returns a function that cancels
  // it.
  std::function<void()> Start(const HttpRequest& request, const std::shared_ptr<Mailbox>& mailbox);

  int socket = -1;

 private:
  struct Parts;
  std::shared_ptr<Parts> parts_;
};

// The IP addresses of `host`, or an error if it cannot be resolved.
Result<std::vector<std::string>> ResolveHost(const std::string& host, const std::stop_token& stop,
                                             SteadyTime deadline);

using ByteSink = std::function<Result<void>(std::string_view)>;

// A sink that undoes `content_encoding` on the way to `plain`. Null if the encoding is unknown.
ByteSink Decompressing(const std::string& content_encoding, ByteSink plain);

}  // namespace kube::client::internal
