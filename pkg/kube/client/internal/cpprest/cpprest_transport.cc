#include "kube/client/internal/connection_pool.h"
#include "kube/client/internal/cpprest/connection.h"
#include "kube/client/internal/limits.h"
#include "kube/client/internal/transport.h"

namespace kube::client::internal {
namespace {

// One request and its reply, as the calling thread sees them.
class CpprestExchange {
 public:
  CpprestExchange(const Route& route, const HttpRequest& request, const Receiver& receiver,
                  CpprestConnection& connection)
      : route_(route), request_(request), receiver_(receiver), connection_(connection) {
    try {
      cancel_ = connection.Start(request, mailbox_);
    } catch (const std::exception& error) {
      const MutexLock lock(mailbox_->mutex);
      mailbox_->failure = error.what();
    }
  }
  CpprestExchange(const CpprestExchange&) = delete;
  CpprestExchange& operator=(const CpprestExchange&) = delete;
  ~CpprestExchange() {
    const MailboxUpdate update(*mailbox_);
    mailbox_->abandoned = true;
    if (cancel_ && !mailbox_->complete) cancel_();
    if (mailbox_->resume) std::exchange(mailbox_->resume, nullptr)();
  }

  Result<void> Run() {
    const CallLimits& limits = request_.limits;
    const SteadyTime connect_by = SystemClock().Steady() + kConnectTimeLimit;
    const auto has_news = [this]() KUBE_REQUIRES(mailbox_->mutex) {
      return NextStep() != nullptr || mailbox_->failure ||
             (mailbox_->complete && mailbox_->released);
    };
    while (true) {
      MutexLock lock(mailbox_->mutex);
      const SteadyTime give_up = GiveUpTime(limits, SystemClock().Steady());
      const SteadyTime until = mailbox_->connected ? give_up : std::min(give_up, connect_by);
      const bool news = mailbox_->changed.wait_until(lock, limits.stop, until, has_news);
      if (limits.stop.stop_requested()) return StoppedError();
      if (SystemClock().Steady() >= give_up) return TimedOutError(route_, limits);
      if (!news) return UnreachableError(route_, "timed out while connecting");

      const Step step = NextStep();
      if (step == nullptr && mailbox_->failure) return UnreachableError(route_, *mailbox_->failure);
      if (step == nullptr) return {};
      lock.unlock();
      if (Result<void> done = (this->*step)(); !done) return done;
    }
  }

  // For use after Run.
  bool sent() const { return sent_; }
  bool answered() const { return static_cast<bool>(body_sink_); }
  bool keep_alive() const { return keep_alive_; }

 private:
  // A step calls back into the caller's code, so it starts without the lock.
  using Step = Result<void> (CpprestExchange::*)();

  // Null if the mailbox holds nothing to pass on.
  Step NextStep() const KUBE_REQUIRES(mailbox_->mutex) {
    if (mailbox_->connected && !sent_) return &CpprestExchange::AskGate;
    if (mailbox_->head) return &CpprestExchange::PassHead;
    if (answered() && mailbox_->resume) return &CpprestExchange::PassBody;
    return nullptr;
  }

  Result<void> AskGate() {
    if (request_.may_send && !request_.may_send()) return WriteForbiddenError();
    const MailboxUpdate update(*mailbox_);
    if (mailbox_->socket >= 0) connection_.socket = mailbox_->socket;
    mailbox_->may_send = sent_ = true;
    return {};
  }

  Result<void> PassHead() {
    MutexLock lock(mailbox_->mutex);
    const ResponseHead head = std::exchange(mailbox_->head, std::nullopt).value();
    keep_alive_ = mailbox_->keep_alive;
    body_sink_ = Decompressing(mailbox_->content_encoding, std::cref(receiver_.on_body));
    lock.unlock();
    if (!body_sink_) return UnreachableError(route_, "the reply has an unknown Content-Encoding");
    if (head.status < 200) return UnreachableError(route_, "the reply has no final status");
    return receiver_.on_head(head);
  }

