#pragma once

namespace kube::client::internal {

// Has the kernel probe a quiet TCP connection, and fail it when the peer is silent for
// kSilentPeerLimit. The process itself is not woken.
void WatchForSilentPeer(int socket);

// Whether an idle connection can take another request. If there is anything to read on it, even
// just a TLS alert, the server is closing it.
bool IsReusable(int socket);

}  // namespace kube::client::internal
