// Credentials that stop working under a running daemon, and are replaced.

#include "kube/api/timestamp.h"
#include "test/e2e/daemon/fixture.h"

namespace kube::test {
namespace {

class Credentials : public ApiserverTest {
 protected:
  // `user` is a kubeconfig's "user" object.
  Daemon& StartAs(const Json& user) { return StartWith(plane.WriteKubeconfig("rotating", user)); }

  Daemon& StartWith(const std::string& kubeconfig) {
    Daemon& daemon = StartDaemon({"--kubeconfig=" + kubeconfig, "-v=10"});
    ExpectToWork();
    return daemon;
  }

  // Each Offer replaces the files that it wrote before, and returns the user who reads them.
  Json OfferToken(const Account& owner) const {
    return {{"tokenFile", plane.folder().Write("rotating.token", owner.token)}};
  }

  Json OfferCertificate(const ClientCertificate& pair) const {
    return {{"client-certificate", plane.folder().Write("rotating.crt", pair.certificate)},
            {"client-key", plane.folder().Write("rotating.key", pair.key)}};
  }

  Json OfferThroughPlugin(const Json& status) const {
    constexpr const char* kVersion = "client.authentication.k8s.io/v1";
    const Json output = {{"kind", "ExecCredential"}, {"apiVersion", kVersion}, {"status", status}};
    const std::string file = plane.folder().Write("plugin.json", output.dump());
    return {{"exec",
             {{"apiVersion", kVersion},
              {"interactiveMode", "Never"},
              {"command", "cat"},
              {"args", Json::array({file})}}}};
  }

  static Json PluginStatus(const ClientCertificate& pair) {
    return {{"clientCertificateData", pair.certificate}, {"clientKeyData", pair.key}};
  }

  void RevokeToken(const Account& owner) const {
    plane.api().Delete({kServiceAccounts, owner.ns, owner.name});
    // The apiserver remembers a good token for ten seconds.
    Await("a token to be refused", [&] { return !plane.Authenticates({{"token", owner.token}}); });
  }

  void RequestWorkThatIsRefused(const Daemon& daemon) {
    RequestWork();
    Await("a 401", [&] { return daemon.Metric("rest_client_requests_total", "\"401\"") > 0; });
  }

  // Looks for a part of the token's signature.
  static void ExpectUnpublished(const Daemon& daemon, const Account& owner) {
    ExpectUnpublished(daemon, owner.token.substr(owner.token.rfind('.') + 1, 16));
  }

  static void ExpectUnpublished(const Daemon& daemon, const ClientCertificate& pair) {
    constexpr size_t kSameInEveryKey = 48;
    ExpectUnpublished(daemon, pair.key.substr(pair.key.find('\n') + 1 + kSameInEveryKey, 16));
  }

 private:
  static void ExpectUnpublished(const Daemon& daemon, const std::string& secret) {
    EXPECT_FALSE(Mentions(daemon.Log() + daemon.Get("/metrics").body, secret));
  }
};

TEST_F(Credentials, ARevokedTokenIsReplacedFromItsFile) {
  const Account successor = CreateDaemonAccount(plane, tenant.ns());
  const Daemon& daemon = StartAs(OfferToken(account));

  RevokeToken(account);
  RequestWorkThatIsRefused(daemon);
  OfferToken(successor);
  AwaitWorkDone();

  ExpectUnpublished(daemon, account);
  ExpectUnpublished(daemon, successor);
}

TEST_F(Credentials, ARevokedCertificateIsReplacedFromItsFiles) {
  const ClientCertificate first = plane.TrustNewCertificate(account);
  const Daemon& daemon = StartAs(OfferCertificate(first));

  const ClientCertificate second = plane.TrustNewCertificate(account);
  RequestWorkThatIsRefused(daemon);
  OfferCertificate(second);
  AwaitWorkDone();

  ExpectUnpublished(daemon, first);
  ExpectUnpublished(daemon, second);
}

TEST_F(Credentials, APluginIsAskedAgainWhenItsCertificateIsRevoked) {
  const ClientCertificate first = plane.TrustNewCertificate(account);
  const Daemon& daemon = StartAs(OfferThroughPlugin(PluginStatus(first)));

  const ClientCertificate second = plane.TrustNewCertificate(account);
  RequestWorkThatIsRefused(daemon);
  OfferThroughPlugin(PluginStatus(second));
  AwaitWorkDone();

  ExpectUnpublished(daemon, first);
  ExpectUnpublished(daemon, second);
}

TEST_F(Credentials, APluginIsAskedAgainWhenItsTokenExpiresAndNeedsNoRefusal) {
  const Account successor = CreateDaemonAccount(plane, tenant.ns());
  const std::string soon = api::FormatMicroTime(SystemClock().Wall() + seconds(5));
  const Daemon& daemon =
      StartAs(OfferThroughPlugin({{"token", account.token}, {"expirationTimestamp", soon}}));

  OfferThroughPlugin({{"token", successor.token}});
  RevokeToken(account);
  ExpectToWork();
  EXPECT_EQ(daemon.Metric("rest_client_requests_total", "\"401\""), 0);

  ExpectUnpublished(daemon, account);
  ExpectUnpublished(daemon, successor);
}

TEST_F(Credentials, AServerWithANewAuthorityIsRefusedUntilTheFileNamesIt) {
  const auto trust_the_server = [this] {
    return plane.folder().Write("rotating-ca.crt", ReadFile(plane.certificate_file()));
  };
  Json config = Json::parse(ReadFile(account.kubeconfig));
  config["clusters"][0]["cluster"]["certificate-authority"] = trust_the_server();
  Daemon& daemon = StartWith(plane.folder().Write("rotating.kubeconfig", config.dump()));

  // Only a restart ends the connections that the old authority has vouched for.
  plane.StopApiserver();
  plane.ReplaceServerCertificate();
  plane.StartApiserver();
  RequestWork();
  EXPECT_TRUE(Eventually([&] { return Mentions(daemon.Get("/readyz").body, "certificate"); }));
  EXPECT_EQ(tenant.ActiveSizes("canary"), (Sizes{{"app:1", 1}}));

  trust_the_server();
  AwaitWorkDone();
  daemon.AwaitReady();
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
