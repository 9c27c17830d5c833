#include "dashboard/dashboard.h"

#include <iostream>
#include <utility>
#include "commands/give_command.h"
#include "commands/live_list.h"
#include "dashboard/door.h"
#include "dashboard/feed.h"
#include "dashboard/http_server.h"
#include "dashboard/site.h"
#include "kube/runtime/shutdown_signal.h"
#include "kube/util/text.h"
#include "kube/util/wait.h"

namespace deployment_controller::dashboard {
namespace {

using commands::LiveList;
using kube::metrics::Listener;

constexpr uint16_t kUsualPort = 8765;

kube::Result<Listener> Listen(std::optional<uint16_t> port) {
  kube::Result<Listener> listener = Listener::Open({"127.0.0.1", port.value_or(kUsualPort)});
  if (listener || listener.error().code != kube::ErrorCode::kAlreadyExists) return listener;
  if (!port) return Listen(0);
  return kube::Error{.message = listener.error().message + ". --port=0 takes any free port"};
}

// Follows all namespaces, unless one is named or the user may not. It notes its choice in `site`.
kube::Result<LiveList> FollowWhatMayBeSeen(const cli::Options& options, Site& site) {
  const auto follow = [&](const std::string& ns) {
    return LiveList::Start(site.connection,
                           {.ns = ns, .label_selector = site.label_selector, .stop = site.stop});
  };
  if (!options.explain.all_namespaces && !options.ns.empty()) return follow(options.ns);

  kube::Result<LiveList> all = follow("");
  if (all || options.explain.all_namespaces || all.error().code != kube::ErrorCode::kForbidden) {
    site.connection.ns.clear();
    return all;
  }
  site.narrowing = "Only the namespace " + site.connection.ns +
                   " is shown, because you may not list all of them. -n chooses another.";
  kube::Result<LiveList> own = follow(site.connection.ns);
  if (own || own.error().code != kube::ErrorCode::kForbidden) return own;
  return kube::Error{.message = own.error().message + ". Name a namespace of yours with -n"};
}

}  // namespace

kube::Result<void> Run(const cli::Options& options) {
  kube::Result<Listener> listener = Listen(options.dashboard.port);
  if (!listener) return listener.error();
  const kube::Result<commands::Connection> connection = commands::Connect(options);
  if (!connection) return connection.error();

  const kube::runtime::ShutdownSignal shutdown(commands::kWithdrawalGrace);
  Feed feed;
  Site site{.connection = *connection,
            .feed = feed,
            .token = NewToken(),
            .read_only = options.dashboard.read_only,
            .label_selector = options.explain.label_selector,
            .stop = shutdown.token()};
  kube::Result<LiveList> list = FollowWhatMayBeSeen(options, site);
  if (!list) return list.error();

  const uint16_t port = listener->Port();
  const HttpServer server(*std::move(listener),
                          [&site](const Request& request) { return site.Answer(request); });
  std::cout << "http://127.0.0.1:" << port << "/?token=" << site.token << std::endl;
  if (!site.narrowing.empty()) std::cerr << kube::Printable(site.narrowing) << '\n';
  std::cerr << "Open this address in a browser. Its token lets a user of this machine "
            << (site.read_only ? "see" : "see and steer")
            << " your releases. Ctrl-C ends the dashboard.\n";
  do {
    const LiveList::Changes changes = list->TakeChanges();
    feed.Apply(changes, list->survey().is_filled(), list->survey().Trouble());
  } while (kube::wait::Sleep(LiveList::kTick, site.stop));
  return {};
}

}  // namespace deployment_controller::dashboard
