#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <optional>

#include "test/e2e/process/invocation.h"
#include "test/support/cluster/eventually.h"
#include "test/support/cluster/http_server.h"

namespace kube::test {
namespace {

// `preflight --node` on this machine, with a containerd and a registry of the test's own.
class NodePreflight : public testing::Test {
 protected:
  // The checks that depend on how this machine is set up are ignored here. They have unit tests.
  Outcome Preflight(const Words& flags) const {
    Command command = Controller(
        {"preflight", "--node", "--node-name=localhost",
         "--ports=", "--clean-paths=", "--cri-socket=unix://" + socket_,
         "--ignore-preflight-errors=IsPrivilegedUser,NumCPU,Mem,Kernel,Cgroups,IPForward,Programs,"
         "KubeletVersion"},
        flags);
    // This fake systemctl knows no service, so the test never looks at the machine's real services.
    std::filesystem::permissions(folder_.Write("systemctl", "#!/bin/sh\nexit 3\n"),
                                 std::filesystem::perms::owner_all);
    command.env = {{"PATH", folder_ / ":" + std::getenv("PATH")},
                   {"CONTAINERD_SNAPSHOTTER", "native"}};
    return RunToEnd(command);
  }

  Command Ctr(const std::string& ns, const Words& words) const {
    Command command{{"ctr", "--address", socket_, "--namespace", ns}};
    command.argv.insert(command.argv.end(), words.begin(), words.end());
    return command;
  }

  void StartContainerd() {
    const std::string config = folder_.Write(
        "containerd.toml",
        "version = 2\n[plugins.'io.containerd.internal.v1.opt']\npath = '" + folder_ / "opt" +
            "'\n[plugins.'io.containerd.grpc.v1.cri']\ncontainerd.snapshotter = 'native'\n"
            "cni.conf_dir = '" +
            folder_ / "cni" + "'\n");
    containerd_.emplace(Command{{"containerd", "--config", config, "--address", socket_, "--root",
                                 folder_ / "root", "--state", folder_ / "state"}},
                        folder_ / "containerd.log");
    Await("containerd", [&] { return RunToEnd(Ctr("seed", {"version"})).exit_code == 0; });
  }

  void StartRegistry() {
    const std::string config =
        folder_.Write("registry.yaml", "{version: 0.1, storage: {inmemory: {}}, http: {addr: '" +
                                           LoopbackAddress(registry_port_) + "'}}");
    registry_.emplace(Command{{"docker-registry", "serve", config}}, folder_ / "registry.log");
    Await("the registry", [&] { return HttpGet(registry_port_, "/v2/").status == 200; });
  }

  // Pushes an image of one file, by way of a containerd namespace that the kubelet does not see.
  void Publish(const std::string& content) const {
    const auto pack = [&](const std::string& archive, const Words& files) {
      Command tar{{"tar", "--create", "--file", folder_ / archive, "--directory", folder_ / ""}};
      tar.argv.insert(tar.argv.end(), files.begin(), files.end());
      OutputOf(tar);
    };
    folder_.Write("file", content);
    pack("layer.tar", {"file"});
    const std::string digest = OutputOf({{"sha256sum", folder_ / "layer.tar"}}).substr(0, 64);
    const std::string architecture = OutputOf({{"dpkg", "--print-architecture"}});
    folder_.Write("config.json", R"({"os": "linux", "architecture": ")" +
                                     architecture.substr(0, architecture.find('\n')) +
                                     R"(", "rootfs": {"type": "layers", "diff_ids": ["sha256:)" +
                                     digest + R"("]}})");
    folder_.Write("manifest.json",
                  R"([{"Config": "config.json", "Layers": ["layer.tar"], "RepoTags": [")" + image_ +
                      R"("]}])");
    pack("image.tar", {"manifest.json", "config.json", "layer.tar"});
    OutputOf(Ctr("seed", {"images", "import", "--no-unpack", folder_ / "image.tar"}));
    OutputOf(Ctr("seed", {"images", "push", "--plain-http", image_}));
  }

  // Empty if the node lacks the image.
  std::string DigestOnNode() const {
    const std::string table =
        OutputOf(Ctr("k8s.io", {"images", "list", "name==\"" + image_ + '"'}));
    const size_t at = table.find("sha256:");
    return at == std::string::npos ? "" : table.substr(at, 71);
  }

  const TempDir folder_;
  const std::string socket_ = folder_ / "containerd.sock";
  const int registry_port_ = FreePort();
  const std::string image_ = LoopbackAddress(registry_port_) + "/app:1";
  std::optional<Process> containerd_;
  std::optional<Process> registry_;
};

