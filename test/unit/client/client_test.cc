#include "kube/client/client.h"

#include <gtest/gtest.h>

#include "test/support/cluster/files.h"
#include "test/support/scripted/log_capture.h"
#include "test/support/scripted/outcome.h"
#include "test/support/scripted/scripted_server.h"
#include "test/unit/client/wire_samples.h"

namespace kube::client {
namespace {

using namespace kube::test;

constexpr api::Resource kPods{"", "v1", "pods", "Pod", api::Encoding::kProtobuf};
constexpr api::Resource kWidgets{"shop.test", "v1", "widgets", "Widget"};

Client ClientOf(const ScriptedServer& server, Config config = {}, ClientOptions options = {}) {
  config.server = server.Url();
  config.ca.data = ClusterAuthority().certificate;
  return *Client::Connect(config, std::move(options));
}

std::vector<std::string> RequestLines(const ScriptedServer& server) {
  std::vector<std::string> lines;
  for (const SeenRequest& seen : server.requests())
    lines.push_back(seen.method + ' ' + seen.target);
  return lines;
}

Result<void> IgnoreItem(std::string_view /*item*/) { return {}; }

TEST(Client, SendsEachVerbToItsPath) {
  const ScriptedServer server(Always(200, "{}"));
  const Client client = ClientOf(server);
  EXPECT_TRUE(Succeeds(client.Get({kWidgets, "", "a b?#%"})));
  EXPECT_TRUE(Succeeds(client.Create({kWidgets, "ns", "w"}, "{}", {.dry_run = true})));
  EXPECT_TRUE(Succeeds(client.Update({kWidgets, "ns", "w", "status"}, "{}")));
  EXPECT_TRUE(Succeeds(client.Patch({kWidgets, "ns", "w"}, PatchType::kJson, "[]")));
  EXPECT_TRUE(Succeeds(client.Delete({kWidgets, "ns", "w"},
                                     {{api::Uid("u\""), api::ResourceVersion("7")}, 0},
                                     {.dry_run = true})));
  EXPECT_TRUE(Succeeds(client.GetPath("/version")));

  const std::string widgets = " /apis/shop.test/v1/namespaces/ns/widgets";
  EXPECT_EQ(RequestLines(server),
            (std::vector<std::string>{
                "GET /apis/shop.test/v1/widgets/a%20b%3F%23%25",
                "POST" + widgets + "?dryRun=All&timeout=30s",
                "PUT" + widgets + "/w/status?timeout=30s", "PATCH" + widgets + "/w?timeout=30s",
                "DELETE" + widgets + "/w?dryRun=All&timeout=30s", "GET /version"}));
  EXPECT_EQ(server.requests().at(3).Header("content-type"), "application/json-patch+json");
  EXPECT_EQ(server.requests().at(4).body,
            R"({"apiVersion":"v1","dryRun":["All"],"gracePeriodSeconds":0,"kind":"DeleteOptions",)"
            R"("preconditions":{"resourceVersion":"7","uid":"u\""}})");
}

TEST(Client, RefusesANameThatWouldLeadElsewhere) {
  const ScriptedServer server(Always(200, "{}"));
  const Client client = ClientOf(server);
  for (const char* name : {"", ".", "..", "web/status"}) {
    EXPECT_TRUE(
        FailsWith(client.Delete({kWidgets, "ns", name}), ErrorCode::kInvalid, "not a valid name"));
  }
  EXPECT_TRUE(
      FailsWith(client.List({kWidgets, ".."}, {}, IgnoreItem), ErrorCode::kInvalid, "namespace"));
  EXPECT_TRUE(FailsWith(client.GetPath("@elsewhere.test/"), ErrorCode::kInvalid));
  EXPECT_TRUE(server.requests().empty());
}

TEST(Client, AddsAndRemovesTheProtobufEnvelope) {
  const ScriptedServer server(Always(201, Enveloped("stored")));
  const auto reply = ClientOf(server).Create({kPods, "ns"}, "sent");
  ASSERT_TRUE(Succeeds(reply));
  EXPECT_EQ(*reply, "stored");
  EXPECT_EQ(
      server.requests().at(0).body,
      std::string("k8s\0", 4) + Bytes(1, Bytes(1, "v1") + Bytes(2, "Pod")) + Bytes(2, "sent"));
  EXPECT_EQ(server.requests().at(0).Header("accept"), "application/vnd.kubernetes.protobuf");
}

TEST(Client, RefusesAReplyThatIsNoObjectOrTooLarge) {
  const ScriptedServer portal(Always(200, "<html>Please log in</html>"));
  EXPECT_TRUE(FailsWith(ClientOf(portal).Get({kPods, "ns", "a"}), ErrorCode::kMalformed));
  EXPECT_TRUE(FailsWith(ClientOf(portal).Get({kWidgets, "ns", "a"}), ErrorCode::kMalformed));
  const ScriptedServer flood(Always(200, std::string(17 << 20, ' ')));
  EXPECT_TRUE(FailsWith(ClientOf(flood).GetPath("/"), ErrorCode::kMalformed, "16 MiB"));
}

