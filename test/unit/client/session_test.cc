#include "kube/client/internal/session.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "test/support/cluster/files.h"
#include "test/support/scripted/certificates.h"
#include "test/support/scripted/log_capture.h"
#include "test/support/scripted/outcome.h"

namespace kube::client::internal {
namespace {

using namespace std::chrono_literals;
using test::FailsWith;

class Rotation : public testing::Test {
 protected:
  Result<void> Open(Config config) {
    if (config.server.empty()) config.server = "https://cluster.test";
    if (config.ca.empty()) config.ca.data = test::ClusterAuthority().certificate;
    auto opened = SessionSource::Open(config, *PlanRoute(config, {}), MakeIdleTransport, clock_);
    if (!opened) return opened.error();
    source = *std::move(opened);
    return {};
  }

  Session After(Duration pause) {
    clock_.Advance(pause);
    return **source->Current({});
  }

  // A plugin that prints the status which was last given here.
  ExecPlugin PluginPrinting(const std::string& status) const {
    const std::string version = "client.authentication.k8s.io/v1";
    return {version,
            "cat",
            {folder.Write("credential", R"({"kind":"ExecCredential","apiVersion":")" + version +
                                            R"(","status":{)" + status + "}}")}};
  }

  test::TempDir folder;
  std::unique_ptr<SessionSource> source;

  void TearDown() override { source.reset(); }

 private:
  static Result<std::shared_ptr<Transport>> MakeIdleTransport(
      const Route& /*route*/, std::shared_ptr<const TlsContext> tls) {
    struct Idle final : Transport {
      Result<void> Send(const HttpRequest& /*request*/, const Receiver& /*receiver*/) override {
        return StoppedError();
      }
      std::shared_ptr<const TlsContext> tls;
    };
    auto idle = std::make_shared<Idle>();
    idle->tls = std::move(tls);
    return {idle};
  }

