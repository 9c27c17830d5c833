#pragma once

#include <cstddef>
#include <memory>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "kube/util/clock.h"
#include "kube/util/result.h"

// This header is not installed, so it may change in any release.
namespace kube::client {

namespace internal {
class SessionSource;
}

// A client for a server that is not the apiserver. It knows none of the cluster's credentials,
// sends only the headers that it is given, and follows no redirect.
//
// Thread-safe. Copies share connections.
class HttpClient {
 public:
  struct Request {
    std::string path;  // It is added to the path of the server's URL.
    std::vector<std::pair<std::string, std::string>> headers;
    std::string body;
    Duration timeout{};
    size_t max_reply_bytes = 0;  // A longer body fails with kMalformed.
    bool head_suffices = false;  // A body that is too long or breaks off is then no failure.
    std::stop_token stop;
  };

  struct Reply {
    int status = 0;
    std::string retry_after;  // The header's value.
    std::string body;
  };

  // Sends nothing. Without `ca_file`, the system's roots are trusted. The file is read again when
  // it changes.
  static Result<HttpClient> Connect(const std::string& url, const std::string& ca_file);

  // A reply with any status is a success.
  Result<Reply> Post(const Request& request) const;

 private:
  std::shared_ptr<internal::SessionSource> sessions_;
};

}  // namespace kube::client
