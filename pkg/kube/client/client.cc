#include "kube/client/client.h"

#include <nlohmann/json.hpp>

#include "kube/client/internal/envelope.h"
#include "kube/client/internal/json_text.h"
#include "kube/client/internal/list_splitter.h"
#include "kube/client/internal/request_path.h"
#include "kube/client/internal/requester.h"
#include "kube/client/internal/retry_delays.h"
#include "kube/client/internal/watch_splitter.h"
#include "kube/io/ascii.h"
#include "kube/util/duration.h"
#include "kube/util/text.h"
#include "kube/util/wait.h"

namespace kube::client {
namespace {

using api::Encoding;
using internal::AddQuery;

const char* MediaType(Encoding encoding) {
  return encoding == Encoding::kProtobuf ? "application/vnd.kubernetes.protobuf"
                                         : "application/json";
}

const char* MediaType(PatchType type) {
  if (type == PatchType::kMerge) return "application/merge-patch+json";
  if (type == PatchType::kJson) return "application/json-patch+json";
  return "application/strategic-merge-patch+json";
}

struct Payload {
  const char* media_type = nullptr;
  std::string bytes;
};

Payload ObjectPayload(const api::Resource& resource, std::string_view object) {
  const bool protobuf = resource.encoding == Encoding::kProtobuf;
  return {MediaType(resource.encoding),
          protobuf ? internal::WrapInEnvelope(resource, object) : std::string(object)};
}

// The apiserver ignores the query of a DELETE that has a body, so dryRun goes into the body.
Payload DeletePayload(const DeleteOptions& how, bool dry_run) {
  nlohmann::json body = {{"kind", "DeleteOptions"}, {"apiVersion", "v1"}};
  const auto& [uid, version] = how.preconditions;
  if (!uid.empty()) body["preconditions"]["uid"] = uid.ToString();
  if (!version.empty()) body["preconditions"]["resourceVersion"] = version.text();
  if (how.grace_period_seconds >= 0) body["gracePeriodSeconds"] = how.grace_period_seconds;
  if (how.with_dependents) body["propagationPolicy"] = "Background";
  if (dry_run) body["dryRun"] = {"All"};
  return {MediaType(Encoding::kJson), internal::DumpJson(body)};
}

Result<std::string> ObjectIn(Result<std::string> reply, Encoding encoding) {
  if (!reply) return reply;
  if (encoding == Encoding::kJson) {
    const std::string_view json = io::Trim(*reply);
    const Result<size_t> length = internal::JsonValueScanner().Scan(json);
    if (!length) return length.error();
    if (json.starts_with('{') && *length == json.size()) return reply;
  } else if (const auto object = internal::OpenEnvelope(*reply)) {
    return std::string(*object);
  }
  return Error{ErrorCode::kMalformed,
               std::string("the server's reply is not an object in ") + MediaType(encoding)};
}

internal::Call StreamingCall(std::string path, Encoding encoding, internal::CallLimits limits,
                             internal::StreamSplitter& splitter) {
  return {.request = {.path = std::move(path),
                      .headers = {{"Accept", MediaType(encoding)}},
                      .limits = std::move(limits)},
          .on_body = [&splitter](std::string_view bytes) { return splitter.Feed(bytes); }};
}

}  // namespace

struct Client::State {
  // Sends `call`, and sends it again after a 429 for as long as `retry_429_for` allows.
  Result<void> Perform(internal::Call call, Duration retry_429_for,
                       const std::function<void(const Error&)>& on_retry = {}) const {
    // Once the server has accepted the call, an error is the caller's own, and bytes have been
    // handed over that must not come twice.
    bool accepted = false;
    call.on_accepted = [&accepted] { accepted = true; };
    internal::RetryDelays delays(retry_429_for);
    while (true) {
      Result<void> done = requester->Perform(call, *limiter);
      if (done || accepted) return done;
      const std::optional<Duration> delay = delays.After(done.error());
      if (!delay) return done;
      if (on_retry) on_retry(done.error());
      if (!wait::Sleep(*delay, call.request.limits.stop)) return internal::StoppedError();
    }
  }

