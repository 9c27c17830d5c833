// What preflight says of the rights that releases of ConfigMaps and tests need.

#include <nlohmann/json.hpp>
#include <sstream>

#include "test/e2e/process/invocation.h"
#include "test/support/cluster/eventually.h"
#include "test/support/cluster/fault_proxy.h"
#include "test/support/cluster/programs.h"
#include "test/support/cluster/tenant.h"

namespace kube::test {
namespace {

class RolesPreflight : public testing::Test {
 protected:
  // Returns the findings of the check RBAC.
  std::string Findings(const Words& flags = {}) const {
    const Outcome outcome =
        RunToEnd(Controller({"preflight", "--kubeconfig=" + account.kubeconfig,
                             "--metrics-bind-address=0", "--leader-elect=false"},
                            flags));
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    std::istringstream lines(outcome.err);
    std::string findings;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("[WARNING RBAC]")) findings += line + '\n';
    }
    return findings;
  }

  static void Ask(const Tenant& tenant, const std::string& object, const std::string& value) {
    tenant.Kubectl({"annotate", "--overwrite", object, "deployment-controller.io/config=" + value});
  }

  void Bind(const Tenant& tenant, const std::string& role) const {
    tenant.Kubectl({"create", "rolebinding", role, "--clusterrole=" + role,
                    "--serviceaccount=" + account.ns + ':' + account.name});
  }

  const ControlPlane plane;
  const Account account = CreateDaemonAccount(plane, "default");
};

// One test checks all of this, because each start of a control plane takes seconds.
TEST_F(RolesPreflight, NamesMissingRightsOnConfigMapsOnlyWhereTheyAreAskedFor) {
  const Tenant billing(plane, "billing");
  const Tenant quiet(plane, "quiet");
  const Tenant shop(plane, "shop");
  quiet.Create("web", 0);
  shop.Create("web", 0);
  Ask(quiet, "deployment/web", " None");
  Ask(quiet, "namespace/quiet", "none");
  EXPECT_EQ(Findings(), "");

  Ask(shop, "deployment/web", "settings");
  Ask(billing, "namespace/billing", "all");
  EXPECT_EQ(Findings(),
            "[WARNING RBAC]: may not get, list, watch, create, patch, delete configmaps in "
            "namespaces billing, shop, and so cannot start a revision of a Deployment that has or "
            "inherits deployment-controller.io/config; apply deploy/config, or bind its role "
            "there, or set the chart's config.enabled\n");
  EXPECT_TRUE(Mentions(Findings({"--namespace=billing"}), "in namespace billing, and so"));
  EXPECT_EQ(Findings({"--namespace=quiet"}), "");
  EXPECT_EQ(Findings({"--mode=observe"}), "");

  FaultProxy proxy(plane);
  proxy.Inject({{"^GET /apis/apps/v1/deployments", Fault::Kind::kAnswer, FormatReply(500, "", "no"),
                 Fault::kAlways}});
  EXPECT_TRUE(Mentions(Findings({"--master=" + proxy.url()}),
                       "cannot tell whether rights on ConfigMaps are missing: list deployments"));

  shop.Kubectl({"create", "clusterrole", "reader", "--verb=get,list,watch", "--resource=cm"});
  Bind(shop, "reader");
  Await("the remaining verbs", [&] {
    return Mentions(Findings(), "may not create, patch, delete configmaps in namespace shop, and");
  });

  shop.Kubectl({"apply", "--kustomize", SourceFile("deploy/config/role")});
  Bind(shop, "deployment-controller-config");
  Await("the role in shop", [&] { return !Mentions(Findings(), "shop"); });
  EXPECT_TRUE(Mentions(Findings(), "in namespace billing, and so"));

  AddDeployedRoles(plane, account, "config");
  EXPECT_EQ(Findings(), "");
}

TEST_F(RolesPreflight, NamesMissingRightsOnJobsOnlyWhereAPlanHasATest) {
  const Tenant billing(plane, "billing");
  const Tenant quiet(plane, "quiet");
  const Tenant shop(plane, "shop");
  const std::string plan = "deployment-controller.io/canary=";
  quiet.Create("web", 0);
  shop.Create("web", 0);
  quiet.Kubectl({"annotate", "deployment/web", plan + "1 manual"});
  quiet.Kubectl({"annotate", "namespace/quiet", plan + "1 job/"});
  EXPECT_EQ(Findings(), "");

  shop.Kubectl({"annotate", "deployment/web", plan + "1 5m, 50% Job/Smoke"});
  billing.Kubectl({"annotate", "namespace/billing", plan + "1 job/smoke"});
  EXPECT_EQ(Findings(),
            "[WARNING RBAC]: may not get, list, watch cronjobs or get, list, watch, create, delete "
            "jobs in namespaces billing, shop, and so cannot follow a plan with a hold job/NAME; "
            "apply deploy/tests, or bind its role there, or set the chart's tests.enabled\n");

  shop.Kubectl(
      {"create", "clusterrole", "reader", "--verb=get,list,watch", "--resource=cronjobs,jobs"});
  Bind(shop, "reader");
  Await("the remaining verbs",
        [&] { return Mentions(Findings(), "may not create, delete jobs in namespace shop, and"); });

  AddDeployedRoles(plane, account, "tests");
  EXPECT_EQ(Findings(), "");
}

}  // namespace
}  // namespace kube::test
