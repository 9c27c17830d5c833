#include <filesystem>

#include "analysis/checker.h"
#include "test/support/cluster/files.h"
#include "test/support/scripted/outcome.h"
#include "test/unit/analysis/samples.h"

namespace deployment_controller::analysis {
namespace {

using namespace std::chrono_literals;
using kube::test::Succeeds;

std::string FileWith(const std::string& check) {
  return "prometheus:\n  url: http://127.0.0.1:1\nchecks:\n  " + check + ":\n    value: up\n";
}

TEST(ChecksFile, ReadsEverySetting) {
  const kube::test::TempDir folder;
  folder.Write("token", "t\n");
  const auto file = LoadChecksFile(folder.Write(
      "checks.yaml",
      "\xEF\xBB\xBF---\r\nprometheus:\r\n  url: https://mimir/prometheus/\r\n  timeout: 3s\r\n"
      "  bearerTokenFile: token\r\n  headers: {X-Scope-OrgID: 7}\r\n  queriesPerSecond: 5\r\n"
      "interval: 1m\r\nchecks:\r\n  Error-Rate: {bad: a, total: b}\r\n"));
  ASSERT_TRUE(Succeeds(file));
  EXPECT_EQ(file->prometheus.secret_headers.at(0).file, folder / "token");
  EXPECT_THAT(file->prometheus.headers, testing::ElementsAre(testing::Pair("X-Scope-OrgID", "7")));
  EXPECT_EQ(file->prometheus.timeout, 3s);
  EXPECT_EQ(file->prometheus.queries_per_second, 5);
  EXPECT_EQ(file->interval, 1min);
  EXPECT_TRUE(file->checks.at("error-rate").total);
}

TEST(ChecksFile, TakesSecretsFromFilesAndOnlyOneForAHeader) {
  const kube::test::TempDir folder;
  folder.Write("secret", "s\r\n");
  folder.Write("lines", "a\nb");
  const auto load = [&](const std::string& keys) {
    return LoadChecksFile(
        folder.Write("checks.yaml", "checks: {}\nprometheus: {url: 'http://a', " + keys + '}'));
  };
  const std::string login = "basicAuth: {username: 1234, passwordFile: secret}";
  const auto file = load(login + ", headerFiles: {X-Key: secret}");
  ASSERT_TRUE(Succeeds(file));
  EXPECT_EQ(file->prometheus.secret_headers.at(0).username, "1234");
  EXPECT_EQ(file->prometheus.secret_headers.at(1).name, "X-Key");
  for (const char* more : {"bearerTokenFile: secret", "headers: {authorization: a}",
                           "headerFiles: {AUTHORIZATION: secret}"}) {
    EXPECT_THAT(load(login + ", " + more).error().message, HasSubstr("another key sets too"));
  }
  EXPECT_THAT(load("headerFiles: {A: lines}").error().message, HasSubstr("has a line break"));
}

TEST(ChecksFile, TheExamplesDefineTheChecksOfTheManual) {
  for (const char* name :
       {"http.yaml", "traefik.yaml", "istio.yaml", "linkerd.yaml", "opentelemetry.yaml"}) {
    const auto file = LoadChecksFile(std::string(KUBE_SOURCE_DIR "/deploy/checks/") + name);
    ASSERT_TRUE(Succeeds(file));
    EXPECT_TRUE(Succeeds(file->LimitsOf("error-rate < 1%, latency < 1.5x")));
  }
}

TEST(ChecksFile, AMistakeNamesTheFileTheLineAndTheKey) {
  const std::string server = "checks: {}\nprometheus:\n  url: http://127.0.0.1:1\n";
  const std::string good = FileWith("a");
  const std::pair<std::string, const char*> cases[] = {
      {"", "line 1: the file needs the key prometheus"},
      {"- a", "line 1: the file must be a mapping"},
      {good + "intervall:\n  30s", "line 6: intervall is not a known key. The keys here are"},
      {good + "interval: 30", "line 6: interval must be a duration"},
      {good + "interval: 0s", "line 6: interval must be a duration"},
      {good + "interval:\n\n", "line 6: interval has no value"},
      {good + "  a: {value: b}", "line 6: a is given twice"},
      {good + "  A: {value: b}", "a is given twice"},
      {good + "  b c: {value: b}", "line 6: b c cannot name a check"},
      {good + "  b:\n    bad: x", "line 6: b needs either the key value, or both"},
      {good + "  b: {bad: x, total: y, value: z}", "line 6: b needs either"},
      {good + "  b: sum(up)", "line 6: b must be a mapping"},
      {good + "  b:\n    value: ' '", "line 7: value is empty"},
      {good + "  b:\n    value: [up]", "line 7: value must be a string"},
      {good + "  b:\n    value: up[$range]", "line 7: value has the unknown variable $range"},
      {good + "  b: {", "line 6: invalid YAML"},
      {good + "---\n" + good, "line 7: the file has a second YAML document"},
      {good + "---\n---\n- a", "line 8: the file has a second YAML document"},
      {"! ---\n? ", "invalid YAML: a stray character"},
      {",", "line 1: invalid YAML: a stray character"},
      {"{\"checks\": {}\n},\n", "line 2: invalid YAML: a stray character"},
      {good + "---\n, hunter2", "line 7: invalid YAML: a stray character"},
      {"checks: {}\nprometheus: {timeout: 1s}", "line 2: prometheus needs the key url"},
      {"checks: {}\nprometheus:\n  url: prometheus:9090", "line 3: url must be http://"},
      {"checks: {}\nprometheus:\n  url: http://a:hunter2@b", "line 3: url must not hold"},
      {server + "  caFile: absent", "line 4: caFile cannot be used: /etc/absent: No such file"},
      {server + "  basicAuth: {username: a, password: hunter2}",
       "line 4: password is not a known key"},
      {server + "  basicAuth: {username: a}", "line 4: basicAuth needs the keys"},
      {server + "  headerFiles: {A: hunter2}", "line 4: A cannot be used: its file: No such file"},
      {good + "  b: {parameters: [x], value: up}",
       "line 6: parameters has x, but no query uses $x"},
      {good + "  b: {parameters: [Pods], value: up}", "line 6: parameters has pods, which only"},
      {good + "  b: {parameters: [x, X], value: $x}", "line 6: parameters has x twice"},
      {good + "  b: {parameters: [$x], value: $x}", "line 6: parameters has a name that is not"},
      {server + "  queriesPerSecond: 0", "line 4: queriesPerSecond must be a whole number"},
      {server + "  headers: {Host: hunter2}", "line 4: Host is set by the daemon"},
      {server + "  headers: {A: \"hunter2\\r\\nB: c\"}", "line 4: A has a line break"},
      {server + "  headers: {Authorization Basic hunter2}", "line 4: headers has a name with"},
  };
  for (const auto& [text, want] : cases) {
    const auto file = ParseChecksFile("/etc/checks.yaml", text);
    ASSERT_FALSE(file) << text;
    EXPECT_THAT(file.error().message, testing::StartsWith("/etc/checks.yaml: line "));
    EXPECT_THAT(file.error().message, HasSubstr(want));
    EXPECT_THAT(file.error().message, Not(HasSubstr("hunter2")));
  }
}

TEST(Checker, FollowsAConfigMapAndOutlivesABadEdit) {
  namespace fs = std::filesystem;
  const kube::test::TempDir folder;
  int version = 0;
  // The kubelet writes a new folder, and swaps the link to it.
  const auto publish = [&](const std::string& text) {
    const std::string name = "version-" + std::to_string(++version);
    fs::create_directory(folder / name);
    fs::rename(folder.Write("new", text), folder / (name + "/checks.yaml"));
    fs::create_directory_symlink(name, folder / "link");
    fs::rename(folder / "link", folder / "..data");
  };
  const std::string path = folder / "checks.yaml";
  fs::create_symlink("..data/checks.yaml", path);
  kube::metrics::Registry registry;
  const auto is_valid = [&] {
    return registry.Serialize().find("checks_file_valid 1\n") != std::string::npos;
  };

  publish(FileWith("first"));
  const auto opened = Checker::Open(path, "test", registry);
  ASSERT_TRUE(Succeeds(opened));
  Checker& checker = **opened;
  int wake_ups = 0;
  checker.scheduler().Start({}, [&] { ++wake_ups; });
  EXPECT_TRUE(Succeeds(checker.Reload()));
  EXPECT_EQ(wake_ups, 0);

  publish(FileWith("second") + "typo: 1");
  EXPECT_THAT(checker.Reload().error().message, HasSubstr("line 6: typo"));
  fs::remove(folder / "..data");
  EXPECT_FALSE(checker.Reload());
  EXPECT_FALSE(is_valid());
  EXPECT_EQ(checker.scheduler().ProblemOf("first < 1").text, "");

  publish(FileWith("second"));
  EXPECT_TRUE(Succeeds(checker.Reload()));
  EXPECT_TRUE(is_valid());
  EXPECT_EQ(wake_ups, 1);
  EXPECT_EQ(checker.scheduler().ProblemOf("second < 1").text, "");
  EXPECT_NE(checker.scheduler().ProblemOf("first < 1").text, "");
}

}  // namespace
}  // namespace deployment_controller::analysis