  ManualClock clock_;
};

TEST_F(Rotation, ATokenFileIsReadAgainEachSecondAndOnARefusal) {
  ASSERT_TRUE(Open({.token = "static", .token_file = folder.Write("token", "one\r\n")}));
  const Session first = After(0s);
  EXPECT_EQ(first.authorization, "Bearer one");

  folder.Write("token", "two");
  EXPECT_EQ(After(999ms).authorization, "Bearer one");
  EXPECT_EQ(After(1ms).authorization, "Bearer two");

  folder.Write("token", "three");
  source->Refused(first);
  EXPECT_EQ(After(0s).authorization, "Bearer three");
  EXPECT_EQ(After(0s).transport, first.transport);
}

TEST_F(Rotation, ASpoiltTokenFileLeavesTheLastToken) {
  const test::LogCapture log;
  ASSERT_TRUE(Open({.token_file = folder.Write("token", "hunter1")}));
  for (const char* content : {"", "hunter2\nX-Injected: 1"}) {
    folder.Write("token", content);
    EXPECT_EQ(After(1s).authorization, "Bearer hunter1");
  }
  std::filesystem::remove(folder / "token");
  EXPECT_EQ(After(1s).authorization, "Bearer hunter1");
  EXPECT_NE(log.text().find("token: No such file"), std::string::npos);
  EXPECT_EQ(log.text().find("hunter"), std::string::npos);
}

TEST_F(Rotation, ALostTokenFileIsLoggedAlsoBesideAStaticToken) {
  const test::LogCapture log;
  ASSERT_TRUE(Open({.token = "static", .token_file = folder.Write("lost", "one")}));
  std::filesystem::remove(folder / "lost");
  EXPECT_EQ(After(1s).authorization, "Bearer one");
  EXPECT_NE(log.text().find("lost: No such file"), std::string::npos);
}

TEST_F(Rotation, AServiceAccountTokenIsFollowedThroughTheKubeletsLinks) {
  const auto project = [this](const std::string& token) {
    std::filesystem::create_directory(folder / token);
    folder.Write(token + "/token", token);
    std::filesystem::create_directory_symlink(token, folder / "..data_tmp");
    std::filesystem::rename(folder / "..data_tmp", folder / "..data");
  };
  project("one");
  std::filesystem::create_symlink("..data/token", folder / "token");
  ASSERT_TRUE(Open({.token_file = folder / "token"}));
  EXPECT_EQ(After(0s).authorization, "Bearer one");
  project("two");
  EXPECT_EQ(After(1s).authorization, "Bearer two");
}

TEST_F(Rotation, ANewCertificateOrAuthorityGetsNewConnections) {
  const test::KeyPair before = test::Issue(test::ClusterAuthority(), "before");
  const test::KeyPair after = test::Issue(test::ClusterAuthority(), "after");
  ASSERT_TRUE(Open({.ca = {.file = folder.Write("ca", test::ClusterAuthority().certificate)},
                    .certificate = {.file = folder.Write("crt", before.certificate)},
                    .key = {.file = folder.Write("key", before.key)}}));
  const Session first = After(0s);
  EXPECT_EQ(After(1s).transport, first.transport);

  folder.Write("crt", after.certificate);
  EXPECT_EQ(After(1s).transport, first.transport) << "half of a pair is not taken";
  folder.Write("key", after.key);
  const Session second = After(1s);
  EXPECT_NE(second.transport, first.transport);
  EXPECT_TRUE(after.certificate.starts_with(second.tls.certificate));

  folder.Write("ca", "");
  EXPECT_EQ(After(1s).transport, second.transport) << "an empty file is not the system's roots";
  folder.Write("ca", test::MakeAuthority("next").certificate);
  EXPECT_NE(After(1s).transport, second.transport);
}

TEST_F(Rotation, AFaultInTheCertificateOrTheAuthorityDoesNotHoldUpTheOther) {
  const test::KeyPair before = test::Issue(test::ClusterAuthority(), "before");
  const test::KeyPair after = test::Issue(test::ClusterAuthority(), "after");
  const test::KeyPair authority = test::MakeAuthority("next");
  ASSERT_TRUE(Open({.ca = {.file = folder.Write("ca", test::ClusterAuthority().certificate)},
                    .certificate = {.file = folder.Write("crt", before.certificate)},
                    .key = {.file = folder.Write("key", before.key)}}));

  folder.Write("crt", after.certificate);
  folder.Write("ca", authority.certificate);
  const TlsMaterial with_half_a_pair = After(1s).tls;
  EXPECT_TRUE(authority.certificate.starts_with(with_half_a_pair.ca));
  EXPECT_TRUE(before.certificate.starts_with(with_half_a_pair.certificate));

  folder.Write("key", after.key);
  folder.Write("ca", "junk");
  const TlsMaterial with_a_spoilt_authority = After(1s).tls;
  EXPECT_EQ(with_a_spoilt_authority.ca, with_half_a_pair.ca);
  EXPECT_TRUE(after.certificate.starts_with(with_a_spoilt_authority.certificate));
}

TEST_F(Rotation, ADamagedAuthorityDoesNotHideTheNextInItsBundle) {
  const std::string damaged = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
  EXPECT_TRUE(FailsWith(Open({.ca = {damaged}}), ErrorCode::kInvalid, "no PEM certificate"));
  EXPECT_TRUE(test::Succeeds(Open({.ca = {damaged + test::ClusterAuthority().certificate}})));
}

TEST_F(Rotation, APluginsCredentialLastsUntilItExpiresOrIsRefused) {
  // The clock starts at 22:13:20.
  ASSERT_TRUE(Open(
      {.exec = PluginPrinting(R"("token":"one","expirationTimestamp":"2023-11-14T22:14:20Z")")}));
  const Session first = After(0s);
  PluginPrinting(R"("token":"two")");
  EXPECT_EQ(After(59s).authorization, "Bearer one");
  const Session second = After(1s);
  EXPECT_EQ(second.authorization, "Bearer two");

  const test::KeyPair keys = test::Issue(test::ClusterAuthority(), "plugin");
  PluginPrinting(R"("clientCertificateData":)" + nlohmann::json(keys.certificate).dump() +
                 R"(,"clientKeyData":)" + nlohmann::json(keys.key).dump());
  source->Refused(first);
  EXPECT_EQ(After(24h).authorization, "Bearer two") << "a refusal of its predecessor is no news";
  source->Refused(second);
  const Session third = After(0s);
  EXPECT_EQ(third.authorization, "");
  EXPECT_EQ(third.tls.key, keys.key);
  EXPECT_NE(third.transport, second.transport);
}

TEST_F(Rotation, AFaultInTheAuthorityDoesNotCostAPluginsCredential) {
  ASSERT_TRUE(Open({.ca = {.file = folder.Write("ca", test::ClusterAuthority().certificate)},
                    .exec = PluginPrinting(R"("token":"one")")}));
  const Session first = After(0s);
  PluginPrinting(R"("token":"two")");
  std::filesystem::remove(folder / "ca");
  source->Refused(first);
  const Session second = After(0s);
  EXPECT_EQ(second.authorization, "Bearer two");
  EXPECT_EQ(second.transport, first.transport);

  folder.Write("ca", "junk");
  EXPECT_EQ(After(1s).from_plugin, second.from_plugin);
}

TEST_F(Rotation, APluginWithUnusableOutputIsRunOnceASecond) {
  ASSERT_TRUE(Open({.exec = PluginPrinting(R"("clientCertificateData":"a","clientKeyData":"b")")}));
  EXPECT_TRUE(FailsWith(source->Current({}), ErrorCode::kUnavailable, "plugin's output"));
  PluginPrinting(R"("token":"good")");
  EXPECT_TRUE(FailsWith(source->Current({}), ErrorCode::kUnavailable, "plugin's output"));
  EXPECT_EQ(After(1s).authorization, "Bearer good");
}

TEST_F(Rotation, ChoosesAmongCredentials) {
  ASSERT_TRUE(Open({.token = "static", .exec = PluginPrinting(R"("token":"plugin")")}));
  EXPECT_EQ(After(0s).authorization, "Bearer static");
  ASSERT_TRUE(Open({.token = "static", .token_file = folder / "missing"}));
  EXPECT_EQ(After(0s).authorization, "Bearer static");
  ASSERT_TRUE(Open({.username = "me", .password = "p@ss"}));
  EXPECT_EQ(After(0s).authorization, "Basic bWU6cEBzcw==");
  ASSERT_TRUE(Open({.server = "http://cluster.test", .token = "static"}));
  EXPECT_EQ(After(0s).authorization, "");
}

TEST_F(Rotation, UnusableCredentialsAreRefusedAtTheStart) {
  const test::KeyPair keys = test::Issue(test::ClusterAuthority(), "me");
  EXPECT_TRUE(FailsWith(Open({.token_file = folder / "gone"}), ErrorCode::kNotFound, "gone"));
  EXPECT_TRUE(FailsWith(Open({.token_file = "/dev/zero"}), ErrorCode::kInvalid, "limit of 2 MiB"));
  EXPECT_TRUE(FailsWith(Open({.ca = {"junk"}}), ErrorCode::kInvalid, "no PEM certificate"));
  EXPECT_TRUE(FailsWith(Open({.certificate = {keys.certificate}, .key = {"junk"}}),
                        ErrorCode::kInvalid, "private key"));
  EXPECT_TRUE(
      FailsWith(Open({.certificate = {keys.certificate}, .key = {test::ClusterAuthority().key}}),
                ErrorCode::kInvalid, "does not belong"));
}

}  // namespace
}  // namespace kube::client::internal
