#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "kube/client/http_client.h"
#include "notify/message.h"
#include "notify/outcome.h"
#include "notify/sinks/sinks_file.h"

namespace deployment_controller::notify {

Outcome OutcomeOf(const kube::client::HttpClient::Reply& reply, kube::WallTime now);

// Posts to one sink. It follows no redirect, and knows none of the cluster's credentials.
//
// Not thread-safe.
class Poster {
 public:
  explicit Poster(std::string user_agent) : user_agent_(std::move(user_agent)) {}

  // Takes at most 10 s. It reads the sink's `url_file` each time.
  Outcome Post(const Sink& sink, Message message, const std::stop_token& stop);

 private:
  const std::string user_agent_;
  std::string origin_;  // That of `client_`.
  std::optional<kube::client::HttpClient> client_;
};

}  // namespace deployment_controller::notify
