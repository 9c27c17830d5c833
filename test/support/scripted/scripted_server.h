#pragma once

#include <openssl/types.h>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "kube/util/mutex.h"
#include "test/support/scripted/certificates.h"

namespace kube::test {

struct SeenRequest {
  std::string method;
  std::string target;
  std::map<std::string, std::string> headers;  // Names in lower case; repeats joined by "|".
  std::string body;
  size_t connection = 0;    // Counted from 0.
  std::string client_name;  // From the client's certificate.
  std::string sni;

  std::string Header(const std::string& name) const;
};

// The server's end of one connection.
class Peer {
 public:
  Peer(int socket, SSL_CTX* tls);
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer();

  // Adds a layer of TLS, also on top of another.
  void StartTls();

  // Both are empty if the connection ends first.
  std::string Read(size_t count);
  std::optional<SeenRequest> ReadRequest();

  void Write(std::string_view bytes);
  // Each of `headers` ends with CRLF.
  void Reply(int status, std::string_view body, std::string_view headers = {});
  void BeginChunks();
  void Chunk(std::string_view bytes);  // An empty one ends the reply.

  void SayGoodbye();  // As a server does to an idle connection: a TLS alert, and then a FIN.
  void ReplyWithAlert(int status);  // The reply and that alert arrive together, with no FIN.
  void Drop() const;
  void AwaitHangUp();

 private:
  std::string ReadLine();

  int socket_;
  SSL_CTX* tls_;
  BIO* stream_;
};

// An HTTP/1.1 server on loopback that keeps connections alive, records each whole request, and
// answers as its script says. Each connection has a thread.
class ScriptedServer {
 public:
  using Script = std::function<void(const SeenRequest&, Peer&)>;
  struct Options {
    std::string address = "127.0.0.1";
    KeyPair keys = ClusterServerKeys();
    // What comes before the first request. A proxy's greeting goes here.
    std::function<void(Peer&)> prelude = &Peer::StartTls;
  };

  explicit ScriptedServer(Script script) : ScriptedServer(std::move(script), Options()) {}
  ScriptedServer(Script script, Options options);
  ~ScriptedServer();

  // 0 if the machine lacks the address.
  int port() const { return port_; }
  std::string Url(const std::string& origin = "https://127.0.0.1") const {
    return origin + ':' + std::to_string(port_);
  }
  std::vector<SeenRequest> requests() const;

  // New connections are refused from now on.
  void StopListening();

 private:
  void Accept();
  void Serve(int socket, size_t connection);

  Script script_;
  Options options_;
  std::shared_ptr<SSL_CTX> tls_;
  int listener_ = -1;
  int port_ = 0;
  // Only the acceptor's thread touches this until it is joined.
  std::vector<std::pair<int, std::thread>> connections_;
  std::thread acceptor_;

  mutable Mutex mutex_;
  std::vector<SeenRequest> requests_ KUBE_GUARDED_BY(mutex_);
};

// A script that gives every request the same answer.
ScriptedServer::Script Always(int status, std::string body, std::string headers = {});

}  // namespace kube::test
