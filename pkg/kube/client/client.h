#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "kube/api/identity.h"
#include "kube/api/resource.h"
#include "kube/client/config.h"
#include "kube/util/clock.h"
#include "kube/util/result.h"

namespace kube::client {

// What a request is about. Names are escaped, so any text is safe in them.
struct Target {
  api::Resource resource;
  std::string ns;  // Empty: every namespace, or a cluster-scoped resource.
  std::string name;
  std::string subresource;
};

struct CallOptions {
  std::stop_token stop;  // Ends the call at once, with kCancelled.
  Duration timeout = std::chrono::seconds(30);
  bool dry_run = false;

  // A read that gets a 429 is sent again after the server's Retry-After. The waits add up to at
  // most this, and to at most `timeout`. Zero returns the first 429. A write is never sent again.
  Duration retry_429_for = std::chrono::seconds(30);
};

struct ListOptions {
  std::string label_selector;
  std::string field_selector;
  bool allow_stale = false;  // Lets the server answer from its cache (resourceVersion=0).
  int page_size = 500;
  bool first_page_only = false;
  std::stop_token stop;
  Duration idle_timeout = std::chrono::seconds(60);

  // A page that gets a 429 is asked for again after the server's Retry-After. The waits for one
  // page add up to at most this. Zero returns the first 429.
  Duration retry_429_for = std::chrono::seconds(30);
  std::function<void(const Error&)> on_retry;  // If set, it gets the 429 before each wait.
};

struct WatchOptions {
  std::string label_selector;
  std::string field_selector;
  api::ResourceVersion from;
  std::chrono::seconds server_timeout{0};            // 0 leaves it to the server.
  Duration idle_timeout = std::chrono::seconds(90);  // Silence this long ends it with kTimeout.
  std::stop_token stop;
  std::function<void()> on_open;  // Called once the server has accepted the watch.
};

struct WatchEvent {
  enum class Type { kAdded, kModified, kDeleted, kBookmark };
  Type type;
  std::string_view object;       // The view is valid only during the callback.
  api::ResourceVersion version;  // The version of the object, or of the bookmark.
};

enum class PatchType { kMerge, kStrategicMerge, kJson };

struct ApplyOptions {
  std::string field_manager;  // Required.
  bool force = false;  // Takes a field over from another manager, where that would be a kConflict.
};

// Empty fields are not checked.
struct Preconditions {
  api::Uid uid;
  api::ResourceVersion version;
};

struct DeleteOptions {
  Preconditions preconditions;
  int grace_period_seconds = -1;  // A negative value uses the object's own grace period.
  // Lets the garbage collector delete what the object owns. A Job would otherwise leave its pods.
  bool with_dependents = false;
};

// One finished request, for metrics.
struct RequestRecord {
  std::string_view method;
  std::string_view host;  // "address:port".
  int http_status = 0;    // 0 when no server answered.
  // A watch is reported when it opens or fails to open, without sizes or a duration.
  bool watch = false;
  Duration throttled{};
  Duration duration{};
  size_t request_bytes = 0;
  size_t response_bytes = 0;
};

struct ClientOptions {
  // The apiserver takes the part before the first slash as the field manager's name.
  std::string user_agent = "kube";
  double qps = 20;  // 0 or less: no limit. Watches are exempt.
  int burst = 30;
  std::function<void(const RequestRecord&)> observer;
};

// A REST client for any resource. Objects are bytes in the resource's encoding: JSON text, or a
// protobuf message without its envelope. A request is sent again only if it met a stale connection
// or stale credentials, or if it is a get or a list and the server answered 429. An Error carries
// the server's Retry-After.
//
// Thread-safe. Copies share connections, credentials and the rate limit.
class Client {
 public:
  // Checks the configuration, and sends nothing.
  static Result<Client> Connect(const Config& config, ClientOptions options = {});

  // Returns a client with the same connections and credentials, and a rate limit of its own.
  Client WithBudget(double qps, int burst) const;

  // Returns how long it takes until the rate limit would let this many requests go without waiting.
  // A number above the burst counts as the burst.
  Duration TimeUntilBudgetFor(int requests) const;

  // Returns a client that calls `allowed` just before it sends each write, after any wait for the
  // rate limit. If `allowed` returns false, the write fails with kCancelled. Gates that this client
  // has already apply too.
  Client WithWriteGate(std::function<bool()> allowed) const;

  Result<std::string> Get(const Target& target, const CallOptions& options = {}) const;
  Result<std::string> Create(const Target& target, std::string_view object,
                             const CallOptions& options = {}) const;
  Result<std::string> Update(const Target& target, std::string_view object,
                             const CallOptions& options = {}) const;
  // The patch is JSON, whatever the encoding of the reply.
  Result<std::string> Patch(const Target& target, PatchType type, std::string_view patch,
                            const CallOptions& options = {}) const;
  // Server-side apply. `object` is JSON, with its apiVersion, kind and name.
  Result<std::string> Apply(const Target& target, std::string_view object, const ApplyOptions& how,
                            const CallOptions& options = {}) const;
  Result<void> Delete(const Target& target, const DeleteOptions& how = {},
                      const CallOptions& options = {}) const;

  // Calls `on_item` for each item as its bytes arrive, page after page, and returns the list's
  // version. After any error, including one from `on_item`, the items so far are incomplete and
  // must be discarded.
  Result<api::ResourceVersion> List(
      const Target& target, const ListOptions& options,
      const std::function<Result<void>(std::string_view)>& on_item) const;

  // Runs one watch. Succeeds when the server ends it in good order. An ERROR event is returned
  // like an HTTP error.
  Result<void> Watch(const Target& target, const WatchOptions& options,
                     const std::function<Result<void>(const WatchEvent&)>& on_event) const;

  // Reads a path that is not a resource, such as "/version".
  Result<std::string> GetPath(std::string_view path, const CallOptions& options = {}) const;

 private:
  struct State;
  explicit Client(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace kube::client
