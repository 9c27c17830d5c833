#include <curl/curl.h>

#include <array>
#include <climits>
#include <exception>
#include <system_error>

#include "kube/client/internal/connection_pool.h"
#include "kube/client/internal/curl/curl_connection.h"
#include "kube/client/internal/limits.h"
#include "kube/client/internal/socket_health.h"
#include "kube/client/internal/transport.h"
#include "kube/io/url.h"

namespace kube::client::internal {
namespace {

// The first bytes of a bulk reply are read without a pause, so a short list is never late.
constexpr size_t kPromptBulkBytes = size_t{256} * 1024;

using CurlList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

void Append(CurlList& list, const std::string& line) {
  list.reset(curl_slist_append(list.release(), line.c_str()));
}

// One request and its reply, driven by the calling thread.
class CurlExchange {
 public:
  CurlExchange(const Route& route, const HttpRequest& request, const Receiver& receiver,
               CurlConnection& connection)
      : route_(route), request_(request), receiver_(receiver), connection_(connection) {
    CURL* const easy = connection_.easy();
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, detail_.data());
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, OnConnected);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, this);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, OnBytes<&CurlExchange::ReadHeaderLine>);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, this);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, OnBytes<&CurlExchange::ReadBody>);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, this);
    curl_multi_add_handle(connection_.multi(), easy);
  }
  CurlExchange(const CurlExchange&) = delete;
  CurlExchange& operator=(const CurlExchange&) = delete;
  ~CurlExchange() {
    curl_multi_remove_handle(connection_.multi(), connection_.easy());
    curl_easy_setopt(connection_.easy(), CURLOPT_ERRORBUFFER, nullptr);
  }

  Result<void> Run() {
    CURLM* const multi = connection_.multi();
    const CallLimits& limits = request_.limits;
    const std::stop_callback wake(limits.stop, [multi] { curl_multi_wakeup(multi); });

    SteadyTime give_up;
    while (!limits.stop.stop_requested()) {
      int running = 0;
      CURLMcode code = connection_.Advance(running);
      if (thrown_) std::rethrow_exception(thrown_);
      if (code == CURLM_OK && running == 0) return Outcome();

      const SteadyTime now = SystemClock().Steady();
      if (std::exchange(heard_, false)) give_up = GiveUpTime(limits, now);
      if (now >= give_up) return TimedOutError(route_, limits);

      const int64_t wait = std::chrono::ceil<std::chrono::milliseconds>(give_up - now).count();
      const int timeout = static_cast<int>(std::min<int64_t>(wait, INT_MAX));
      const bool gather = request_.is_bulk && body_bytes_ > kPromptBulkBytes;
      if (code == CURLM_OK) code = connection_.Wait(timeout, gather);
      if (code != CURLM_OK) return UnreachableError(route_, curl_multi_strerror(code));
    }
    return StoppedError();
  }

  bool answered() const { return head_.status >= 200; }

 private:
  static int OnConnected(void* self, char* /*remote*/, char* /*local*/, int /*remote_port*/,
                         int /*local_port*/) {
    auto& exchange = *static_cast<CurlExchange*>(self);
    exchange.connection_.ReadAhead();
    const bool go = exchange.Attempt([&exchange] { return exchange.PermitSending(); });
    return go ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
  }

  template <Result<void> (CurlExchange::*kRead)(std::string_view)>
  static size_t OnBytes(char* data, size_t /*one*/, size_t size, void* self) {
    auto& exchange = *static_cast<CurlExchange*>(self);
    exchange.heard_ = true;
    const bool go = exchange.Attempt([&] { return (exchange.*kRead)({data, size}); });
    return go ? size : CURL_WRITEFUNC_ERROR;
  }

  // Keeps what went wrong for Run, since neither errors nor exceptions can pass through libcurl.
  template <typename Step>
  bool Attempt(const Step& step) noexcept {
    try {
      if (callback_result_) callback_result_ = step();
      return static_cast<bool>(callback_result_);
    } catch (...) {
      thrown_ = std::current_exception();
      return false;
    }
  }

  // libcurl comes here a second time when a reused connection ended without a reply.
  Result<void> PermitSending() {
    if (std::exchange(sent_, true) && request_.is_write()) {
      return UnreachableError(route_, "closed before the reply came");
    }
    if (request_.may_send && !request_.may_send()) return WriteForbiddenError();
    return {};
  }

  Result<void> ReadHeaderLine(std::string_view line) {
    header_bytes_ += line.size();
    if (header_bytes_ > kMaxHeaderBytes) {
      return UnreachableError(route_, "the reply's headers are larger than the limit of " +
                                          std::to_string(kMaxHeaderBytes / 1024) + " KiB");
    }
    if (head_.status >= 200) return {};  // A trailer.
    if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
      head_.Note(line.substr(0, colon), line.substr(colon + 1));
    }
    if (line != "\r\n" && line != "\n") return {};
    head_.status = static_cast<int>(Info(CURLINFO_RESPONSE_CODE));
    return head_.status >= 200 ? receiver_.on_head(head_) : Result<void>();
  }

  Result<void> ReadBody(std::string_view bytes) {
    if (head_.status < 200) return UnreachableError(route_, "the reply has no final status");
    body_bytes_ += bytes.size();
    return receiver_.on_body(bytes);
  }

  Result<void> Outcome() {
    if (!callback_result_) return callback_result_;
    int queued = 0;
    const CURLMsg* const done = curl_multi_info_read(connection_.multi(), &queued);
    const CURLcode code = done == nullptr ? CURLE_FAILED_INIT : done->data.result;
    if (code != CURLE_OK) return UnreachableError(route_, Explain(code));
    if (head_.status < 200) return UnreachableError(route_, "closed before the reply came");
    connection_.NoteEndOfReply();
    return {};
  }

  // libcurl's detailed texts are avoided where they hold a timing or a byte count, so that the log
  // can recognize a repeated error.
  std::string Explain(CURLcode code) const {
    const auto number = static_cast<int>(Info(CURLINFO_OS_ERRNO));
    switch (code) {
      case CURLE_COULDNT_CONNECT:
        return number == 0 ? curl_easy_strerror(code) : std::generic_category().message(number);
      case CURLE_OPERATION_TIMEDOUT:
        return "timed out while connecting";
      case CURLE_PARTIAL_FILE:
        return "closed in the middle of the reply";
      case CURLE_PEER_FAILED_VERIFICATION:
        return std::string("the server's certificate is not trusted: ") + detail_.data();
      default:
        return detail_.front() == '\0' ? curl_easy_strerror(code) : detail_.data();
    }
  }

  long Info(CURLINFO which) const {
    long value = 0;
    curl_easy_getinfo(connection_.easy(), which, &value);
    return value;
  }

  const Route& route_;
  const HttpRequest& request_;
  const Receiver& receiver_;
  CurlConnection& connection_;

  ResponseHead head_;
  size_t header_bytes_ = 0;
  size_t body_bytes_ = 0;
  bool sent_ = false;
  bool heard_ = true;  // Whether bytes have arrived since the idle timer was last set.
  Result<void> callback_result_;
  std::exception_ptr thrown_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
};

