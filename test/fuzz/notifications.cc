// The notifications file, and a tenant's text in a chat.

#include <glog/logging.h>

#include <algorithm>

#include "notify/sinks/address.h"
#include "notify/sinks/sinks_file.h"
#include "notify/slack_text.h"
#include "test/fuzz/targets.h"

namespace kube::test {
namespace {

namespace notify = deployment_controller::notify;

bool ReadNotificationsFile(std::string_view input) {
  if (MayNameAFile(input)) return false;
  const Result<notify::Sinks> sinks = notify::ParseSinksFile("f", std::string(input));
  if (!sinks) {
    CHECK_EQ(sinks.error().message.find('\n'), std::string::npos);
    return false;
  }
  for (const auto& [name, sink] : *sinks) {
    CHECK(notify::ParseAddress(sink.url)->target.starts_with('/'));
  }
  return true;
}

bool KeepChatTextInert(std::string_view input) {
  const std::string span = notify::SlackCode(input, 100);
  CHECK_LE(span.size(), 102U);
  CHECK_EQ(std::ranges::count(span, '`'), 2);
  for (const char* active : {"<", "\n", "@here", "://", ".com"}) {
    CHECK_EQ(span.find(active), std::string::npos);
  }
  return true;
}

}  // namespace

FuzzTarget NotificationsFileTarget() {
  return {"notifications-file",
          ReadNotificationsFile,
          {"sinks:\n  a: {format: slack, url: 'https://a/b?c=d', namespaces: [e, f]}\n"
           "  g:\n    format: cloudevents\n    url: http://[::1]:80"}};
}

FuzzTarget ChatTextTarget() {
  return {"chat-text", KeepChatTextInert, {"<!channel> @here `https://a.com`\n&"}};
}

}  // namespace kube::test
