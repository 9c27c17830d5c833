#include "kube/client/internal/curl/curl_connection.h"

#include <openssl/ssl.h>

#include <utility>
#include <vector>

namespace kube::client::internal {
namespace {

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
  if (SSL* const tls = EstablishedTlsOf(easy())) SSL_set_read_ahead(tls, 1);
}

CURLMcode CurlConnection::Advance(int& running) {
  if (awaited_.empty()) return curl_multi_socket_action(multi(), CURL_SOCKET_TIMEOUT, 0, &running);

  // The sockets never block, so it does no harm to call one ready that is not.
  const std::vector<std::pair<curl_socket_t, int>> ready(awaited_.begin(), awaited_.end());
  for (const auto& [each, events] : ready) {
    const CURLMcode code = curl_multi_socket_action(multi(), each, events, &running);
    if (code != CURLM_OK) return code;
  }
  return CURLM_OK;
}

CURLMcode CurlConnection::Wait(int milliseconds) {
  if (SSL* const tls = EstablishedTlsOf(easy())) {
    if (SSL_has_pending(tls) == 1 && !SSL_want_read(tls)) return CURLM_OK;
  }
  return curl_multi_poll(multi(), nullptr, 0, milliseconds, nullptr);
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
