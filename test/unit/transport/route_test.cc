// TLS, addresses and proxies.

#include <netinet/in.h>
#include <sys/socket.h>

#include <cstdlib>

#include "kube/io/file.h"
#include "test/support/cluster/files.h"
#include "test/unit/transport/contract.h"

namespace kube::client::internal {
namespace {

using namespace std::string_literals;

// The server plays both the proxy and what is behind it. `log` gets what the proxy was asked.
void AcceptTunnel(Peer& peer, std::string& log) {
  const SeenRequest connect = peer.ReadRequest().value_or(SeenRequest());
  log = connect.method + ' ' + connect.target + ' ' + connect.Header("proxy-authorization") +
        connect.Header("authorization");
  peer.Write("HTTP/1.1 200 Connected\r\n\r\n");
  peer.StartTls();
}

TEST_P(TransportContract, TrustsOnlyTheGivenAuthority) {
  const test::KeyPair other = test::MakeAuthority("public");
  const test::TempDir folder;
  setenv("SSL_CERT_FILE", folder.Write("roots.pem", other.certificate).c_str(), 1);
  const ScriptedServer server(Always(200, ""),
                              {.keys = test::Issue(other, "server", "IP:127.0.0.1")});

  EXPECT_TRUE(FailsWith(Fetch(*Open(server)), ErrorCode::kUnavailable, "certificate"));
  EXPECT_TRUE(server.requests().empty());

  // With no authority given, the system's count.
  const Route route = *PlanRoute({.server = server.Url()}, {});
  EXPECT_TRUE(Succeeds(Fetch(**GetParam().make(route, *TlsContext::Parse({}, true)))));
  unsetenv("SSL_CERT_FILE");
}

TEST_P(TransportContract, RefusesACertificateForAnotherNameUnlessToldNotToCheck) {
  const ScriptedServer server(
      Always(200, ""), {.keys = test::Issue(test::ClusterAuthority(), "server", "DNS:other.test")});
  EXPECT_TRUE(FailsWith(Fetch(*Open(server)), ErrorCode::kUnavailable, "certificate"));
  EXPECT_TRUE(FailsWith(Fetch(*Open({.server = server.Url(), .tls_server_name = "wrong.test"})),
                        ErrorCode::kUnavailable, "certificate"));
  EXPECT_TRUE(server.requests().empty());

  ASSERT_TRUE(Succeeds(Fetch(*Open({.server = server.Url(), .tls_server_name = "other.test"}))));
  EXPECT_EQ(server.requests().back().sni, "other.test");
  ASSERT_TRUE(Succeeds(Fetch(*Open({.server = server.Url(), .insecure_skip_tls_verify = true}))));
  EXPECT_EQ(server.requests().back().sni, "");
}

TEST_P(TransportContract, PresentsTheClientCertificate) {
  const ScriptedServer server(Always(200, ""));
  const test::KeyPair ours = test::Issue(test::ClusterAuthority(), "alice");
  ASSERT_TRUE(Succeeds(Fetch(
      *Open({.server = server.Url(), .certificate = {ours.certificate}, .key = {ours.key}}))));
  EXPECT_EQ(server.requests().at(0).client_name, "alice");
}

TEST_P(TransportContract, ResolvesAHostName) {
  const ScriptedServer server(Always(200, ""));
  ASSERT_TRUE(Succeeds(Fetch(*Open({.server = server.Url("https://localhost")}))));
  EXPECT_EQ(server.requests().at(0).sni, "localhost");
}

TEST_P(TransportContract, ReachesAnIpv6Address) {
  const ScriptedServer server(Always(200, ""), {.address = "::1"});
  if (server.port() == 0) GTEST_SKIP() << "this machine has no IPv6 loopback";
  EXPECT_TRUE(Succeeds(Fetch(*Open({.server = server.Url("https://[::1]")}))));
  EXPECT_TRUE(Succeeds(
      Fetch(*Open({.server = server.Url("https://[::1]"), .tls_server_name = "cluster.test"}))));
}

// libcurl tries 127.0.0.1 first. A listener whose backlog is full drops the packets for it.
TEST_P(TransportContract, TriesAHostsOtherAddressWhenTheFirstIsSilent) {
  if (GetParam().name == "cpprest") GTEST_SKIP() << "cpprestsdk tries one address at a time";
  const ScriptedServer server(Always(200, ""), {.address = "::1"});
  if (server.port() == 0) GTEST_SKIP() << "this machine has no IPv6 loopback";

  const sockaddr_in ipv4{.sin_family = AF_INET,
                         .sin_port = htons(static_cast<uint16_t>(server.port())),
                         .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const auto* address = reinterpret_cast<const sockaddr*>(&ipv4);
  const io::Descriptor listener(socket(AF_INET, SOCK_STREAM, 0));
  const io::Descriptor filler(socket(AF_INET, SOCK_STREAM, 0));
  if (bind(listener.number(), address, sizeof ipv4) != 0)
    GTEST_SKIP() << "the port is taken for IPv4";
  ASSERT_EQ(listen(listener.number(), 0), 0);
  ASSERT_EQ(connect(filler.number(), address, sizeof ipv4), 0);

  for (int attempt = 0; attempt < 3; ++attempt) {
    EXPECT_TRUE(Succeeds(Fetch(*Open({.server = server.Url("https://localhost")}))));
  }
}

TEST_P(TransportContract, SpeaksPlainHttp) {
  const ScriptedServer server(Always(200, "plain"), {.prelude = nullptr});
  const auto reply = Fetch(*Open({.server = server.Url("http://127.0.0.1")}));
  ASSERT_TRUE(Succeeds(reply));
  EXPECT_EQ(reply->body, "plain");
}

TEST_P(TransportContract, TunnelsThroughAnHttpProxy) {
  for (const std::string host : {"cluster.test:6443", "[::1]:6443"}) {
    std::string log;
    const ScriptedServer proxy(Always(200, ""),
                               {.prelude = [&](Peer& peer) { AcceptTunnel(peer, log); }});
    const auto transport =
        Open({.server = "https://" + host, .proxy_url = proxy.Url("http://me:p%40ss@127.0.0.1")});
    const HttpRequest request{.path = "/", .headers = {{"Authorization", "Bearer secret"}}};
    ASSERT_TRUE(Succeeds(Fetch(*transport, request)));
    ASSERT_TRUE(Succeeds(Fetch(*transport, request)));
    EXPECT_EQ(proxy.requests().at(1).connection, 0U);
    EXPECT_EQ(proxy.requests().at(1).Header("proxy-authorization"), "");
    EXPECT_EQ(log, "CONNECT " + host + " Basic bWU6cEBzcw==");
  }
}

TEST_P(TransportContract, AProxysRefusalNamesTheProxyButNotItsPassword) {
  const ScriptedServer proxy(Always(407, "", "Connection: close\r\n"), {.prelude = nullptr});
  const auto reply = Fetch(*Open(Config{.server = "https://cluster.test",
                                        .proxy_url = proxy.Url("http://me:hunter2@127.0.0.1")}));
  ASSERT_TRUE(FailsWith(reply, ErrorCode::kUnavailable, "through the proxy 127.0.0.1"));
  EXPECT_EQ(reply.error().message.find("hunter2"), std::string::npos);
}

TEST_P(TransportContract, UsesAnHttpsOrSocksProxyOrSaysThatItCannot) {
  std::string log;
  const ScriptedServer https(Always(200, ""), {.prelude = [&](Peer& peer) {
                               peer.StartTls();
                               AcceptTunnel(peer, log);
                             }});
  const ScriptedServer socks(
      Always(200, ""), {.prelude = [&](Peer& peer) {
        peer.Read(static_cast<size_t>(peer.Read(2).at(1)));  // The methods on offer.
        peer.Write("\5\0"s);
        log = peer.Read(
            static_cast<size_t>(peer.Read(5).at(4)));  // The host's name, and then its port.
        peer.Read(2);
        peer.Write("\5\0\0\1\0\0\0\0\0\0"s);
        peer.StartTls();
      }});

  for (const ScriptedServer* proxy : {&https, &socks}) {
    const std::string url =
        proxy->Url(proxy == &https ? "https://127.0.0.1" : "socks5://127.0.0.1");
    const auto transport = TryOpen({.server = "https://cluster.test", .proxy_url = url});
    if (GetParam().name == "cpprest") {
      EXPECT_TRUE(FailsWith(transport, ErrorCode::kInvalid, "KUBE_TRANSPORT=curl"));
      continue;
    }
    ASSERT_TRUE(Succeeds(Fetch(**transport)));
    EXPECT_EQ(proxy->requests().size(), 1U);
    EXPECT_EQ(log, proxy == &https ? "CONNECT cluster.test:443 " : "cluster.test");
  }
}

}  // namespace
}  // namespace kube::client::internal
