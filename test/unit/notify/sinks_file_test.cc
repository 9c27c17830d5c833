#include "notify/sinks/sinks_file.h"

#include "notify/sinks/address.h"
#include "test/support/cluster/files.h"
#include "test/support/scripted/outcome.h"
#include "test/unit/notify/samples.h"

namespace deployment_controller::notify {
namespace {

using kube::test::Succeeds;

TEST(SinksFile, ReadsEverySettingAsNotepadSavesIt) {
  const kube::test::TempDir folder;
  const std::string url_file = folder.Write("shop", "\xEF\xBB\xBF https://chat.test/a\r\n");
  const auto sinks = LoadSinksFile(folder.Write(
      "sinks.yaml",
      "\xEF\xBB\xBF---\r\nsinks:\r\n  shop: {format: Slack, urlFile: shop, namespaces: [a, 7]}\r\n"
      "  audit:\r\n    format: cloudevents\r\n    url: |\r\n      http://audit.test/?key=1\r\n"));
  ASSERT_TRUE(Succeeds(sinks));
  EXPECT_EQ(sinks->at("shop").format, Format::kSlack);
  EXPECT_EQ(sinks->at("shop").url_file, url_file);
  EXPECT_THAT(sinks->at("shop").namespaces, ElementsAre("7", "a"));
  EXPECT_EQ(sinks->at("audit").format, Format::kCloudEvents);
  EXPECT_EQ(sinks->at("audit").url, "http://audit.test/?key=1");
  EXPECT_TRUE(sinks->at("audit").Admits("any"));
}

TEST(SinksFile, AMistakeNamesTheSinkTheLineAndTheKeyButNoUrl) {
  const kube::test::TempDir folder;
  folder.Write("two", "https://a/hunter2\nhttps://b/");
  folder.Write("bare", "a/hunter2");
  folder.Write("mark", "\xEF\xBB\xBF\r\n");
  const std::string slack = "sinks:\n  a:\n    format: slack\n    ";
  const std::string good = slack + "url: https://a/hunter2\n";
  std::string many = "sinks:";
  for (int count = 0; count < 501; ++count) many += "\n  s" + std::to_string(count) + ": {}";
  const std::pair<std::string, const char*> cases[] = {
      {"", "line 1: the file needs the key sinks"},
      {"sinks:", "line 1: sinks has no value"},
      {many, "line 1: sinks has more than the limit of 500"},
      {"https://a/hunter2", "the file must be a mapping"},
      {"sinks: {'https://a/hunter2': {}}", "sinks has a name that is not"},
      {"sinks: {a: 'https://a/hunter2'}", "sink a: line 1: a must be a mapping"},
      {"sinks: {none: {}}", "none cannot name a sink"},
      {"sinks: {a: {url: 'https://a/hunter2'}}", "a needs the key format"},
      {"sinks: {a: {format: hunter2, url: 'https://a'}}", "format must be slack or cloudevents"},
      {"sinks: {a: {format: slack, url:https://a/hunter2}}",
       "sink a: line 1: a has an unknown key"},
      {slack, "a needs either url or urlFile"},
      {good + "    urlFile: two", "a needs either url or urlFile"},
      {good + "    namespace: shop", "sink a: line 5: namespace is not a known key"},
      {good + "    namespaces: []", "line 5: namespaces is empty"},
      {good + "    namespaces: shop", "line 5: namespaces must be a list"},
      {good + "    namespaces: ['*']", "line 5: namespaces has an entry that is not"},
      {good + "  a: {}", "line 5: a is given twice"},
      {slack + "url: a/hunter2", "sink a: line 4: url must be https://"},
      {slack + "url: socks5://a/hunter2", "url must be https://"},
      {slack + "url: https://me:hunter2@a", "url must not hold a user"},
      {slack + "url: https://a/ hunter2", "url has a space"},
      {slack + "url: https://a/hunter2" + std::string(4096, 'a'), "url is longer than 4096"},
      {slack + "url: \"https://a/\\hunter2\"", "line 4: invalid YAML"},
      {slack + "url: *hunter2", "line 4: invalid YAML"},
      {slack + "urlFile: https://a/hunter2", "urlFile cannot be used: its file: No such file"},
      {slack + "urlFile: two", "urlFile cannot be used: its file has a line break"},
      {slack + "urlFile: mark", "urlFile cannot be used: its file: the file is empty"},
      {slack + "urlFile: bare", "urlFile names a file whose URL must be https://"},
  };
  for (const auto& [text, want] : cases) {
    SCOPED_TRACE(text.substr(0, 200));
    const auto sinks = LoadSinksFile(folder.Write("sinks.yaml", text));
    ASSERT_FALSE(sinks);
    EXPECT_THAT(sinks.error().message,
                AllOf(HasSubstr("sinks.yaml: "), HasSubstr(want), Not(HasSubstr("hunter2"))));
  }
}

TEST(SinkAddress, KeepsThePathAndTheQueryAsTheyAre) {
  const std::pair<const char*, const char*> cases[] = {
      {"HTTPS://Chat.test", "https://chat.test:443 /"},
      {"http://a:81/B//c/", "http://a:81 /B//c/"},
      {"https://[::1]?to=a@b/%2F&u=http://c", "https://[::1]:443 /?to=a@b/%2F&u=http://c"},
  };
  for (const auto& [url, want] : cases) {
    const auto address = ParseAddress(url);
    ASSERT_TRUE(Succeeds(address));
    EXPECT_EQ(address->origin + ' ' + address->target, want);
  }
}

}  // namespace
}  // namespace deployment_controller::notify