  // Sends one request, and collects a reply of up to kMaxObjectBytes.
  Result<std::string> Fetch(const char* method, Result<std::string> path, Encoding accept,
                            const Payload& payload, const CallOptions& options) const {
    if (!path) return path;
    internal::Call call{.request = {.method = method,
                                    .path = *std::move(path),
                                    .headers = {{"Accept", MediaType(accept)}},
                                    .body = payload.bytes,
                                    .limits = {.stop = options.stop}},
                        .timeout = options.timeout};
    internal::HttpRequest& request = call.request;
    if (request.is_write()) {
      request.headers.emplace_back("Content-Type", payload.media_type);
      request.may_send = write_gate;
      if (options.dry_run) AddQuery(request.path, "dryRun", "All");
      // The server should not go on with a write that we have given up on.
      if (options.timeout > Duration::zero())
        AddQuery(request.path, "timeout", FormatDuration(options.timeout));
    }

    std::string reply;
    call.on_body = [&reply](std::string_view bytes) -> Result<void> {
      if (reply.size() + bytes.size() > internal::kMaxObjectBytes)
        return internal::ObjectTooLargeError();
      reply += bytes;
      return {};
    };
    Duration retry_429_for = request.is_write() ? Duration::zero() : options.retry_429_for;
    if (options.timeout > Duration::zero())
      retry_429_for = std::min(retry_429_for, options.timeout);
    if (auto done = Perform(std::move(call), retry_429_for); !done) return done.error();
    return reply;
  }

  Result<std::string> FetchObject(const char* method, Result<std::string> path,
                                  const Target& target, const Payload& payload,
                                  const CallOptions& options) const {
    const Encoding encoding = target.resource.encoding;
    return ObjectIn(Fetch(method, std::move(path), encoding, payload, options), encoding);
  }

