#include "kube/client/internal/cpprest/connection.h"

#include <absl/strings/match.h>
#include <cpprest/http_client.h>
#include <cpprest/http_compression.h>
#include <cpprest/rawptrstream.h>
#include <openssl/x509v3.h>
#include <pplx/threadpool.h>

#include "kube/client/internal/cpprest/workarounds.h"
#include "kube/client/internal/socket_health.h"
#include "kube/io/url.h"

namespace kube::client::internal {
namespace {

namespace http = web::http;
using boost::asio::ip::tcp;

// cpprestsdk would start forty threads, and we give it one. A cancellation then also cannot race
// with a read.
boost::asio::io_service& EventLoop() {
  static boost::asio::io_service& loop = []() -> boost::asio::io_service& {
    try {
      crossplat::threadpool::initialize_with_threads(1);
    } catch (const std::runtime_error&) {
      // The program uses cpprestsdk itself, and has chosen already.
    }
    return crossplat::threadpool::shared_instance().service();
  }();
  return loop;
}

void Fail(Mailbox& mailbox, const std::string& cause) {
  const MailboxUpdate update(mailbox);
  mailbox.failure = mailbox.failure.value_or(cause);
}

void Complete(Mailbox& mailbox) {
  const MailboxUpdate update(mailbox);
  mailbox.complete = true;
}

// cpprestsdk's own response buffer grows without limit and holds small events back.
class BodyBuffer final : public concurrency::streams::details::basic_rawptr_buffer<uint8_t> {
 public:
  explicit BodyBuffer(std::shared_ptr<Mailbox> mailbox) : mailbox_(std::move(mailbox)) {}
  ~BodyBuffer() override {
    const MailboxUpdate update(*mailbox_);
    mailbox_->released = true;
  }

 private:
  pplx::task<size_t> _putn(const uint8_t* bytes, size_t count) override {
    const pplx::task_completion_event<size_t> taken;
    const MailboxUpdate update(*mailbox_);
    // A negative chunk size arrives as an enormous count.
    if (count > INT_MAX) mailbox_->failure = "the reply has an invalid chunk size";
    if (mailbox_->abandoned || mailbox_->failure) {
      taken.set(count);
    } else {
      mailbox_->body = {reinterpret_cast<const char*>(bytes), count};
      mailbox_->resume = [taken, count] { EventLoop().post([taken, count] { taken.set(count); }); };
    }
    return pplx::create_task(taken);
  }

  std::shared_ptr<Mailbox> mailbox_;
};

void PostHead(Mailbox& mailbox, const http::http_response& response) {
  ResponseHead head{.status = response.status_code()};
  for (const auto& [name, joined] : response.headers()) {
    // Repeated headers come joined by commas, which a warning's text may hold too.
    size_t from = 0;
    for (size_t to = 0; (to = joined.find("\", 299 ", from)) != std::string::npos; from = to + 3) {
      head.Note(name, joined.substr(from, to + 1 - from));
    }
    head.Note(name, joined.substr(from));
  }
  const http::http_headers& headers = response.headers();
  std::string connection;
  headers.match("Connection", connection);
  const MailboxUpdate update(mailbox);
  mailbox.head = std::move(head);
  headers.match("Content-Encoding", mailbox.content_encoding);
  mailbox.keep_alive = response._get_impl()->http_version() == http::http_versions::HTTP_1_1 &&
                       !absl::EqualsIgnoreCase(connection, "close");
}

void FollowReply(const pplx::task<http::http_response>& reply,
                 const std::shared_ptr<Mailbox>& mailbox) {
  reply
      .then([mailbox](const http::http_response& response) {
        PostHead(*mailbox, response);
        return response.content_ready();
      })
      .then([mailbox](const pplx::task<http::http_response>& whole) {
        try {
          whole.wait();
          Complete(*mailbox);
        } catch (const std::exception& error) {
          Fail(*mailbox, error.what());
        }
      });
}

// The host as a URL has it.
std::string Bracketed(const std::string& host) {
  return host.find(':') == std::string::npos ? host : '[' + host + ']';
}

// cpprestsdk hands a URL's host to the resolver as it is, so the host that is dialled must have no
// brackets.
web::uri Origin(const std::string& scheme, const std::string& host, uint16_t port) {
  return web::uri_builder().set_scheme(scheme).set_host(host).set_port(port).to_uri();
}

web::web_proxy ProxyAt(const io::Url& url, const std::string& address) {
  web::web_proxy proxy(Origin("http", address, url.port));
  if (!url.userinfo.empty()) {
    const size_t colon = url.userinfo.find(':');
    const std::string password = colon == std::string::npos ? "" : url.userinfo.substr(colon + 1);
    proxy.set_credentials(
        {web::uri::decode(url.userinfo.substr(0, colon)), web::uri::decode(password)});
  }
  return proxy;
}

bool IsIpAddress(const std::string& host) {
  boost::system::error_code error;
  boost::asio::ip::make_address(host, error);
  return !error;
}

}  // namespace

// What cpprestsdk's callbacks share. They run on its thread, or before it has the request.
struct CpprestHooks {
  // Called before each try at a request.
  void OnNativeHandle(void* handle) {
    if (std::exchange(tried, true)) throw std::runtime_error("closed before the reply came");
    if (std::exchange(used, true)) return;
    const bool wrapped = tls && !route.proxy;  // A tunnel gets its TLS later.
    new_socket = wrapped
                     ? &static_cast<boost::asio::ssl::stream<tcp::socket&>*>(handle)->next_layer()
                     : static_cast<tcp::socket*>(handle);
  }

