#pragma once

#include <atomic>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kube/util/mutex.h"
#include "test/support/cluster/control_plane.h"
#include "test/support/cluster/http_server.h"

namespace kube::test {

struct Fault {
  enum class Kind {
    kAnswer,     // `text` is the whole reply. The apiserver sees nothing.
    kRewrite,    // `text` replaces what `requests` matched.
    kLoseReply,  // The apiserver acts, and the connection closes without a byte.
    kSendTwice,  // The apiserver gets it twice, and only its second reply arrives.
    kSilence,    // The reply's head arrives, and then nothing.
    kTruncate,   // The connection closes within the first bytes of the body.
    kGarble,     // The body is noise.
    kBlackHole,  // The request goes nowhere, and the connection stays open.
  };
  static constexpr int kAlways = std::numeric_limits<int>::max();

  std::string requests;  // A regular expression, searched for in "METHOD /path?query".
  Kind kind = Kind::kAnswer;
  std::string text;
  int times = 1;
};

inline constexpr const char* kWatches = "^GET .*watch=";
inline constexpr const char* kLists = R"(^GET (?!.*watch=).*/(deployments|replicasets|pods)\?)";

// Makes the real server end `watches` watches with 410 inside the stream. Spent only once `lists`
// lists have passed too.
std::vector<Fault> ExpireWatches(int watches, int lists);

// Stands between a program and the apiserver, and spoils chosen requests. Thread-safe.
class FaultProxy {
 public:
  explicit FaultProxy(const ControlPlane& plane) : FaultProxy(plane, {plane.port()}) {}
  // As a load balancer does, it sends the requests to these apiservers in turn.
  FaultProxy(const ControlPlane& plane, std::vector<int> apiserver_ports);

  // The value for --master. The cluster's CA vouches for it.
  std::string url() const;

  // Of those that match a request and have times left, the first applies.
  void Inject(std::vector<Fault> faults);
  void Heal() { Inject({}); }

  // Whether every fault that is not for always has been used up.
  bool Spent();

  void CutConnections() { server_.CutConnections(); }

 private:
  std::optional<Fault> Draw(const std::string& request_line);
  void Handle(const HttpRequest& request, Stream& client);

  std::vector<int> apiserver_ports_;
  std::atomic<size_t> turn_ = 0;
  std::shared_ptr<ssl_ctx_st> tls_;
  Mutex mutex_;
  std::vector<Fault> faults_ KUBE_GUARDED_BY(mutex_);
  HttpServer server_;
};

}  // namespace kube::test
