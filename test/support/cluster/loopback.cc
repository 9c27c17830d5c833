#include "test/support/cluster/loopback.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <memory>
#include <random>
#include <stdexcept>

namespace kube::test {
namespace {

// Applies bind() or connect() to a new socket. Returns that, or -1.
int OpenSocket(int type, int port, decltype(&connect) attach) {
  const int descriptor = socket(AF_INET, type | SOCK_CLOEXEC, 0);
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(static_cast<uint16_t>(port)),
                            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (attach(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
    return descriptor;
  }
  close(descriptor);
  return -1;
}

size_t AppendToBody(char* data, size_t /*unit*/, size_t size, void* body) {
  static_cast<std::string*>(body)->append(data, size);
  return size;
}

}  // namespace

int FreePort() {
  // Below the range from which Linux numbers outgoing connections.
  std::uniform_int_distribution<int> ports(20000, 29999);
  std::random_device random;
  for (int attempt = 0; attempt < 1000; ++attempt) {
    const int port = ports(random);
    // The UDP port of the same number stays bound, as a reservation that other tests can see.
    if (OpenSocket(SOCK_DGRAM, port, bind) < 0) continue;
    const int trial = OpenSocket(SOCK_STREAM, port, bind);
    if (trial < 0) continue;
    close(trial);
    return port;
  }
  throw std::runtime_error("no free port on 127.0.0.1");
}

std::string LoopbackAddress(int port) { return "127.0.0.1:" + std::to_string(port); }

int ListenOn(int port) {
  const int descriptor = OpenSocket(SOCK_STREAM, port, bind);
  if (listen(descriptor, SOMAXCONN) != 0) {
    throw std::runtime_error("cannot listen on " + LoopbackAddress(port));
  }
  return descriptor;
}

int ConnectTo(int port) { return OpenSocket(SOCK_STREAM, port, connect); }

HttpReply HttpGet(int port, const std::string& path,
                  const std::map<std::string, std::string>& query, const std::string& header) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  curl_url_set(url.get(), CURLUPART_URL, ("http://" + LoopbackAddress(port) + path).c_str(), 0);
  for (const auto& [name, value] : query) {
    curl_url_set(url.get(), CURLUPART_QUERY, std::string(name).append("=").append(value).c_str(),
                 CURLU_APPENDQUERY | CURLU_URLENCODE);
  }

  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      header.empty() ? nullptr : curl_slist_append(nullptr, header.c_str()), curl_slist_free_all);

  HttpReply reply;
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  curl_easy_setopt(curl.get(), CURLOPT_CURLU, url.get());
  curl_easy_setopt(curl.get(), CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl.get(), CURLOPT_NOPROXY, "*");
  curl_easy_setopt(curl.get(), CURLOPT_TIMEOUT, 30L);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, AppendToBody);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &reply.body);
  if (curl_easy_perform(curl.get()) != CURLE_OK) return {};

  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  reply.status = static_cast<int>(status);
  return reply;
}

}  // namespace kube::test