  void OnTlsContext(SSL_CTX* context) {
    SSL_CTX_set_cert_store(context, X509_STORE_new());  // Drops the system's roots.
    SSL_CTX_set_cert_verify_callback(context, Verify, this);
    if (!tls->ApplyTo(context)) throw std::runtime_error("OpenSSL refuses the client certificate");
  }

  // This replaces cpprestsdk's check of the certificate, which does not say why it failed.
  static int Verify(X509_STORE_CTX* chain, void* self) {
    const CpprestHooks& hooks = *static_cast<CpprestHooks*>(self);
    if (!hooks.route.verify) return 1;
    const char* const name = hooks.route.tls_name.c_str();
    X509_VERIFY_PARAM* const wanted = X509_STORE_CTX_get0_param(chain);
    if (X509_VERIFY_PARAM_set1_ip_asc(wanted, name) != 1)
      X509_VERIFY_PARAM_set1_host(wanted, name, 0);
    X509_STORE_CTX_set_verify_cb(chain, [](int sound, X509_STORE_CTX*) { return sound; });
    if (X509_verify_cert(chain) == 1) return 1;
    Fail(*hooks.mailbox, std::string("the server's certificate is not trusted: ") +
                             X509_verify_cert_error_string(X509_STORE_CTX_get_error(chain)));
    return 0;
  }

  // Called after the headers are sent and before the body. This is the last moment at which a write
  // can be withdrawn.
  void OnUpload(Mailbox& box) {
    MutexLock lock(box.mutex);
    if (box.connected) return;
    if (tcp::socket* const connected = std::exchange(new_socket, nullptr)) {
      box.socket = connected->native_handle();
      WatchForSilentPeer(box.socket);
    }
    box.connected = true;
    box.changed.notify_all();
    box.changed.wait(lock,
                     [&box]() KUBE_REQUIRES(box.mutex) { return box.may_send || box.abandoned; });
    if (box.may_send != true) throw std::runtime_error("withdrawn");
  }