class CurlTransport final : public Transport {
 public:
  CurlTransport(Route route, std::shared_ptr<const TlsContext> tls)
      : route_(std::move(route)), tls_(std::move(tls)) {
    // libcurl verifies the certificate against the host in the URL. So the URL gets the TLS name,
    // and CURLOPT_CONNECT_TO gets the real host.
    const io::Url& server = route_.server;
    base_url_ = server.scheme + "://" +
                io::JoinHostPort(route_.tls_name, std::to_string(server.port)) + server.path;
    if (route_.tls_name != server.host) Append(dial_, "::" + server.HostPort());
  }

  Result<void> Send(const HttpRequest& request, const Receiver& receiver) override {
    std::unique_ptr<CurlConnection> connection = pool_.Take();
    if (!connection) connection = Open();
    if (!connection) return UnreachableError(route_, "libcurl could not be set up for OpenSSL");

    const CurlList headers = HeaderLines(request);
    CURL* const easy = connection->easy();
    curl_easy_setopt(easy, CURLOPT_URL, (base_url_ + request.path).c_str());
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request.method.c_str());
    if (request.is_write()) {
      curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE,
                       static_cast<curl_off_t>(request.body.size()));
      curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
    } else {
      curl_easy_setopt(easy, CURLOPT_HTTPGET, 1L);
    }

    Result<void> outcome;
    {
      CurlExchange exchange(route_, request, receiver, *connection);
      outcome = exchange.Run();
      if (!exchange.answered() && !outcome && outcome.error().code == ErrorCode::kTimeout)
        pool_.Clear();
    }
    if (outcome) pool_.Put(std::move(connection));
    return outcome;
  }

 private:
  CurlList HeaderLines(const HttpRequest& request) const {
    CurlList lines(nullptr, curl_slist_free_all);
    Append(lines, "Host: " + route_.server.HostPort());
    Append(lines, "Expect:");  // Saves the round trip of "100 Continue".
    for (const auto& [name, value] : request.headers) {
      Append(lines, value.empty() ? name + ';' : (name + ": ").append(value));
    }
    return lines;
  }

  std::unique_ptr<CurlConnection> Open() const {
    auto connection = std::make_unique<CurlConnection>();
    CURL* const easy = connection->easy();
    if (easy == nullptr || connection->multi() == nullptr) return nullptr;

    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);  // A stop does not wait for a hung DNS query.
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    // libcurl still decodes a reply that comes compressed anyway.
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "identity");
    curl_easy_setopt(easy, CURLOPT_UPLOAD_BUFFERSIZE, 16L * 1024);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, static_cast<long>(kConnectTimeLimit.count()));
    curl_easy_setopt(easy, CURLOPT_CONNECT_TO, dial_.get());
    curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, OnSocket);

    // Empty texts keep libcurl from reading the proxy variables by rules of its own.
    curl_easy_setopt(easy, CURLOPT_PROXY, ProxyUrl().c_str());
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (!tls_) return connection;

    for (const CURLoption roots :
         {CURLOPT_CAINFO, CURLOPT_CAPATH, CURLOPT_PROXY_CAINFO, CURLOPT_PROXY_CAPATH}) {
      curl_easy_setopt(easy, roots, nullptr);
    }
    for (const CURLoption check : {CURLOPT_SSL_VERIFYPEER, CURLOPT_SSL_VERIFYHOST,
                                   CURLOPT_PROXY_SSL_VERIFYPEER, CURLOPT_PROXY_SSL_VERIFYHOST}) {
      if (!route_.verify) curl_easy_setopt(easy, check, 0L);
    }
    curl_easy_setopt(easy, CURLOPT_SSL_SESSIONID_CACHE, 0L);  // A handle connects only once.
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_DATA, tls_.get());
    if (curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, OnTlsContext) != CURLE_OK) return nullptr;
    return connection;
  }

  std::string ProxyUrl() const {
    if (!route_.proxy) return {};
    const io::Url& proxy = *route_.proxy;
    // With socks5h the proxy resolves the server's name, which often only it can.
    return (proxy.scheme == "socks5" ? "socks5h" : proxy.scheme) + "://" +
           (proxy.userinfo.empty() ? "" : proxy.userinfo + '@') + proxy.HostPort();
  }

  static int OnSocket(void* /*unused*/, curl_socket_t socket, curlsocktype /*purpose*/) {
    WatchForSilentPeer(socket);
    return CURL_SOCKOPT_OK;
  }

  static CURLcode OnTlsContext(CURL* /*easy*/, void* context, void* tls) {
    const bool applied =
        static_cast<const TlsContext*>(tls)->ApplyTo(static_cast<SSL_CTX*>(context));
    return applied ? CURLE_OK : CURLE_SSL_CERTPROBLEM;
  }

  const Route route_;
  const std::shared_ptr<const TlsContext> tls_;
  std::string base_url_;
  CurlList dial_{nullptr, curl_slist_free_all};
  ConnectionPool<CurlConnection> pool_{kMaxConnectionIdle};
};

}  // namespace

Result<std::shared_ptr<Transport>> MakeCurlTransport(const Route& route,
                                                     std::shared_ptr<const TlsContext> tls) {
  static const CURLcode initialized = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (initialized != CURLE_OK) return UnreachableError(route, curl_easy_strerror(initialized));
  return {std::make_shared<CurlTransport>(route, std::move(tls))};
}

}  // namespace kube::client::internal