TEST(Client, ListsPageAfterPage) {
  const ScriptedServer server([](const SeenRequest& request, Peer& peer) {
    const bool last = request.target.find("continue") != std::string::npos;
    peer.Reply(200, Enveloped(Bytes(1, Bytes(2, "9") + Bytes(3, last ? "" : "a=")) +
                              Bytes(2, last ? "b" : "a")));
  });
  std::string items;
  const auto version =
      ClientOf(server).List({kPods}, {.label_selector = "a=b", .allow_stale = true, .page_size = 1},
                            [&](std::string_view item) {
                              items += item;
                              return Result<void>();
                            });
  ASSERT_TRUE(Succeeds(version));
  EXPECT_EQ(version->text(), "9");
  EXPECT_EQ(items, "ab");
  const std::string first = "GET /api/v1/pods?labelSelector=a%3Db&limit=1";
  EXPECT_EQ(RequestLines(server),
            (std::vector{first + "&resourceVersion=0", first + "&continue=a%3D"}));
}

TEST(Client, DoesNotFollowTheSamePageForEver) {
  const ScriptedServer server(Always(200, Enveloped(Bytes(1, Bytes(3, "again")))));
  EXPECT_TRUE(Succeeds(ClientOf(server).List({kPods}, {.first_page_only = true}, IgnoreItem)));
  EXPECT_TRUE(FailsWith(ClientOf(server).List({kPods}, {}, IgnoreItem), ErrorCode::kMalformed));
  EXPECT_EQ(server.requests().size(), 3U);
}

TEST(Client, WatchesOutsideTheRateLimit) {
  const ScriptedServer server(Always(200, JsonEvent("ADDED", JsonObject("8"))));
  std::string story;
  const Client client = ClientOf(
      server, {}, {.qps = 1e-4, .burst = 1, .observer = [&](const RequestRecord& record) {
                     story += record.watch ? std::to_string(record.http_status) : "not a watch";
                   }});
  const WatchOptions options{.from = api::ResourceVersion("7"),
                             .server_timeout = std::chrono::seconds(300),
                             .on_open = [&] { story += " open "; }};
  for (int i = 0; i < 2; ++i) {
    EXPECT_TRUE(Succeeds(client.Watch({kWidgets, "", "a,b"}, options, [&](const WatchEvent& event) {
      story += event.version.text() + ';';
      return Result<void>();
    })));
  }
  EXPECT_EQ(story, "200 open 8;200 open 8;");
  EXPECT_EQ(server.requests().at(0).target,
            "/apis/shop.test/v1/widgets?fieldSelector=metadata.name%3Da%5C%2Cb"
            "&watch=true&allowWatchBookmarks=true&resourceVersion=7&timeoutSeconds=300");
}

TEST(Client, AWatchFromNoVersionAsksForNoBookmarks) {
  const ScriptedServer server(Always(200, ""));
  EXPECT_TRUE(Succeeds(
      ClientOf(server).Watch({kPods}, {}, [](const WatchEvent&) { return Result<void>(); })));
  EXPECT_EQ(server.requests().at(0).target, "/api/v1/pods?watch=true");
}

TEST(Client, ReportsARefusalOnceAndDoesNotRetryIt) {
  const ScriptedServer server(Always(429, "busy", "Retry-After: 2\r\n"));
  std::vector<RequestRecord> records;
  const Client client = ClientOf(
      server, {}, {.observer = [&](const RequestRecord& record) { records.push_back(record); }});
  const auto reply = client.Create({kWidgets}, "{}");
  ASSERT_TRUE(FailsWith(reply, ErrorCode::kTooManyRequests));
  EXPECT_EQ(reply.error().retry_after.count(), 2);
  ASSERT_EQ(records.size(), 1U);
  EXPECT_EQ(records[0].http_status, 429);
  EXPECT_EQ(records[0].request_bytes, 2U);
  EXPECT_EQ(records[0].response_bytes, 4U);
}

TEST(Client, GatesAddUpAndHoldOnlyWrites) {
  const ScriptedServer server(Always(200, "{}"));
  bool leading = true;
  const Client client =
      ClientOf(server).WithWriteGate([&] { return leading; }).WithBudget(0, 0).WithWriteGate([] {
        return true;
      });
  EXPECT_TRUE(Succeeds(client.Create({kWidgets}, "{}")));
  leading = false;
  EXPECT_TRUE(FailsWith(client.Create({kWidgets}, "{}"), ErrorCode::kCancelled));
  EXPECT_TRUE(Succeeds(client.Get({kWidgets, "", "w"})));
  EXPECT_EQ(server.requests().size(), 2U);
}