  Route route;
  std::shared_ptr<const TlsContext> tls;
  std::shared_ptr<Mailbox> mailbox;  // The mailbox of the present request.
  bool tried = false;                // Whether the present request has been tried.
  bool used = false;                 // Whether the connection has carried any request.
  tcp::socket* new_socket = nullptr;
};

struct CpprestConnection::Parts {
  std::shared_ptr<CpprestHooks> hooks;
  http::client::http_client client;
};

CpprestConnection::CpprestConnection(const Route& route, const std::string& address,
                                     std::shared_ptr<const TlsContext> tls) {
  EventLoop();
  const auto hooks = std::make_shared<CpprestHooks>(CpprestHooks{route, std::move(tls)});
  http::client::http_client_config config;
  config.set_max_redirects(0);                // It would send the token to the new host.
  config.set_timeout(std::chrono::hours(1));  // The caller's limits come first.
  config.set_validate_certificates(route.verify);
  config.set_tlsext_sni_enabled(!IsIpAddress(route.tls_name));
  config.set_nativehandle_options([hooks](void* handle) { hooks->OnNativeHandle(handle); });
  config.set_ssl_context_callback([hooks](boost::asio::ssl::context& context) {
    hooks->OnTlsContext(context.native_handle());
  });
  if (route.proxy) config.set_proxy(ProxyAt(*route.proxy, address));

  const io::Url& server = route.server;
  const web::uri origin =
      Origin(server.scheme, route.proxy ? Bracketed(server.host) : address, server.port);
  parts_ = std::make_shared<Parts>(Parts{hooks, {origin, config}});
}

std::function<void()> CpprestConnection::Start(const HttpRequest& request,
                                               const std::shared_ptr<Mailbox>& mailbox) {
  const std::shared_ptr<CpprestHooks>& hooks = parts_->hooks;
  hooks->mailbox = mailbox;
  hooks->tried = false;
  const Route& route = hooks->route;

  http::http_request message(request.method);
  message.set_request_uri(route.server.path + request.path);
  // cpprestsdk takes the name for SNI from this header.
  message.headers()["Host"] = route.secure() ? Bracketed(route.tls_name) : route.server.HostPort();
  message.headers()["Accept-Encoding"] = "identity";
  for (const auto& [name, value] : request.headers) {
    // Its map would join repeated headers with commas, and so make one group out of two.
    const bool repeated = message.headers().has(name);
    std::string& line = message.headers()[name];
    if (repeated) line.append("\r\n").append(name).append(": ");
    line += value;
  }
  if (request.is_write())
    message.set_body(std::vector<uint8_t>(request.body.begin(), request.body.end()));
  message.set_response_stream(
      concurrency::streams::streambuf<uint8_t>(std::make_shared<BodyBuffer>(mailbox)));
  message.set_progress_handler([hooks, mailbox](http::message_direction::direction way, uint64_t) {
    if (way == http::message_direction::upload) hooks->OnUpload(*mailbox);
  });

  const pplx::cancellation_token_source cancellation;
  EventLoop().post([parts = parts_, message, mailbox, token = cancellation.get_token()] {
    try {
      const SkipSystemRoots skip;
      FollowReply(parts->client.request(message, token), mailbox);
    } catch (const std::exception& error) {
      Fail(*mailbox, error.what());
    }
  });
  return [cancellation] { EventLoop().post([cancellation] { cancellation.cancel(); }); };
}

Result<std::vector<std::string>> ResolveHost(const std::string& host, const std::stop_token& stop,
                                             SteadyTime deadline) {
  if (IsIpAddress(host)) return std::vector{host};

  const auto mailbox = std::make_shared<Mailbox>();
  const auto addresses = std::make_shared<std::vector<std::string>>();
  const auto resolver = std::make_shared<tcp::resolver>(EventLoop());
  resolver->async_resolve(host, "",
                          [mailbox, addresses, resolver](const boost::system::error_code&,
                                                         const tcp::resolver::results_type& found) {
                            for (const auto& entry : found)
                              addresses->push_back(entry.endpoint().address().to_string());
                            Complete(*mailbox);
                          });
  MutexLock lock(mailbox->mutex);
  const bool answered = mailbox->changed.wait_until(
      lock, stop, deadline, [&]() KUBE_REQUIRES(mailbox->mutex) { return mailbox->complete; });
  if (answered && !addresses->empty()) return *addresses;
  return Error{ErrorCode::kUnavailable, "Could not resolve host: " + host};
}

ByteSink Decompressing(const std::string& content_encoding, ByteSink plain) {
  if (content_encoding.empty() || absl::EqualsIgnoreCase(content_encoding, "identity"))
    return plain;
  const std::shared_ptr decompressor =
      http::compression::builtin::make_decompressor(content_encoding);
  if (!decompressor) return nullptr;

  return [decompressor, plain = std::move(plain)](std::string_view bytes) -> Result<void> {
    std::array<uint8_t, 16'384> block{};
    for (bool done = false; !done;) {
      size_t used = 0;
      size_t made = 0;
      try {
        made = decompressor->decompress(reinterpret_cast<const uint8_t*>(bytes.data()),
                                        bytes.size(), block.data(), block.size(),
                                        http::compression::has_more, used, done);
      } catch (const std::exception&) {
        return Error{ErrorCode::kUnavailable, "the reply cannot be decompressed"};
      }
      if (used == 0 && made == 0) break;
      bytes.remove_prefix(used);
      if (auto taken = plain({reinterpret_cast<const char*>(block.data()), made}); !taken)
        return taken;
    }
    return {};
  };
}

}  // namespace kube::client::internal
