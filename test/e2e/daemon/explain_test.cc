#include "test/e2e/daemon/fixture.h"

namespace kube::test {
namespace {

class Explain : public ClusterTest {
 protected:
  void SetUp() override {
    Grant(plane, reader, Json::parse(R"([{"apiGroups": ["apps", ""], "verbs": ["get", "list"],
                                          "resources": ["deployments", "replicasets", "pods"]}])"));
  }

  // Leaves "stuck" in a rollout that cannot pull, "healthy" complete, and no daemon running.
  void BreakARollout() {
    Daemon& daemon = StartDaemon();
    tenant.Create("healthy", 1);
    Deploy("stuck", 2);
    tenant.AwaitComplete("healthy");
    tenant.SetImage("stuck", kUnpullable);
    tenant.AwaitReason("stuck", kStalled, "ImagePullBackOff");
    EXPECT_EQ(daemon.Terminate(), 0);
  }

  Command AsReader(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {Daemon::Program(), "explain"});
    return {.argv = arguments, .env = {{"KUBECONFIG", reader.kubeconfig}}};
  }

  const Account reader = plane.CreateAccount(tenant.ns(), "reader");
};

TEST_F(Explain, TellsAReaderWhyARolloutIsStuck) {
  BreakARollout();

  const std::string text = OutputOf(AsReader({"deploy/stuck"}));
  for (const char* fact : {"ImagePullBackOff", kUnpullable, "app:1"}) {
    EXPECT_TRUE(Mentions(text, fact));
  }
  EXPECT_LT(text.find("ImagePullBackOff"), text.find("app:1")) << "the cause comes first";
  EXPECT_FALSE(Mentions(text, "\x1b")) << "colour is for terminals";

  const Json report = Json::parse(OutputOf(AsReader({"-n", tenant.ns(), "stuck", "-o", "json"})));
  EXPECT_EQ(TextAt(report, "/name"), "stuck");
  EXPECT_EQ(TextAt(report, "/stall/reason"), "ImagePullBackOff");
  EXPECT_EQ(At(report, "/revisions").size(), 2);

  const std::string overview = OutputOf(AsReader({}));
  EXPECT_TRUE(Mentions(overview, "stuck"));
  EXPECT_FALSE(Mentions(overview, "healthy"));

  EXPECT_EQ(plane.WritesBy(reader).size(), 0);
}

TEST_F(Explain, NamesWhatIsMissingOrForbidden) {
  const Outcome missing = RunToEnd(AsReader({"phantom"}));
  EXPECT_EQ(missing.exit_code, 1);
  EXPECT_TRUE(Mentions(missing.err, "phantom"));

  const Outcome forbidden = RunToEnd(AsReader({"-n", "kube-system", "phantom"}));
  EXPECT_EQ(forbidden.exit_code, 1);
  EXPECT_TRUE(Mentions(forbidden.err, "forbidden"));
}

TEST_F(Explain, GivesNoAllClearForANamespaceThatDoesNotExist) {
  const auto overview = [&](const std::string& ns) {
    Command command = AsReader({"-n", ns});
    command.env["KUBECONFIG"] = plane.admin_kubeconfig();
    return RunToEnd(command);
  };
  const Outcome mistyped = overview("prodution");
  EXPECT_EQ(mistyped.exit_code, 1);
  EXPECT_EQ(mistyped.out, "");
  EXPECT_TRUE(Mentions(mistyped.err, "prodution does not exist"));

  EXPECT_EQ(overview(tenant.ns()).exit_code, 0) << "an empty namespace is no error";
}

}  // namespace
}  // namespace kube::test
