#include "dashboard/site.h"

#include <absl/strings/numbers.h>
#include <optional>
#include <string_view>
#include "dashboard/door.h"
#include "dashboard/json_text.h"
#include "dashboard/order.h"
#include "dashboard/release_page.h"
#include "kube/api/object_names.h"

namespace deployment_controller::dashboard {
namespace {

struct WebFile {
  std::string_view path;
  std::string_view text;
};

constexpr WebFile kWebFiles[] = {
#include "web_files.inc"
};

std::optional<Response> ServeFile(std::string_view path) {
  for (const WebFile& each : kWebFiles) {
    if (each.path != path) continue;
    const char* const type = path.ends_with(".html")  ? "text/html; charset=utf-8"
                             : path.ends_with(".css") ? "text/css; charset=utf-8"
                             : path.ends_with(".js")  ? "text/javascript; charset=utf-8"
                                                      : "image/svg+xml";
    return Response{.type = type, .body = std::string(each.text)};
  }
  return std::nullopt;
}

}  // namespace

Response Site::Answer(const Request& request) const {
  if (std::optional<Response> refusal = RefuseForeigner(request)) return *refusal;
  // Scripts, styles and icons are the same for everybody, and a browser asks for them without the
  // token.
  if (!request.is_post && !request.path.ends_with(".html")) {
    if (std::optional<Response> file = ServeFile(request.path)) return *file;
  }
  if (std::optional<Response> refusal = RefuseWithoutToken(request, token)) return *refusal;

  const std::string route = (request.is_post ? "POST " : "GET ") + request.path;
  if (route == "GET /") return ServeFile("/index.html").value();
  if (route == "GET /api/settings") {
    return {.body = JsonText({{"cluster", connection.cluster},
                              {"namespace", connection.ns},
                              {"selector", label_selector},
                              {"narrowing", narrowing},
                              {"readOnly", read_only}})};
  }
  if (route == "GET /api/changes") {
    uint64_t seen = 0;
    return {.body = feed.After(absl::SimpleAtoi(request.Parameter("after"), &seen) ? seen : 0)};
  }
  if (route == "GET /api/release" || route == "POST /api/command")
    return AnswerAboutDeployment(request);
  return Refusal(404, "The dashboard has no such page.");
}

Response Site::AnswerAboutDeployment(const Request& request) const {
  commands::Connection there = connection;
  there.ns = request.Parameter("namespace");
  if (!kube::api::IsDnsLabel(there.ns))
    return Refusal(404, "that cannot be the name of a namespace");
  if (!connection.ns.empty() && there.ns != connection.ns)
    return Refusal(404, "this dashboard shows only the namespace " + connection.ns);
  // Pages that read a release again and again must not hold an abort up, or each other.
  there.client = connection.client.WithBudget(/*qps=*/20, /*burst=*/30);

  if (!request.is_post) {
    const std::string name = request.Parameter("name");
    if (!kube::api::IsDnsSubdomain(name))
      return Refusal(404, "that cannot be the name of a Deployment");
    return {.later = [this, there, name] { return ReadRelease(there, name, !read_only, stop); }};
  }
  if (read_only) return Refusal(403, "this dashboard was started with --read-only");
  const kube::Result<Order> order = Order::Parse(request.body);
  if (!order) return Refusal(400, order.error().message);
  return {.later = [this, there, order] { return CarryOut(there, *order, stop); }};
}

}  // namespace deployment_controller::dashboard
