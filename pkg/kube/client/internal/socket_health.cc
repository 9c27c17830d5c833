#include "kube/client/internal/socket_health.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include "kube/client/internal/limits.h"

namespace kube::client::internal {

void WatchForSilentPeer(int socket) {
  // Failures are ignored: if the kernel lacks an option, the requests' own time-outs still apply.
  const auto set = [socket](int level, int option, int value) {
    setsockopt(socket, level, option, &value, sizeof value);
  };
  constexpr int kProbes = 4;
  constexpr int kSeconds = kSilentPeerLimit.count();
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, kSeconds - kProbes);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 1);
  set(IPPROTO_TCP, TCP_KEEPCNT, kProbes);
  set(IPPROTO_TCP, TCP_USER_TIMEOUT, kSeconds * 1000);
}

bool IsReusable(int socket) {
  pollfd watched{.fd = socket, .events = POLLIN};
  return socket >= 0 && poll(&watched, 1, 0) == 0;
}

}  // namespace kube::client::internal