TEST_F(NodePreflight, PullsImagesAsThePolicySays) {
  if (geteuid() != 0) GTEST_SKIP() << "containerd needs root";
  StartContainerd();
  StartRegistry();
  Publish("first");
  const std::string images = "--images=" + image_;

  const Outcome never = Preflight({images, "--image-pull-policy=Never"});
  EXPECT_EQ(never.exit_code, 0) << never.err;
  EXPECT_TRUE(Mentions(never.err, "[WARNING ImagePull]: " + image_ + " is absent"));
  EXPECT_TRUE(Mentions(Preflight({images, "--dry-run"}).out, "Would pull " + image_));
  EXPECT_EQ(DigestOnNode(), "");

  const Outcome pulled = Preflight({images});
  EXPECT_EQ(pulled.exit_code, 0) << pulled.err;
  const std::string first = DigestOnNode();
  EXPECT_NE(first, "");

  Publish("second");
  EXPECT_TRUE(Mentions(Preflight({images}).out, "Already present: " + image_));
  EXPECT_EQ(DigestOnNode(), first);
  EXPECT_EQ(Preflight({images, "--image-pull-policy=Always"}).exit_code, 0);
  EXPECT_NE(DigestOnNode(), first);

  const Outcome unknown = Preflight({images + "-unknown"});
  EXPECT_EQ(unknown.exit_code, 1);
  EXPECT_TRUE(Mentions(unknown.err, "[ERROR ImagePull]: pull " + image_ + "-unknown"));
  EXPECT_TRUE(Mentions(unknown.err, "not found"));
}

TEST_F(NodePreflight, ReportsEveryFaultOfARealHostAtOnce) {
  const int taken = FreePort();
  const int free = FreePort();
  const Stream holder(ListenOn(taken));
  const std::string nobody = "https://" + LoopbackAddress(FreePort());
  const Outcome outcome =
      Preflight({"--ports=" + std::to_string(taken) + ',' + std::to_string(free),
                 "--clean-paths=" + folder_.Write("kubelet.conf", ""), "--etcd-servers=" + nobody,
                 "--etcd-cafile=" + folder_ / "absent.crt"});

  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_TRUE(Mentions(outcome.err, "[ERROR Port-" + std::to_string(taken)));
  EXPECT_FALSE(Mentions(outcome.err, "Port-" + std::to_string(free)));
  for (const char* check :
       {"Leftovers", "ContainerRuntime", "ExternalEtcdCertificates", "EtcdVersion"}) {
    EXPECT_TRUE(Mentions(outcome.err, std::string("[ERROR ") + check));
  }
}

TEST_F(NodePreflight, AsksAnExternalEtcdForItsVersionWithAClientCertificate) {
  const std::string certificate = folder_ / "etcd.crt";
  const std::string key = folder_ / "etcd.key";
  OutputOf({{"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-subj", "/CN=etcd", "-addext", "subjectAltName=IP:127.0.0.1", "-days", "2",
             "-keyout", key, "-out", certificate}});
  const std::string url = "https://" + LoopbackAddress(FreePort());
  Process etcd(
      {{"etcd", "--data-dir=" + folder_ / "etcd", "--listen-client-urls=" + url,
        "--advertise-client-urls=" + url,
        "--listen-peer-urls=http://" + LoopbackAddress(FreePort()), "--cert-file=" + certificate,
        "--key-file=" + key, "--client-cert-auth", "--trusted-ca-file=" + certificate}},
      folder_ / "etcd.log");

  Words flags{"--etcd-servers=" + url, "--etcd-cafile=" + certificate,
              "--etcd-certfile=" + certificate, "--etcd-keyfile=" + key};
  std::string said;
  EXPECT_TRUE(Eventually([&] {
    said = Preflight(flags).err;
    return !Mentions(said, "EtcdVersion");
  })) << said;
  EXPECT_TRUE(Mentions(said, "[WARNING ExternalEtcdCertificates]: the CA in " + certificate));

  flags.resize(2);
  EXPECT_TRUE(Mentions(Preflight(flags).err, "[ERROR EtcdVersion]: the etcd at " + url));
}

}  // namespace
}  // namespace kube::test
