#pragma once

#include <curl/curl.h>
#include <openssl/types.h>

#include <map>
#include <memory>

namespace kube::client::internal {

// One connection of libcurl's. The multi handle owns it between requests, and makes waiting
// interruptible.
//
// The apiserver sends lists and watches in small TLS records, and libcurl by itself makes four
// system calls for each. Here one read fetches as many records as OpenSSL's buffer holds. libcurl
// does not know of the records that wait there, so Advance tells it to read without asking the
// kernel first, and Wait does not wait while there are any.
class CurlConnection {
 public:
  CurlConnection();
  CurlConnection(const CurlConnection&) = delete;
  CurlConnection& operator=(const CurlConnection&) = delete;

  // Either is null if libcurl could not be set up.
  CURL* easy() const { return easy_.get(); }
  CURLM* multi() const { return multi_.get(); }

  // Call this once the connection is made, and before a request is sent.
  void ReadAhead();

  // Sends and receives what it can without waiting. `running` becomes 0 when the request has ended.
  CURLMcode Advance(int& running);

  // Returns when Advance has work, after curl_multi_wakeup, or when the time has passed.
  // With `gather`, it sleeps for a moment first if nothing has come, so that more comes meanwhile.
  CURLMcode Wait(int milliseconds, bool gather);

  // Call this once a whole reply has come. It sets `socket`.
  void NoteEndOfReply();

  curl_socket_t socket = CURL_SOCKET_BAD;  // The one on which another request may follow.

 private:
  static int OnInterest(CURL* easy, curl_socket_t socket, int interest, void* self, void* unused);

  bool KernelHasBytes() const;

  SSL* tls_ = nullptr;  // That of the latest request. libcurl frees it when it closes the socket.
  bool socket_is_ready_ = false;          // Whether Wait found something to read or write.
  std::map<curl_socket_t, int> awaited_;  // What libcurl waits for, as CURL_CSELECT_ bits.
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_;
};

}  // namespace kube::client::internal
