#include "kube/client/internal/curl/curl_connection.h"

#include <openssl/ssl.h>
#include <poll.h>

#include <chrono>
#include <thread>
#include <utility>
#include <vector>

namespace kube::client::internal {
namespace {

// The apiserver writes a list more slowly than we read it, so without this pause each of its
// TLS records would wake us. A longer pause saves no more CPU.
constexpr std::chrono::milliseconds kGatherPause(1);

// Returns null without TLS, and until the handshake has ended.
SSL* EstablishedTlsOf(CURL* easy) {
  const curl_tlssessioninfo* session = nullptr;
  if (curl_easy_getinfo(easy, CURLINFO_TLS_SSL_PTR, &session) != CURLE_OK ||
      session->backend != CURLSSLBACKEND_OPENSSL) {
    return nullptr;
  }
  auto* const tls = static_cast<SSL*>(session->internals);
  return tls != nullptr && SSL_is_init_finished(tls) == 1 ? tls : nullptr;
}

}  // namespace

CurlConnection::CurlConnection()
    : multi_(curl_multi_init(), curl_multi_cleanup), easy_(curl_easy_init(), curl_easy_cleanup) {
  curl_multi_setopt(multi(), CURLMOPT_SOCKETFUNCTION, OnInterest);
  curl_multi_setopt(multi(), CURLMOPT_SOCKETDATA, this);
}

void CurlConnection::ReadAhead() {
  tls_ = EstablishedTlsOf(easy());
  if (tls_ != nullptr) SSL_set_read_ahead(tls_, 1);
}

CURLMcode CurlConnection::Advance(int& running) {
  // A wait for one of libcurl's timers may end a little early. If a socket were called ready then,
  // libcurl would drop that timer, and might never try a host's other address.
  if (!std::exchange(socket_is_ready_, false) || awaited_.empty()) {
    return curl_multi_socket_action(multi(), CURL_SOCKET_TIMEOUT, 0, &running);
  }

  // libcurl has two sockets only while it tries two addresses. They never block, so both can be
  // called ready.
  const std::vector<std::pair<curl_socket_t, int>> ready(awaited_.begin(), awaited_.end());
  for (const auto& [each, events] : ready) {
    const CURLMcode code = curl_multi_socket_action(multi(), each, events, &running);
    if (code != CURLM_OK) return code;
  }
  return CURLM_OK;
}

CURLMcode CurlConnection::Wait(int milliseconds, bool gather) {
  const SSL* const tls = EstablishedTlsOf(easy());
  // Buffered bytes are no work while OpenSSL waits for the rest of a record, or for room to write.
  socket_is_ready_ = tls != nullptr && SSL_has_pending(tls) == 1 && SSL_want_nothing(tls);
  if (gather && !socket_is_ready_) socket_is_ready_ = KernelHasBytes();
  if (socket_is_ready_) return CURLM_OK;
  if (gather) std::this_thread::sleep_for(kGatherPause);

  int ready = 0;
  const CURLMcode code = curl_multi_poll(multi(), nullptr, 0, milliseconds, &ready);
  socket_is_ready_ = ready > 0;
  return code;
}

// This uses poll, because curl_multi_poll would use up a curl_multi_wakeup, and the next wait would
// then miss the stop.
bool CurlConnection::KernelHasBytes() const {
  if (awaited_.empty()) return false;
  pollfd asked{.fd = awaited_.begin()->first, .events = POLLIN, .revents = 0};
  return poll(&asked, 1, 0) > 0;
}

void CurlConnection::NoteEndOfReply() {
  curl_easy_getinfo(easy(), CURLINFO_ACTIVESOCKET, &socket);
  // What follows a whole reply is the server's alert that it is closing.
  if (socket != CURL_SOCKET_BAD && tls_ != nullptr && SSL_has_pending(tls_) == 1) {
    socket = CURL_SOCKET_BAD;
  }
}

int CurlConnection::OnInterest(CURL* /*easy*/, curl_socket_t socket, int interest, void* self,
                               void* /*unused*/) {
  static_assert(CURL_POLL_IN == CURL_CSELECT_IN && CURL_POLL_OUT == CURL_CSELECT_OUT);
  auto& awaited = static_cast<CurlConnection*>(self)->awaited_;
  if (interest == CURL_POLL_REMOVE) {
    awaited.erase(socket);
  } else {
    awaited[socket] = interest;
  }
  return 0;
}

}  // namespace kube::client::internal
