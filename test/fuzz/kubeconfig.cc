// A kubeconfig, with the URLs and base64 in it, and NO_PROXY. Nothing that it names is opened.

#include "kube/client/internal/kubeconfig.h"

#include <glog/logging.h>

#include "kube/client/internal/route.h"
#include "kube/util/text.h"
#include "test/fuzz/targets.h"

namespace kube::test {
namespace {

bool ReadAsKubeconfig(std::string_view input) {
  const std::string text(input);
  const auto config = client::internal::ParseKubeconfig({{"/config", text}}, {});
  if (!config) {
    const std::string& message = config.error().message;
    CHECK_EQ(message, Printable(message, message.size()));
    return false;
  }
  CHECK(client::internal::PlanRoute(*config, {.https_proxy = "proxy.test", .no_proxy = text}));
  return true;
}

}  // namespace

FuzzTarget KubeconfigTarget() {
  return {
      "kubeconfig",
      ReadAsKubeconfig,
      {R"(kind: Config
current-context: a
shared: &shared {tls-server-name: b.test, certificate-authority-data: cGVt}
contexts: [{name: a, context: {cluster: c, user: u, namespace: n}}]
clusters:
- name: c
  cluster:
    <<: [*shared]
    server: "https://[fd00::1]:6443/prefix"  # ,fd00::/8,*.test:443,
    extensions: [{name: client.authentication.k8s.io/exec, extension: {a: [1, true]}}]
users:
- name: u
  user:
    as: bob
    as-groups: [x]
    as-user-extra: {k: [v]}
    exec:
      apiVersion: client.authentication.k8s.io/v1
      command: ./login
      args: ['-v']
      env: [{name: A, value: b}]
      interactiveMode: Never
      provideClusterInfo: true
)",
       R"({"current-context":"caf\u00e9","contexts":[{"name":"caf\u00e9","context":{"cluster":"c","user":"u"}}],)"
       R"("clusters":[{"name":"c","cluster":{"server":"10.0.0.1","proxy-url":"socks5://a:b@c:1","insecure-skip-tls-verify":true}}],)"
       R"("users":[{"name":"u","user":{"tokenFile":"t","client-certificate":"c","client-key-data":"a2V5"}}]})"}};
}

}  // namespace kube::test
