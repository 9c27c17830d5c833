#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "kube/util/mutex.h"

struct ssl_st;
struct ssl_ctx_st;

namespace kube::test {

// A connected socket, which it owns.
class Stream {
 public:
  explicit Stream(int descriptor) : descriptor_(descriptor) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  int descriptor() const { return descriptor_; }

  // The handshake follows with the first read or write.
  enum class Role { kClient, kServer };
  void UseTls(ssl_ctx_st* context, Role role);

  // Waits for some bytes. Empty at the end.
  std::string Read();
  // What the peer no longer takes is dropped.
  void Write(std::string_view bytes);

 private:
  int descriptor_;
  ssl_st* tls_ = nullptr;
};

struct HttpRequest {
  std::string method;
  std::string target;
  std::vector<std::string> headers;  // Whole lines.
  std::string body;
};

// A whole reply, ready to be written. Each of `headers` ends with CRLF.
std::string FormatReply(int status, std::string_view headers, std::string_view body);

// Serves one request a connection on 127.0.0.1, each on a thread of its own. The handler writes
// raw bytes, so it can also misbehave.
class HttpServer {
 public:
  using Handler = std::function<void(const HttpRequest&, Stream&)>;

  // Speaks TLS if it is given a certificate.
  explicit HttpServer(Handler handler, const std::string& certificate_file = {},
                      const std::string& key_file = {});
  ~HttpServer();

  int port() const { return port_; }
  void CutConnections();

 private:
  struct Connection;
  void Accept();
  void Serve(Stream& stream);

  Handler handler_;
  std::shared_ptr<ssl_ctx_st> tls_;
  int port_;
  Stream listener_;
  Mutex mutex_;
  std::list<Connection> connections_ KUBE_GUARDED_BY(mutex_);
  std::jthread acceptor_;
};

}  // namespace kube::test
