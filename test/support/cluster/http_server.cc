#include "test/support/cluster/http_server.h"

#include <openssl/ssl.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <optional>
#include <sstream>
#include <stdexcept>

#include "test/support/cluster/loopback.h"

namespace kube::test {
namespace {

std::optional<HttpRequest> ReadRequest(Stream& stream) {
  std::string bytes;
  const auto read_more = [&] {
    const std::string more = stream.Read();
    bytes += more;
    return !more.empty();
  };
  constexpr std::string_view kEndOfHead = "\r\n\r\n";
  while (bytes.find(kEndOfHead) == std::string::npos) {
    if (!read_more()) return std::nullopt;
  }
  const size_t head_size = bytes.find(kEndOfHead) + kEndOfHead.size();

  HttpRequest request;
  size_t body_size = 0;
  std::istringstream head(bytes.substr(0, head_size));
  std::string line;
  head >> request.method >> request.target >> line;
  while (std::getline(head >> std::ws, line, '\r')) {
    constexpr std::string_view kLength = "Content-Length:";
    if (strncasecmp(line.c_str(), kLength.data(), kLength.size()) == 0) {
      body_size = std::stoul(line.substr(kLength.size()));
    }
    request.headers.push_back(line);
  }
  while (bytes.size() < head_size + body_size) {
    if (!read_more()) return std::nullopt;
  }
  request.body = bytes.substr(head_size);
  return request;
}

}  // namespace

Stream::~Stream() {
  SSL_free(tls_);
  close(descriptor_);
}

void Stream::UseTls(SSL_CTX* context, Role role) {
  tls_ = SSL_new(context);
  SSL_set_fd(tls_, descriptor_);
  role == Role::kClient ? SSL_set_connect_state(tls_) : SSL_set_accept_state(tls_);
}

std::string Stream::Read() {
  // A whole TLS record fits, so poll() never misses bytes that OpenSSL holds.
  std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> buffer{};
  const ssize_t size = tls_ != nullptr ? SSL_read(tls_, buffer.data(), buffer.size())
                                       : read(descriptor_, buffer.data(), buffer.size());
  return size > 0 ? std::string(buffer.data(), size) : "";
}

void Stream::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t size = tls_ != nullptr
                             ? SSL_write(tls_, bytes.data(), static_cast<int>(bytes.size()))
                             : write(descriptor_, bytes.data(), bytes.size());
    if (size <= 0) return;
    bytes.remove_prefix(size);
  }
}

std::string FormatReply(int status, std::string_view headers, std::string_view body) {
  std::ostringstream reply;
  reply << "HTTP/1.1 " << status << " Test\r\nConnection: close\r\nContent-Length: " << body.size()
        << "\r\n"
        << headers << "\r\n"
        << body;
  return reply.str();
}

struct HttpServer::Connection {
  explicit Connection(int descriptor) : stream(descriptor) {}

  Stream stream;
  std::atomic<bool> served = false;
  std::jthread thread;
};

HttpServer::HttpServer(Handler handler, const std::string& certificate_file,
                       const std::string& key_file)
    : handler_(std::move(handler)), port_(FreePort()), listener_(ListenOn(port_)) {
  if (!certificate_file.empty()) {
    tls_.reset(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
    if (SSL_CTX_use_certificate_chain_file(tls_.get(), certificate_file.c_str()) != 1 ||
        SSL_CTX_use_PrivateKey_file(tls_.get(), key_file.c_str(), SSL_FILETYPE_PEM) != 1) {
      throw std::runtime_error("cannot load " + certificate_file + " and its key");
    }
  }
  acceptor_ = std::jthread([this] { Accept(); });
}

HttpServer::~HttpServer() {
  shutdown(listener_.descriptor(), SHUT_RDWR);
  acceptor_.join();
  CutConnections();
}

void HttpServer::CutConnections() {
  const MutexLock lock(mutex_);
  for (Connection& connection : connections_) shutdown(connection.stream.descriptor(), SHUT_RDWR);
}

void HttpServer::Accept() {
  // Blocked in these threads rather than ignored, which the programs under test would inherit.
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);

  while (true) {
    const int descriptor = accept4(listener_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC);
    if (descriptor < 0) return;

    const MutexLock lock(mutex_);
    connections_.remove_if([](const Connection& each) { return each.served.load(); });
    Connection& connection = connections_.emplace_back(descriptor);
    connection.thread = std::jthread([this, &connection] {
      Serve(connection.stream);
      connection.served = true;
    });
  }
}

void HttpServer::Serve(Stream& stream) {
  if (tls_) stream.UseTls(tls_.get(), Stream::Role::kServer);
  if (const std::optional<HttpRequest> request = ReadRequest(stream)) handler_(*request, stream);
  shutdown(stream.descriptor(), SHUT_RDWR);
}

}  // namespace kube::test