  // A chunk can be a whole page of a list. It is passed on in slices, so that a stop is prompt.
  Result<void> PassBody() {
    MutexLock lock(mailbox_->mutex);
    const std::string_view slice = mailbox_->body.substr(0, 16'384);
    mailbox_->body.remove_prefix(slice.size());
    lock.unlock();
    Result<void> taken = body_sink_(slice);
    lock.lock();
    if (mailbox_->body.empty()) std::exchange(mailbox_->resume, nullptr)();
    return taken;
  }

  const Route& route_;
  const HttpRequest& request_;
  const Receiver& receiver_;
  CpprestConnection& connection_;

  const std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  std::function<void()> cancel_;
  ByteSink body_sink_;
  bool sent_ = false;
  bool keep_alive_ = false;
};

class CpprestTransport final : public Transport {
 public:
  CpprestTransport(Route route, std::shared_ptr<const TlsContext> tls)
      : route_(std::move(route)), tls_(std::move(tls)) {}

  Result<void> Send(const HttpRequest& request, const Receiver& receiver) override {
    const CallLimits& limits = request.limits;
    if (limits.stop.stop_requested()) return StoppedError();
    if (std::unique_ptr<CpprestConnection> pooled = pool_.Take()) {
      Attempt attempt = Try(std::move(pooled), request, receiver);
      if (!attempt.unanswered || (attempt.sent && request.is_write())) return attempt.outcome;
    }

    // cpprestsdk could walk the addresses itself, but would not say which socket it ends up with.
    const SteadyTime now = SystemClock().Steady();
    const auto addresses =
        ResolveHost(route_.proxy ? route_.proxy->host : route_.server.host, limits.stop,
                    std::min(GiveUpTime(limits, now), now + kConnectTimeLimit));
    if (limits.stop.stop_requested()) return StoppedError();
    if (!addresses) return UnreachableError(route_, addresses.error().message);

    Attempt attempt;
    for (const std::string& address : *addresses) {
      auto connection = Open(address);
      if (!connection) return connection.error();
      attempt = Try(*std::move(connection), request, receiver);
      if (!attempt.unanswered || attempt.sent) break;
    }
    return attempt.outcome;
  }

 private:
  struct Attempt {
    Result<void> outcome;
    bool sent = false;
    bool unanswered = false;  // The connection failed before any of a reply came.
  };

  Result<std::unique_ptr<CpprestConnection>> Open(const std::string& address) const {
    try {
      return std::make_unique<CpprestConnection>(route_, address, tls_);
    } catch (const std::exception&) {
      // Its text is left out, since it could quote the proxy's password.
      return UnreachableError(route_, "cpprestsdk refuses the URL of the server or the proxy");
    }
  }

  Attempt Try(std::unique_ptr<CpprestConnection> connection, const HttpRequest& request,
              const Receiver& receiver) {
    CpprestExchange exchange(route_, request, receiver, *connection);
    Attempt attempt{.outcome = exchange.Run(), .sent = exchange.sent()};
    if (!attempt.outcome && !exchange.answered()) {
      attempt.unanswered = attempt.outcome.error().code == ErrorCode::kUnavailable;
      if (attempt.outcome.error().code == ErrorCode::kTimeout) pool_.Clear();
    }
    if (attempt.outcome && exchange.keep_alive()) pool_.Put(std::move(connection));
    return attempt;
  }

  const Route route_;
  const std::shared_ptr<const TlsContext> tls_;
  // cpprestsdk closes a connection that has been idle for 30 s.
  ConnectionPool<CpprestConnection> pool_{std::chrono::seconds(25)};
};

}  // namespace

Result<std::shared_ptr<Transport>> MakeCpprestTransport(const Route& route,
                                                        std::shared_ptr<const TlsContext> tls) {
  if (route.proxy && route.proxy->scheme != "http") {
    return Error{ErrorCode::kInvalid, "cpprestsdk cannot use a proxy that speaks " +
                                          route.proxy->scheme +
                                          ": build with -DKUBE_TRANSPORT=curl"};
  }
  return {std::make_shared<CpprestTransport>(route, std::move(tls))};
}

}  // namespace kube::client::internal
