#include <nlohmann/json.hpp>

#include "test/e2e/process/invocation.h"
#include "test/support/cluster/eventually.h"
#include "test/support/cluster/programs.h"

namespace kube::test {
namespace {

TEST(SampleController, RefusesABadFlagRatherThanRunAgainstAnotherCluster) {
  const TempDir folder;
  const std::pair<std::vector<std::string>, const char*> cases[] = {
      {{"--kube-config=staging"}, "--kube-config is not a flag"},
      {{"--name", "shop"}, "--name is not a flag"},
      {{"--context", "test", "staging"}, "staging is not a flag"},
      {{"--kubeconfig"}, "--kubeconfig needs a value"},
      {{"--namespace", "--context=test"}, "--namespace needs a value"},
      {{"--kubeconfig=staging"}, "staging"},
      {{"--namespace", "shop", "--context=", "--kubeconfig", "staging"}, "staging"},
      {{"--leader-elect=no"}, "must be true or false"},
      {{"--kube-api-qps", "0"}, "must be a whole number above 0"},
      {{"--metrics-bind-address=8080"}, "must be [HOST]:PORT"}};
  for (const auto& [flags, words] : cases) {
    std::vector<std::string> command = {BuiltProgram("sample-controller")};
    command.insert(command.end(), flags.begin(), flags.end());
    const Outcome outcome = RunToEnd({command, {{"KUBECONFIG", folder / "absent"}}});
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_TRUE(Mentions(outcome.err, words));
  }
}

TEST(SampleController, FindsItsOwnerAndContainerBehindThoseOfOthers) {
  ControlPlane plane;
  const Api& api = plane.api();
  const client::Target app{{"example.com", "v1", "webapps", "WebApp"}, "default", "shop"};
  const client::Target deployment{kDeployments, "default", "shop"};
  const auto await_available = [&](int count) {
    Await("the status", [&] { return At(api.Get(app), "/status/availableReplicas") == count; });
  };
  OutputOf(plane.Kubectl({"apply", "-f", SourceFile("cmd/sample-controller/crd.yaml")}));
  OutputOf(plane.Kubectl({"wait", "--for=condition=Established", "crd/webapps.example.com"}));
  OutputOf(plane.Kubectl({"apply", "-f", SourceFile("cmd/sample-controller/example.yaml")}));
  plane.Start("sample",
              {{BuiltProgram("sample-controller")}, {{"KUBECONFIG", plane.admin_kubeconfig()}}});
  await_available(0);

  OutputOf(plane.Kubectl({"patch", "deployment", "shop", "--type=json", "--patch", R"([
      {"op": "add", "path": "/spec/template/spec/containers/0",
       "value": {"name": "sidecar", "image": "sidecar:1"}},
      {"op": "add", "path": "/metadata/ownerReferences/0",
       "value": {"apiVersion": "v1", "kind": "ConfigMap", "name": "other", "uid": "other"}}])"}));
  api.MergePatch({kDeployments, "default", "shop", "status"},
                 {{"status", {{"replicas", 2}, {"readyReplicas", 2}, {"availableReplicas", 2}}}});
  await_available(2);
  EXPECT_EQ(TextAt(api.Get(deployment), "/spec/template/spec/containers/0/image"), "sidecar:1");
}

}  // namespace
}  // namespace kube::test
