#include "test/e2e/process/invocation.h"
#include "test/support/cluster/programs.h"

namespace kube::test {
namespace {

TEST(SimKubelet, RefusesANameThatNoNodeCanHave) {
  const TempDir folder;
  for (const std::string name : {"", "My_Node", "a,b=c"}) {
    const Outcome outcome =
        RunToEnd({{BuiltProgram("sim-kubelet"), "--kubeconfig=" + folder / "absent",
                   "--node_name=" + name}});
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_EQ(outcome.err, "sim-kubelet: \"" + name + "\" cannot be a Node's name\n");
  }
}

}  // namespace
}  // namespace kube::test