  std::shared_ptr<internal::Requester> requester;
  std::shared_ptr<internal::RateLimiter> limiter;
  std::function<bool()> write_gate;
};

Result<Client> Client::Connect(const Config& config, ClientOptions options) {
  auto limiter = std::make_shared<internal::RateLimiter>(options.qps, options.burst);
  auto requester =
      internal::Requester::Open(config, std::move(options), internal::KUBE_MAKE_TRANSPORT);
  if (!requester) {
    const Error error{ErrorCode::kInvalid, requester.error().message};
    return config.source.empty() ? error : error.Wrap(Printable(config.source));
  }
  return Client(std::make_shared<State>(State{*std::move(requester), std::move(limiter)}));
}

Client Client::WithBudget(double qps, int burst) const {
  auto state = std::make_shared<State>(*state_);
  state->limiter = std::make_shared<internal::RateLimiter>(qps, burst);
  return Client(std::move(state));
}

Duration Client::TimeUntilBudgetFor(int requests) const {
  return state_->limiter->TimeUntilFree(requests, SystemClock().Steady());
}

Client Client::WithWriteGate(std::function<bool()> allowed) const {
  auto state = std::make_shared<State>(*state_);
  state->write_gate = [earlier = state_->write_gate, allowed = std::move(allowed)] {
    return (!earlier || earlier()) && allowed();
  };
  return Client(std::move(state));
}

Result<std::string> Client::Get(const Target& target, const CallOptions& options) const {
  return state_->FetchObject("GET", internal::ObjectPath(target), target, {}, options);
}

Result<std::string> Client::Create(const Target& target, std::string_view object,
                                   const CallOptions& options) const {
  auto path =
      target.subresource.empty() ? internal::CollectionPath(target) : internal::ObjectPath(target);
  return state_->FetchObject("POST", std::move(path), target,
                             ObjectPayload(target.resource, object), options);
}

Result<std::string> Client::Update(const Target& target, std::string_view object,
                                   const CallOptions& options) const {
  return state_->FetchObject("PUT", internal::ObjectPath(target), target,
                             ObjectPayload(target.resource, object), options);
}

Result<std::string> Client::Patch(const Target& target, PatchType type, std::string_view patch,
                                  const CallOptions& options) const {
  return state_->FetchObject("PATCH", internal::ObjectPath(target), target,
                             {MediaType(type), std::string(patch)}, options);
}

Result<std::string> Client::Apply(const Target& target, std::string_view object,
                                  const ApplyOptions& how, const CallOptions& options) const {
  Result<std::string> path = internal::ObjectPath(target);
  if (!path) return path;
  AddQuery(*path, "fieldManager", how.field_manager);
  if (how.force) AddQuery(*path, "force", "true");
  return state_->FetchObject("PATCH", std::move(path), target,
                             {"application/apply-patch+yaml", std::string(object)}, options);
}

Result<void> Client::Delete(const Target& target, const DeleteOptions& how,
                            const CallOptions& options) const {
  const Result<std::string> reply = state_->FetchObject(
      "DELETE", internal::ObjectPath(target), target, DeletePayload(how, options.dry_run), options);
  if (!reply) return reply.error();
  return {};
}

Result<api::ResourceVersion> Client::List(
    const Target& target, const ListOptions& options,
    const std::function<Result<void>(std::string_view)>& on_item) const {
  auto selection = internal::SelectionPath(target, options.label_selector, options.field_selector);
  if (!selection) return selection.error();
  if (options.page_size > 0) AddQuery(*selection, "limit", std::to_string(options.page_size));

  const Encoding encoding = target.resource.encoding;
  const internal::CallLimits limits{.stop = options.stop, .idle_timeout = options.idle_timeout};
  std::string token;
  while (true) {
    std::string path = *selection;
    if (token.empty() && options.allow_stale) AddQuery(path, "resourceVersion", "0");
    AddQuery(path, "continue", token);

    const auto splitter = internal::ListSplitter::For(encoding, std::cref(on_item));
    internal::Call call = StreamingCall(std::move(path), encoding, limits, *splitter);
    call.request.is_bulk = true;
    const Result<void> done =
        state_->Perform(std::move(call), options.retry_429_for, options.on_retry);
    if (!done) return done.error();
    Result<internal::ListMeta> page = splitter->Finish();
    if (!page) return page.error();

    if (page->continue_token.empty() || options.first_page_only) return page->version;
    if (page->continue_token == token) {
      return Error{ErrorCode::kMalformed,
                   "the server sends the same page of a list again and again"};
    }
    token = std::move(page->continue_token);
  }
}

Result<void> Client::Watch(const Target& target, const WatchOptions& options,
                           const std::function<Result<void>(const WatchEvent&)>& on_event) const {
  auto path = internal::SelectionPath(target, options.label_selector, options.field_selector);
  if (!path) return path.error();
  AddQuery(*path, "watch", "true");
  // With bookmarks, a watch from no version counts as a streaming list, which older etcds refuse.
  const bool resumes = !options.from.empty() && options.from.text() != "0";
  if (resumes) AddQuery(*path, "allowWatchBookmarks", "true");
  AddQuery(*path, "resourceVersion", options.from.text());
  if (const auto seconds = options.server_timeout.count(); seconds > 0) {
    AddQuery(*path, "timeoutSeconds", std::to_string(seconds));
  }

  const Encoding encoding = target.resource.encoding;
  internal::WatchSplitter splitter(encoding, std::cref(on_event));
  internal::Call call =
      StreamingCall(*std::move(path), encoding,
                    {.stop = options.stop, .idle_timeout = options.idle_timeout}, splitter);
  call.watch = true;
  call.on_accepted = options.on_open;
  const Result<void> done = state_->requester->Perform(std::move(call), *state_->limiter);
  return done ? splitter.Finish() : done;
}

Result<std::string> Client::GetPath(std::string_view path, const CallOptions& options) const {
  const auto unescaped = [](char c) { return c <= ' ' || c > '~' || c == '#'; };
  if (!path.starts_with('/') || std::ranges::any_of(path, unescaped)) {
    return Error{ErrorCode::kInvalid,
                 '"' + Printable(path, 256) + "\" is not an escaped, absolute path"};
  }
  return state_->Fetch("GET", std::string(path), Encoding::kJson, {}, options);
}

}  // namespace kube::client