TEST(Client, TriesA401AgainOnlyWithNewCredentialsAndLogsNone) {
  const LogCapture log;
  const TempDir folder;
  const ScriptedServer server([&](const SeenRequest& request, Peer& peer) {
    if (request.target == "/rotate") folder.Write("token", "hunter2");
    peer.Reply(request.Header("authorization") == "Bearer hunter2" ? 200 : 401, "hunter3");
  });
  const Client client = ClientOf(server, {.token_file = folder.Write("token", "hunter1")});
  EXPECT_TRUE(FailsWith(client.GetPath("/stale"), ErrorCode::kUnauthorized));
  EXPECT_TRUE(Succeeds(client.GetPath("/rotate")));
  EXPECT_EQ(RequestLines(server),
            (std::vector<std::string>{"GET /stale", "GET /rotate", "GET /rotate"}));
  EXPECT_NE(log.text().find("GET /rotate: 401"), std::string::npos);
  EXPECT_EQ(log.text().find("hunter"), std::string::npos);
}

TEST(Client, HidesACredentialThatARefusalEchoes) {
  const ScriptedServer server([](const SeenRequest& request, Peer& peer) {
    const std::string echo = "bad " + request.Header("authorization") + '!';
    peer.Reply(403,
               request.target == "/" ? echo : R"({"kind":"Status","message":")" + echo + "\"}");
  });
  const Client client = ClientOf(server, {.token = std::string(2000, 's')});
  for (const char* path : {"/", "/status"}) {
    EXPECT_TRUE(FailsWith(client.GetPath(path), ErrorCode::kForbidden, "bad Bearer [hidden]!"));
  }
}

TEST(Client, EndsAWatchInGoodOrderWhenItsCertificateIsReplaced) {
  const ScriptedServer server([](const SeenRequest& request, Peer& peer) {
    if (request.target == "/") return peer.Reply(request.client_name == "new" ? 200 : 401, "");
    peer.BeginChunks();
    peer.Chunk(JsonEvent("ADDED", JsonObject("8")));
    peer.AwaitHangUp();
  });
  const TempDir folder;
  const auto issue = [&](const std::string& name) {
    const KeyPair keys = Issue(ClusterAuthority(), name);
    return Config{.certificate = {.file = folder.Write("crt", keys.certificate)},
                  .key = {.file = folder.Write("key", keys.key)}};
  };
  const Client client = ClientOf(server, issue("old"));
  EXPECT_TRUE(Succeeds(client.Watch({kWidgets}, {}, [&](const WatchEvent&) {
    issue("new");
    EXPECT_TRUE(Succeeds(client.GetPath("/")));
    return Result<void>();
  })));
}

TEST(Client, Impersonates) {
  const ScriptedServer server(Always(200, ""));
  ASSERT_TRUE(
      Succeeds(ClientOf(server, {.impersonation = {"bob", "7", {"x", "y"}, {{"a/b", {"z"}}}}})
                   .GetPath("/")));
  const SeenRequest seen = server.requests().at(0);
  EXPECT_EQ(seen.Header("impersonate-user"), "bob");
  EXPECT_EQ(seen.Header("impersonate-uid"), "7");
  EXPECT_EQ(seen.Header("impersonate-group"), "x|y");
  EXPECT_EQ(seen.Header("impersonate-extra-a%2fb"), "z");
  EXPECT_TRUE(FailsWith(
      Client::Connect({.source = "file", .server = server.Url(), .impersonation = {"a\r\nB: c"}}),
      ErrorCode::kInvalid, "file: the value for Impersonate-User"));
}

TEST(Client, RefusesAPluginsClusterConfigThatIsNotJson) {
  const ExecPlugin plugin{
      .api_version = "client.authentication.k8s.io/v1", .command = "login", .cluster_config = "{"};
  EXPECT_TRUE(FailsWith(Client::Connect({.server = "https://a.test", .exec = plugin}),
                        ErrorCode::kInvalid, "must be JSON"));
}

TEST(Client, LogsEachWarningOnce) {
  const ScriptedServer server(Always(200, "", "Warning: 299 - \"deprecated\"\r\n"));
  const Client client = ClientOf(server);
  const LogCapture log;
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(Succeeds(client.GetPath("/")));
  EXPECT_NE(log.text().find("deprecated"), std::string::npos);
  EXPECT_EQ(log.text().find("deprecated"), log.text().rfind("deprecated"));
}

TEST(Client, RemembersAWarningAmongHundreds) {
  const ScriptedServer server([](const SeenRequest& request, Peer& peer) {
    std::string warnings;
    for (int i = 0; i < 30; ++i) {
      warnings += "Warning: 299 - \"" + request.target + '-' + std::to_string(i) + "\"\r\n";
    }
    peer.Reply(200, "", warnings);
  });
  const Client client = ClientOf(server);
  for (int i = 0; i < 10; ++i) ASSERT_TRUE(Succeeds(client.GetPath('/' + std::to_string(i))));
  const LogCapture log;
  ASSERT_TRUE(Succeeds(client.GetPath("/0")));
  EXPECT_EQ(log.text().find("warns"), std::string::npos);
}

}  // namespace
}  // namespace kube::client
