#include "test/support/cluster/fault_proxy.h"

#include <openssl/ssl.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <regex>

#include "test/support/cluster/loopback.h"

namespace kube::test {
namespace {

// Waits for the apiserver's next bytes. Empty once either side has hung up.
std::string NextBytes(Stream& apiserver, const Stream& client) {
  std::array<pollfd, 2> both{{{.fd = apiserver.descriptor(), .events = POLLIN},
                              {.fd = client.descriptor(), .events = POLLIN}}};
  poll(both.data(), both.size(), -1);
  return both[1].revents == 0 ? apiserver.Read() : "";
}

void SpoilReply(Fault::Kind kind, Stream& apiserver, Stream& client) {
  std::string reply = NextBytes(apiserver, client);
  if (kind == Fault::Kind::kLoseReply || reply.empty()) return;

  const size_t head_size = reply.find("\r\n\r\n") + 4;
  client.Write(reply.substr(0, head_size));
  if (kind == Fault::Kind::kTruncate) {
    constexpr size_t kKept = 20;
    if (reply.size() == head_size) reply += NextBytes(apiserver, client);
    client.Write(reply.substr(head_size, kKept));
    return;
  }
  if (kind == Fault::Kind::kGarble) client.Write(std::string(1 << 16, '\xEE'));
  client.Read();
}

}  // namespace

std::vector<Fault> ExpireWatches(int watches, int lists) {
  // "$01" is the first group, and "$&" the whole match.
  return {{"^(?=GET .*watch=)(.*resourceVersion=)[0-9]+", Fault::Kind::kRewrite, "$011", watches},
          {kLists, Fault::Kind::kRewrite, "$&", lists}};
}

FaultProxy::FaultProxy(const ControlPlane& plane, std::vector<int> apiserver_ports)
    : apiserver_ports_(std::move(apiserver_ports)),
      tls_(SSL_CTX_new(TLS_client_method()), SSL_CTX_free),
      server_([this](const HttpRequest& request, Stream& client) { Handle(request, client); },
              plane.certificate_file(), plane.key_file()) {}

std::string FaultProxy::url() const { return "https://" + LoopbackAddress(server_.port()); }

void FaultProxy::Inject(std::vector<Fault> faults) {
  const MutexLock lock(mutex_);
  faults_ = std::move(faults);
}

bool FaultProxy::Spent() {
  const MutexLock lock(mutex_);
  return std::ranges::all_of(faults_, [](const Fault& fault) {
    return fault.times == 0 || fault.times == Fault::kAlways;
  });
}

std::optional<Fault> FaultProxy::Draw(const std::string& request_line) {
  const MutexLock lock(mutex_);
  for (Fault& fault : faults_) {
    if (fault.times == 0 || !std::regex_search(request_line, std::regex(fault.requests))) continue;
    if (fault.times != Fault::kAlways) --fault.times;
    return fault;
  }
  return std::nullopt;
}

void FaultProxy::Handle(const HttpRequest& request, Stream& client) {
  std::string line = request.method + " " + request.target;
  std::optional<Fault> fault = Draw(line);
  if (fault && fault->kind == Fault::Kind::kAnswer) return client.Write(fault->text);
  if (fault && fault->kind == Fault::Kind::kBlackHole) return static_cast<void>(client.Read());
  if (fault && fault->kind == Fault::Kind::kRewrite) {
    line = std::regex_replace(line, std::regex(fault->requests), fault->text);
    fault.reset();
  }

  // Both sides then hang up after one exchange.
  std::string forwarded = line + " HTTP/1.1\r\nConnection: close\r\n";
  // A body that ends with its connection has no chunk sizes, so a fault hits the content itself.
  if (fault) forwarded = line + " HTTP/1.0\r\n";
  for (const std::string& header : request.headers) forwarded += header + "\r\n";
  forwarded += "\r\n" + request.body;

  const int port = apiserver_ports_[turn_++ % apiserver_ports_.size()];
  if (fault && fault->kind == Fault::Kind::kSendTwice) {
    Stream first(ConnectTo(port));
    first.UseTls(tls_.get(), Stream::Role::kClient);
    first.Write(forwarded);
    first.Read();
    fault.reset();
  }
  Stream apiserver(ConnectTo(port));
  if (apiserver.descriptor() < 0) return;
  apiserver.UseTls(tls_.get(), Stream::Role::kClient);
  apiserver.Write(forwarded);

  if (fault) return SpoilReply(fault->kind, apiserver, client);
  for (std::string bytes; !(bytes = NextBytes(apiserver, client)).empty();) client.Write(bytes);
}

}  // namespace kube::test
