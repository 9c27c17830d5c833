#pragma once

#include <map>
#include <string>

namespace kube::test {

// A TCP port of 127.0.0.1 that neither another test program nor an outgoing connection will take
// while this one runs.
int FreePort();

// "127.0.0.1:<port>".
std::string LoopbackAddress(int port);

// Each returns a socket for 127.0.0.1. ConnectTo's is unusable if nobody listens.
int ListenOn(int port);
int ConnectTo(int port);

struct HttpReply {
  int status = 0;  // 0 when no server answered.
  std::string body;
};

// A plain HTTP request to 127.0.0.1, for probes and metrics. `header` is "NAME: VALUE".
HttpReply HttpGet(int port, const std::string& path,
                  const std::map<std::string, std::string>& query = {},
                  const std::string& header = "");

}  // namespace kube::test
