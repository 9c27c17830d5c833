#include "kube/client/internal/session.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

#include "kube/io/ascii.h"
#include "kube/io/credentials.h"
#include "kube/util/error_handlers.h"

namespace kube::client::internal {
namespace {

constexpr std::chrono::seconds kReloadPeriod{1};

Result<TlsMaterial> ReadTlsMaterial(const Pem& authority, const Pem& certificate, const Pem& key) {
  const Result<std::string> ca_text = io::ReadPem(authority.data, authority.file);
  if (!ca_text) return ca_text.error().Wrap("certificate-authority");
  const Result<std::string> certificate_text = io::ReadPem(certificate.data, certificate.file);
  if (!certificate_text) return certificate_text.error().Wrap("client-certificate");
  const Result<std::string> key_text = io::ReadPem(key.data, key.file);
  if (!key_text) return key_text.error().Wrap("client-key");
  return TlsMaterial{*ca_text, *certificate_text, *key_text};
}

Result<std::string> Bearer(std::string_view token) {
  token = io::Trim(token);
  if (std::ranges::any_of(token, absl::ascii_iscntrl)) {
    return Error{ErrorCode::kInvalid, "the token has a line break or control character in it"};
  }
  return token.empty() ? "" : "Bearer " + std::string(token);
}

bool HasStaticCredential(const Config& config) {
  return !config.token.empty() || !config.token_file.empty() || !config.username.empty() ||
         !config.certificate.empty();
}

}  // namespace

SessionSource::SessionSource(Config config, Route route, TransportFactory* make_transport,
                             const Clock& clock)
    : config_(std::move(config)),
      route_(std::move(route)),
      make_transport_(make_transport),
      clock_(clock) {
  if (config_.exec && route_.secure() && !HasStaticCredential(config_)) {
    plugin_.emplace(*config_.exec, clock_);
  }
}

Result<std::unique_ptr<SessionSource>> SessionSource::Open(const Config& config, const Route& route,
                                                           TransportFactory* make_transport,
                                                           const Clock& clock) {
  std::unique_ptr<SessionSource> source(new SessionSource(config, route, make_transport, clock));
  SessionSource& opened = *source;
  const MutexLock lock(opened.mutex_);
  if (auto loaded = opened.Reload(nullptr); !loaded) return loaded.error();
  return source;
}

Result<std::shared_ptr<const Session>> SessionSource::Current(const CallLimits& limits) {
  PluginRunner::Credential from_plugin;
  if (plugin_) {
    auto credential = plugin_->Get(limits, [this] {
      const MutexLock lock(mutex_);
      return EncodeExecInfo(config_, config_.exec.value(), session_->tls.ca);
    });
    if (!credential) return credential.error();
    from_plugin = *std::move(credential);
  }

  MutexLock lock(mutex_);
  if (from_plugin == session_->from_plugin && clock_.Steady() < reload_at_) return session_;
  const Result<void> reloaded = Reload(from_plugin);
  std::shared_ptr<const Session> session = session_;
  lock.unlock();

  if (reloaded) return session;
  if (plugin_ && session->from_plugin != from_plugin) {
    const Error unusable = Error{ErrorCode::kUnavailable, reloaded.error().message}.Wrap(
        "the credential plugin's output");
    plugin_->Reject(from_plugin, unusable);
    return unusable;
  }
  HandleError(reloaded.error().Wrap("keeping the previous credentials"));
  return session;
}

void SessionSource::Refused(const Session& session) {
  if (plugin_) plugin_->Discard(session.from_plugin);
  const MutexLock lock(mutex_);
  reload_at_ = {};
}

// The token, the certificate and the CA are renewed separately, so that a fault in one does not
// hold up the others.
Result<void> SessionSource::Reload(const PluginRunner::Credential& from_plugin) {
  reload_at_ = clock_.Steady() + kReloadPeriod;
  Session next = *session_;
  next.from_plugin = from_plugin;

  const Result<std::string> authorization = ReadAuthorization(from_plugin.get());
  if (authorization) next.authorization = *authorization;

  const Pem certificate = from_plugin ? Pem{.data = from_plugin->certificate} : config_.certificate;
  const Pem key = from_plugin ? Pem{.data = from_plugin->key} : config_.key;
  Result<void> outcome = RenewTransport(next, config_.ca, certificate, key);
  bool has_certificate = static_cast<bool>(outcome);
  if (!outcome && next.transport) {
    // The fault may be in the CA alone or in the client certificate alone. So each is tried
    // together with the last good value of the other.
    const TlsMaterial last = next.tls;
    has_certificate = static_cast<bool>(RenewTransport(next, {last.ca}, certificate, key));
    if (!has_certificate) {
      static_cast<void>(RenewTransport(next, config_.ca, {last.certificate}, {last.key}));
    }
  }
  if (!authorization) outcome = authorization.error();
  if (!authorization || !has_certificate) next.from_plugin = session_->from_plugin;

  if (next.tls.certificate != session_->tls.certificate) {
    certificate_replaced_.request_stop();
    certificate_replaced_ = std::stop_source();
  }
  next.certificate_replaced = certificate_replaced_.get_token();
  session_ = std::make_shared<const Session>(std::move(next));
  return outcome;
}

Result<std::string> SessionSource::ReadAuthorization(const ExecCredential* from_plugin) const {
  if (!route_.secure()) return std::string();
  if (from_plugin != nullptr) return Bearer(from_plugin->token);
  if (!config_.username.empty()) {
    return "Basic " + absl::Base64Escape(config_.username + ':' + config_.password);
  }
  if (config_.token_file.empty()) return Bearer(config_.token);

  const Result<std::string> token = io::ReadCredentialFile(config_.token_file);
  if (token) return Bearer(*token);
  // The static token only stands in for a file that cannot be read at the start.
  if (config_.token.empty() || !session_->authorization.empty())
    return token.error().Wrap("tokenFile");
  return Bearer(config_.token);
}

Result<void> SessionSource::RenewTransport(Session& session, const Pem& ca, const Pem& certificate,
                                           const Pem& key) const {
  Result<TlsMaterial> material =
      route_.secure() ? ReadTlsMaterial(ca, certificate, key) : TlsMaterial();
  if (!material) return material.error();
  if (session.transport && session.tls == *material) return {};

  std::shared_ptr<const TlsContext> tls;
  if (route_.secure()) {
    auto parsed = TlsContext::Parse(*material, route_.verify);
    if (!parsed) return parsed.error();
    tls = *std::move(parsed);
  }
  auto transport = make_transport_(route_, std::move(tls));
  if (!transport) return transport.error();
  session.transport = *std::move(transport);
  session.tls = *std::move(material);
  return {};
}

}  // namespace kube::client::internal
