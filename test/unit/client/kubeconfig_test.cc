#include "kube/client/internal/kubeconfig.h"

#include <gtest/gtest.h>

#include "kube/client/internal/limits.h"
#include "kube/io/yaml_document.h"
#include "test/support/scripted/outcome.h"

namespace kube::client::internal {
namespace {

using test::FailsWith;
using test::Succeeds;

// The cluster is on line 5, and the user on line 7.
std::string Kubeconfig(const std::string& user, const std::string& cluster = "") {
  return "current-context: here\n"
         "contexts: [{name: here, context: {cluster: c, user: u}}]\n"
         "clusters:\n"
         "- name: c\n"
         "  cluster: {server: 'https://a.test', " +
         cluster +
         "}\n"
         "users:\n"
         "- {name: u, user: {" +
         user + "}}\n";
}

Result<Config> ParseOne(const std::string& content, const ConfigOverrides& overrides = {}) {
  return ParseKubeconfig({{"/etc/my kube/config", content}}, overrides);
}

std::string WithLineEnds(const std::string& end, const std::string& text) {
  std::string converted;
  for (const char c : text) converted += c == '\n' ? end : std::string(1, c);
  return converted;
}

std::string InUtf16(const std::string& ascii, bool big_endian) {
  std::string wide = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char c : ascii) wide += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

TEST(Kubeconfig, ReadsEverySetting) {
  const auto config = ParseOne(Kubeconfig(
      "client-certificate: certs/me.crt, client-key-data: 'a2V5\n Cg==', tokenFile: /run/token, "
      "as: bob, as-uid: 7, "
      "as-groups: [x, y], as-user-extra: {scope: [z]}, exec: {apiVersion: "
      "client.authentication.k8s.io/v1, "
      "command: bin/login, args: [-v], env: [{name: A, value: b}], interactiveMode: IfAvailable, "
      "provideClusterInfo: true}",
      "certificate-authority: ../ca.crt, tls-server-name: b.test, proxy-url: 'socks5://p.test', "
      "extensions: "
      "[{name: client.authentication.k8s.io/exec, extension: {id: '1', list: [2, true, ~]}}]"));
  ASSERT_TRUE(Succeeds(config));
  const Config want{.source = "/etc/my kube/config",
                    .server = "https://a.test",
                    .ca = {.file = "/etc/my kube/../ca.crt"},
                    .tls_server_name = "b.test",
                    .proxy_url = "socks5://p.test",
                    .certificate = {.file = "/etc/my kube/certs/me.crt"},
                    .key = {.data = "key\n"},
                    .token_file = "/run/token",
                    .exec = ExecPlugin{"client.authentication.k8s.io/v1",
                                       "/etc/my kube/bin/login",
                                       {"-v"},
                                       {{"A", "b"}},
                                       true,
                                       R"({"id":"1","list":[2,true,null]})"},
                    .impersonation = {"bob", "7", {"x", "y"}, {{"scope", {"z"}}}},
                    .context = "here"};
  EXPECT_TRUE(*config == want);
}

TEST(Kubeconfig, GivesTheSameResultHoweverItIsSaved) {
  const std::string clean = Kubeconfig("token: '007'");
  const std::pair<const char*, std::string> forms[] = {
      {"Notepad", "\xef\xbb\xbf" + WithLineEnds("\r\n", "# caf\xc3\xa9\n---\n" + clean)},
      {"PowerShell", InUtf16(WithLineEnds("\r\n", clean), false)},
      {"UTF-16, big end first", InUtf16(clean, true)},
      {"a comment in Latin-1", "# caf\xe9\n" + clean},
      {"an unquoted number", Kubeconfig("token: 007")},
      {"nulls, empty strings and unknown keys",
       Kubeconfig("token: '007', exec: null, as-groups: ~, client-key: '', new: [1]",
                  "insecure-skip-tls-verify: ''")},
      {"an alias", "x: &t '007'\n" + Kubeconfig("token: *t")},
      {"a merge", "x: &m {token: '007'}\n" + Kubeconfig("<<: *m")},
      {"a key that beats a merge", "x: &m {token: other}\n" + Kubeconfig("token: '007', <<: *m")},
      {"a merge that beats a later one",
       "x: [&m {token: '007'}, &n {token: other}]\n" + Kubeconfig("<<: [*m, *n]")},
      {"a fault in a user that is not used", clean + "- {name: v, user: {auth-provider: {}}}\n"},
      {"JSON with tabs",
       "{\n\t\"current-context\":\"x\",\"contexts\":[{\"name\":\"x\",\"context\":{\"cluster\":"
       "\"c\",\"user\":\"u\"}}],\n\t"
       R"("clusters":[{"name":"c","cluster":{"server":"https:\/\/a.test"}}],"users":[{"name":"u","user":{"token":"007"}}]})"},
  };
  const Config want{.source = "/etc/my kube/config", .server = "https://a.test", .token = "007"};
  for (const auto& [name, content] : forms) {
    auto config = ParseOne(content);
    ASSERT_TRUE(Succeeds(config)) << name;
    EXPECT_NE(std::exchange(config->context, ""), "") << name;
    EXPECT_TRUE(*config == want) << name;
  }
}

TEST(Kubeconfig, NamesTheFileAndTheCauseButNoSecret) {
  const std::string exec = "exec: {command: x, apiVersion: client.authentication.k8s.io/v1";
  const std::pair<std::string, const char*> cases[] = {
      {"hunter2", "line 1: the file must be a mapping"},
      {"kind: Deployment", "not a kubeconfig"},
      {"clusters: [{name: c}]", "no current-context"},
      {"current-context: gone", "no context named \"gone\""},
      {"current-context: a\ncontexts: [{name: a, context: {user: b}}]", "no user named \"b\""},
      {"current-context: a\ncontexts: [{name: a}]", "has no server"},
      {"users: [{name: a}, {name: a}]", "repeats the name \"a\""},
      {"users:\n- name: a\n\tuser: {}", "line 3: invalid YAML"},
      {"a:\u00a0b\nc: d", "line 2: invalid YAML"},
      {"```yaml\na: b\n```", "line 1: invalid YAML"},
      {R"({"current-context":"\ud83d\uDE00"})", "line 1: invalid YAML: invalid unicode"},
      {WithLineEnds("\r", Kubeconfig("token: hunter2")), "line 1: invalid YAML"},
      {"users: hunter2", "users must be a list"},
      {Kubeconfig("token: \"hunter2\\q\""), "line 7: invalid YAML: unknown escape character"},
      {Kubeconfig("token: *hunter2"), "line 7: invalid YAML"},
      {Kubeconfig("token: [hunter2]"), "line 7: token must be a string"},
      {Kubeconfig("client-key-data: hunter2!"), "line 7: client-key-data must be the base64"},
      {Kubeconfig("client-certificate: a"), "needs a client-key"},
      {Kubeconfig("client-key: a, client-key-data: YQ=="), "not both"},
      {Kubeconfig("token: hunter2, username: a, password: hunter2"), "not both"},
      {Kubeconfig("as-groups: [a]"), "need \"as\""},
      {Kubeconfig("auth-provider: {name: oidc}"), "use an exec plugin"},
      {Kubeconfig(exec + "}"), "needs an interactiveMode"},
      {Kubeconfig(exec + ", interactiveMode: Always}"), "no terminal"},
      {Kubeconfig(exec + "alpha1}"), "must be client.authentication.k8s.io/v1 or v1beta1"},
      {Kubeconfig("", "insecure-skip-tls-verify: maybe"),
       "line 5: insecure-skip-tls-verify must be true or false"},
      {Kubeconfig("", "insecure-skip-tls-verify: true, certificate-authority: a"), "not both"},
      {Kubeconfig("", "proxy-url: 'ftp://me:hunter2@a'"), "proxy-url: "},
  };
  for (const auto& [content, phrase] : cases) {
    const auto config = ParseOne(content);
    ASSERT_TRUE(FailsWith(config, ErrorCode::kInvalid, phrase)) << content;
    EXPECT_TRUE(config.error().message.starts_with("kubeconfig /etc/my kube/config: "));
    EXPECT_EQ(config.error().message.find("hunter2"), std::string::npos) << content;
  }
}

TEST(Kubeconfig, TheFirstFileToDefineANameSuppliesAllOfIt) {
  const std::vector<KubeconfigFile> files = {
      {"/empty", ""},
      {"/one/config", "current-context: ''\nusers: [{name: u, user: {tokenFile: token}}]"},
      {"/two/config", Kubeconfig("as: ignored", "certificate-authority: ca.crt")},
      {"/three/config",
       "current-context: late\ncontexts: [{name: late, context: {cluster: c, namespace: shop}}]"}};
  const auto config = ParseKubeconfig(files, {});
  ASSERT_TRUE(Succeeds(config));
  EXPECT_EQ(config->token_file, "/one/token");
  EXPECT_EQ(config->ca.file, "/two/ca.crt");
  EXPECT_EQ(config->impersonation.user, "");

  const auto overridden = ParseKubeconfig(files, {.context = "late", .server = "https://b.test"});
  ASSERT_TRUE(Succeeds(overridden));
  EXPECT_EQ(overridden->default_namespace, "shop");
  EXPECT_EQ(overridden->server, "https://b.test");
  EXPECT_EQ(overridden->token_file, "");
}

TEST(Kubeconfig, RefusesWhatWouldExhaustMemory) {
  std::string laughs = "x: [&a0 {k: v}";
  for (int level = 1; level < 30; ++level) {
    const std::string below = "*a" + std::to_string(level - 1);
    laughs.append(", &a")
        .append(std::to_string(level))
        .append(" {<<: [")
        .append(below)
        .append(", ")
        .append(below)
        .append("]}");
  }
  laughs += "]\n";
  EXPECT_TRUE(Succeeds(ParseOne(laughs + Kubeconfig("unread: *a29"))));

  const std::pair<std::string, const char*> cases[] = {
      {laughs + Kubeconfig("<<: *a29"), "aliases that expand too far"},
      {"&self {<<: *self}", "merges itself"},
      {std::string(3000, '[') + std::string(3000, ']'), "nested too deeply"},
      {std::string(io::kMaxYamlPunctuation + 1, '['), "punctuation"},
  };
  for (const auto& [content, phrase] : cases)
    EXPECT_TRUE(FailsWith(ParseOne(content), ErrorCode::kInvalid, phrase));
}

TEST(Kubeconfig, GivesAPluginTheTerminalOnlyIfAPersonHasOne) {
  const auto parse = [](const std::string& mode, const ConfigOverrides& overrides) {
    return ParseOne(
        Kubeconfig("exec: {apiVersion: client.authentication.k8s.io/v1, command: login, "
                   "installHint: get it, interactiveMode: " +
                   mode + "}"),
        overrides);
  };
  const auto interactive = [&](const std::string& mode, const ConfigOverrides& overrides) {
    return parse(mode, overrides)->exec.value().interactive;
  };
  const ConfigOverrides at_terminal{.attended = true, .has_terminal = true};
  EXPECT_TRUE(interactive("Always", at_terminal));
  EXPECT_TRUE(interactive("IfAvailable", at_terminal));
  EXPECT_FALSE(interactive("Never", at_terminal));
  EXPECT_FALSE(interactive("IfAvailable", {.attended = true}));
  EXPECT_FALSE(interactive("IfAvailable", {.has_terminal = true}));
  EXPECT_TRUE(FailsWith(parse("Always", {.attended = true}), ErrorCode::kInvalid, "no terminal"));
  EXPECT_EQ(parse("Never", {})->exec.value().install_hint, "get it");
}

TEST(Kubeconfig, TakesAnotherUserOrClusterThanTheContexts) {
  const std::string file = Kubeconfig("token: mine") + "- {name: other, user: {token: theirs}}\n";
  EXPECT_EQ(ParseOne(file, {.user = "other"})->token, "theirs");
  EXPECT_TRUE(FailsWith(ParseOne(file, {.cluster = "typo"}), ErrorCode::kInvalid,
                        "no cluster named \"typo\""));
}

}  // namespace
}  // namespace kube::client::internal
