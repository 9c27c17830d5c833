#include "kube/client/internal/route.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

#include "kube/io/proxy.h"
#include "kube/io/url.h"
#include "test/support/scripted/outcome.h"

namespace kube::client::internal {
namespace {

TEST(PlanRoute, ReadsTheServersUrl) {
  const std::pair<const char*, const char*> cases[] = {
      {"https://API.test", "https api.test:443 "},
      {"api.test:6443", "https api.test:6443 "},
      {" http://10.0.0.1/ ", "http 10.0.0.1:80 "},
      {"https://[fd00::1]:6443/k8s/c-1/", "https [fd00::1]:6443 /k8s/c-1"},
  };
  for (const auto& [server, want] : cases) {
    const io::Url url = PlanRoute({.server = server}, {})->server;
    EXPECT_EQ(url.scheme + ' ' + url.HostPort() + ' ' + url.path, want);
  }
  for (const char* server : {"https://", "ftp://a", "socks5://a", "https://a:0", "https://a:65536",
                             "https://a:", "https://fd00::1", "https://[fd00::1", "https://[a]",
                             "https://a b", "https://a/?q", "https://me:pw@a"}) {
    EXPECT_TRUE(test::FailsWith(PlanRoute({.server = server}, {}), ErrorCode::kInvalid, "server: "))
        << server;
  }
}

TEST(PlanRoute, ObeysNoProxy) {
  const struct {
    const char *server, *no_proxy;
    bool proxied;
  } cases[] = {
      {"api.corp.test", "", true},
      {"api.corp.test", "*", false},
      {"api.corp.test", "x, CORP.test", false},
      {"api.corp.test", ".corp.test", false},
      {"api.corp.test", "*.corp.test", false},
      {"corp.test", ".corp.test", true},
      {"notcorp.test", "corp.test", true},
      {"corp.test:6443", "corp.test:6443", false},
      {"corp.test", "corp.test:6443", true},
      {"10.96.0.1", "10.96.0.0/12", false},
      {"10.112.0.1", "10.96.0.0/12", true},
      {"10.96.0.1", "0.1,10.0.0.0/99", true},
      {"10.96.0.1", "10.96.0.1:443", false},
      {"[fd00::1]", "fd00::/8", false},
      {"[fd00::1]", "[fd00:0::1]:443", false},
      {"localhost", "", false},
      {"127.0.0.2", "", false},
      {"[::1]", "", false},
  };
  for (const auto& c : cases) {
    const auto route =
        PlanRoute({.server = c.server}, {.https_proxy = "proxy.test:3128", .no_proxy = c.no_proxy});
    EXPECT_EQ(route->proxy.has_value(), c.proxied) << c.server << " with " << c.no_proxy;
  }
}

TEST(ProxyVariables, AreReadInUpperCaseAndThenInLower) {
  // In a child, so that no other test sees this environment.
  const auto read_in_a_child = [] {
    clearenv();
    setenv("HTTPS_PROXY", "upper", 1);
    setenv("https_proxy", "ignored", 1);
    setenv("http_proxy", "lower", 1);
    setenv("NO_PROXY", "", 1);
    setenv("no_proxy", "exempt", 1);
    const io::ProxyVariables read = io::ProxyVariables::FromEnvironment();
    std::cerr << read.https_proxy << ' ' << read.http_proxy << ' ' << read.no_proxy;
    std::_Exit(0);
  };
  EXPECT_EXIT(read_in_a_child(), testing::ExitedWithCode(0), "upper lower exempt");
}

TEST(PlanRoute, TakesProxyUrlFirstAndThenTheSchemesVariable) {
  const io::ProxyVariables variables{"secure.test", "plain.test", "exempt.test"};
  const auto proxy = [&](const Config& config) {
    return PlanRoute(config, variables)->proxy.value().HostPort();
  };
  EXPECT_EQ(proxy({.server = "https://a"}), "secure.test:80");
  EXPECT_EQ(proxy({.server = "http://a"}), "plain.test:80");
  EXPECT_EQ(proxy({.server = "https://exempt.test", .proxy_url = "socks5://own.test"}),
            "own.test:1080");
  EXPECT_EQ(PlanRoute({.server = "a"}, {.https_proxy = "ftp://me:pw@b"}).error().message,
            "HTTPS_PROXY: the URL's scheme is not supported");
}

}  // namespace
}  // namespace kube::client::internal
