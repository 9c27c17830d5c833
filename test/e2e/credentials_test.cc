#include "test/e2e/fixture.h"

namespace kube::test {
namespace {

using Credentials = ApiserverTest;

TEST_F(Credentials, ARotatedTokenIsTakenUpAndNoTokenIsLogged) {
  const Account successor = CreateDaemonAccount(plane, tenant.ns());
  const std::string token_file = plane.folder().Write("rotating.token", account.token);
  const std::string kubeconfig = plane.WriteKubeconfig("rotating", {{"tokenFile", token_file}});
  const Daemon& daemon = StartDaemon({"--kubeconfig=" + kubeconfig, "-v=10"});
  ExpectToWork();

  plane.folder().Write("rotating.token", successor.token);
  plane.api().Delete({kServiceAccounts, account.ns, account.name});
  // The apiserver remembers a good token for some seconds.
  EXPECT_TRUE(Eventually([&] {
    ExpectToWork();
    return !WorkloadWrites(successor).empty();
  }));

  const std::string published = daemon.Log() + daemon.Get("/metrics").body;
  for (const std::string& token : {account.token, successor.token}) {
    const std::string signature = token.substr(token.rfind('.') + 1);
    EXPECT_FALSE(Mentions(published, signature.substr(0, 16)));
  }
}

TEST_F(Credentials, MissingRightsAreNamedAndWaitedFor) {
  const Account newcomer = plane.CreateAccount(tenant.ns(), "newcomer");
  Daemon& daemon = Launch(newcomer);
  EXPECT_TRUE(Eventually([&] { return Mentions(daemon.Get("/readyz").body, "forbidden"); }));

  Grant(plane, newcomer,
        Json::parse(R"([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}])"));
  daemon.AwaitReady();
  ExpectToWork();
}

}  // namespace
}  // namespace kube::test
