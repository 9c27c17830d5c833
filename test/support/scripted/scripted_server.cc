#include "test/support/scripted/scripted_server.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <sstream>

namespace kube::test {
namespace {

std::shared_ptr<SSL_CTX> ServerContext(const KeyPair& keys) {
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  const std::string both = keys.certificate + keys.key;
  const std::shared_ptr<BIO> pem(BIO_new_mem_buf(both.c_str(), -1), BIO_free);
  X509* const certificate = PEM_read_bio_X509(pem.get(), nullptr, nullptr, nullptr);
  EVP_PKEY* const key = PEM_read_bio_PrivateKey(pem.get(), nullptr, nullptr, nullptr);
  SSL_CTX_use_cert_and_key(context.get(), certificate, key, nullptr, 1);
  X509_free(certificate);
  EVP_PKEY_free(key);
  // Asks for a client certificate, and takes any.
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, [](int, X509_STORE_CTX*) { return 1; });
  return context;
}

void DescribeTls(const SSL* tls, SeenRequest& request) {
  if (const char* sni = SSL_get_servername(tls, TLSEXT_NAMETYPE_host_name)) request.sni = sni;
  if (X509* const certificate = SSL_get0_peer_certificate(tls)) {
    std::array<char, 64> name{};
    X509_NAME_get_text_by_NID(X509_get_subject_name(certificate), NID_commonName, name.data(),
                              name.size());
    request.client_name = name.data();
  }
}

}  // namespace

std::string SeenRequest::Header(const std::string& name) const {
  return headers.contains(name) ? headers.at(name) : "";
}

Peer::Peer(int socket, SSL_CTX* tls)
    : socket_(socket), tls_(tls), stream_(BIO_new_socket(socket, BIO_NOCLOSE)) {}

Peer::~Peer() {
  Drop();
  BIO_free_all(stream_);
}

void Peer::StartTls() { stream_ = BIO_push(BIO_new_ssl(tls_, /*client=*/0), stream_); }

std::string Peer::Read(size_t count) {
  std::string bytes(count, '\0');
  for (size_t have = 0, got = 0; have < count; have += got) {
    if (BIO_read_ex(stream_, bytes.data() + have, count - have, &got) != 1) return {};
  }
  return bytes;
}

std::string Peer::ReadLine() {
  std::string line;
  for (std::string c = Read(1); !c.empty() && c != "\n"; c = Read(1)) line += c;
  return std::string(absl::StripAsciiWhitespace(line));
}

std::optional<SeenRequest> Peer::ReadRequest() {
  SeenRequest request;
  if (!(std::istringstream(ReadLine()) >> request.method >> request.target)) return std::nullopt;
  for (std::string line = ReadLine(); !line.empty(); line = ReadLine()) {
    const size_t colon = line.find(':');
    std::string& values = request.headers[absl::AsciiStrToLower(line.substr(0, colon))];
    absl::StrAppend(&values, values.empty() ? "" : "|",
                    absl::StripAsciiWhitespace(line.substr(colon + 1)));
  }
  const size_t length = std::stoul('0' + request.Header("content-length"));
  request.body = Read(length);
  if (request.body.size() != length) return std::nullopt;

  SSL* tls = nullptr;
  BIO_get_ssl(stream_, &tls);
  if (tls != nullptr) DescribeTls(tls, request);
  return request;
}

void Peer::Write(std::string_view bytes) {
  size_t written = 0;
  while (!bytes.empty() && BIO_write_ex(stream_, bytes.data(), bytes.size(), &written) == 1) {
    bytes.remove_prefix(written);
  }
}

void Peer::Reply(int status, std::string_view body, std::string_view headers) {
  std::ostringstream reply;
  reply << "HTTP/1.1 " << status << " Scripted\r\n"
        << headers << "Content-Length: " << body.size() << "\r\n\r\n"
        << body;
  Write(reply.str());
}

void Peer::BeginChunks() { Write("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"); }

void Peer::Chunk(std::string_view bytes) {
  std::ostringstream chunk;
  chunk << std::hex << bytes.size() << "\r\n" << bytes << "\r\n";
  Write(chunk.str());
}

void Peer::SayGoodbye() {
  BIO_ssl_shutdown(stream_);
  Drop();
}

void Peer::ReplyWithAlert(int status) {
  const auto cork = [this](int on) { setsockopt(socket_, IPPROTO_TCP, TCP_CORK, &on, sizeof on); };
  cork(1);
  Reply(status, "");
  BIO_ssl_shutdown(stream_);
  cork(0);
}

void Peer::Drop() const { shutdown(socket_, SHUT_RDWR); }

void Peer::AwaitHangUp() {
  while (!Read(1).empty()) {
  }
}

ScriptedServer::ScriptedServer(Script script, Options options)
    : script_(std::move(script)), options_(std::move(options)), tls_(ServerContext(options_.keys)) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(options_.address.c_str(), "0", &hints, &found) != 0) return;
  const std::shared_ptr<addrinfo> address(found, freeaddrinfo);
  listener_ = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (bind(listener_, address->ai_addr, address->ai_addrlen) != 0 || listen(listener_, 64) != 0)
    return;

  std::array<char, NI_MAXSERV> port{};
  getsockname(listener_, address->ai_addr, &address->ai_addrlen);
  getnameinfo(address->ai_addr, address->ai_addrlen, nullptr, 0, port.data(), port.size(),
              NI_NUMERICSERV);
  port_ = std::stoi(port.data());
  acceptor_ = std::thread(&ScriptedServer::Accept, this);
}

ScriptedServer::~ScriptedServer() {
  StopListening();
  for (auto& [socket, thread] : connections_) {
    shutdown(socket, SHUT_RDWR);
    thread.join();
    close(socket);
  }
  close(listener_);
}

std::vector<SeenRequest> ScriptedServer::requests() const {
  const MutexLock lock(mutex_);
  return requests_;
}

void ScriptedServer::StopListening() {
  shutdown(listener_, SHUT_RDWR);
  if (acceptor_.joinable()) acceptor_.join();
}

void ScriptedServer::Accept() {
  // Only the server's threads block SIGPIPE, because the client under test must avoid it by itself.
  sigset_t pipe_signal;
  sigemptyset(&pipe_signal);
  sigaddset(&pipe_signal, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &pipe_signal, nullptr);

  for (int socket = 0; (socket = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    const int on = 1;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    connections_.emplace_back(
        socket, std::thread(&ScriptedServer::Serve, this, socket, connections_.size()));
  }
}

void ScriptedServer::Serve(int socket, size_t connection) {
  Peer peer(socket, tls_.get());
  if (options_.prelude) options_.prelude(peer);
  while (std::optional<SeenRequest> request = peer.ReadRequest()) {
    request->connection = connection;
    {
      const MutexLock lock(mutex_);
      requests_.push_back(*request);
    }
    script_(*request, peer);
  }
}

ScriptedServer::Script Always(int status, std::string body, std::string headers) {
  return [status, body = std::move(body), headers = std::move(headers)](
             const SeenRequest&, Peer& peer) { peer.Reply(status, body, headers); };
}

}  // namespace kube::test
