#pragma once

namespace kube::client::internal {

// Has the kernel probe a quiet TCP connection, and fail it when the peer is silent for
// kSilentPeerLimit. The process itself is not woken.
void WatchForSilentPeer(int socket);

// Whether a connection between two requests can take another. Anything to read on it, be it only
// a TLS alert, is the server's goodbye.
bool IsQuiet(int socket);

}  // namespace kube::client::internal
