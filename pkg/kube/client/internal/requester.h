#pragma once

#include <memory>
#include <set>
#include <string>

#include "kube/client/client.h"
#include "kube/client/internal/rate_limiter.h"
#include "kube/client/internal/session.h"
#include "kube/util/mutex.h"

namespace kube::client::internal {

struct Call {
  HttpRequest request;  // Its deadline is set from `timeout`, once the rate limit has let it go.
  Duration timeout{};
  bool watch = false;
  std::function<void()> on_accepted;
  // Called only for the body of a 2xx reply.
  std::function<Result<void>(std::string_view)> on_body;
};

// Sends the requests of a client and of its copies. It adds the credentials, turns refusals into
// errors, logs the server's warnings and calls the observer.
//
// Thread-safe.
class Requester {
 public:
  static Result<std::shared_ptr<Requester>> Open(const Config& config, ClientOptions options,
                                                 TransportFactory* make_transport);

  // Any status but a 2xx is an error. A 401 is tried once more if the credentials have changed.
  Result<void> Perform(Call call, RateLimiter& limiter);

 private:
  Requester() = default;

  Result<void> Exchange(const Call& call, const Session& session, Duration throttled,
                        bool& accepted);
  Result<void> ExchangeWatch(Call watch, const Session& session, bool& accepted);
  void Report(const Call& call, const RequestRecord& record) const;
  void LogWarningOnce(std::string_view header);

  std::string host_;
  Headers identity_headers_;
  std::function<void(const RequestRecord&)> observer_;
  std::unique_ptr<SessionSource> sessions_;

  Mutex mutex_;
  // The hashes of the warnings that have been logged.
  std::set<size_t> warned_ KUBE_GUARDED_BY(mutex_);
};

}  // namespace kube::client::internal
