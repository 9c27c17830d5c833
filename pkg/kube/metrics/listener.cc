#include "kube/metrics/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <memory>
#include <system_error>
#include <vector>

namespace kube::metrics {
namespace {

bool BindAndListen(int descriptor, const addrinfo& place) {
  const int yes = 1;
  const int no = 0;
  // A restarted daemon must not wait for its predecessor's closed connections.
  setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  if (place.ai_family == AF_INET6) {
    setsockopt(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof no);
  }
  return bind(descriptor, place.ai_addr, place.ai_addrlen) == 0 &&
         listen(descriptor, SOMAXCONN) == 0;
}

}  // namespace

std::string Address::ToString() const {
  const bool ipv6 = host.find(':') != std::string::npos;
  return (ipv6 ? '[' + host + ']' : host) + ':' + std::to_string(port);
}

std::optional<uint16_t> ParsePort(std::string_view text) {
  uint16_t port = 0;
  const char* const end = text.data() + text.size();
  const auto [stopped_at, error] = std::from_chars(text.data(), end, port);
  if (error != std::errc() || stopped_at != end) return std::nullopt;
  return port;
}

std::optional<Address> ParseAddress(std::string_view text) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::optional<uint16_t> port = ParsePort(text.substr(colon + 1));

  std::string_view host = text.substr(0, colon);
  const bool bracketed = host.size() > 2 && host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  if (!port || host.find_first_of(bracketed ? "[]/ " : "[]/ :") != std::string_view::npos) {
    return std::nullopt;
  }
  return Address{.host = std::string(host), .port = *port};
}

Result<Listener> Listener::Open(const Address& address) {
  const std::string action = "listen on " + address.ToString();
  const addrinfo hints{.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int status = getaddrinfo(address.host.empty() ? nullptr : address.host.c_str(),
                                 std::to_string(address.port).c_str(), &hints, &found);
  if (status != 0) return Error{.message = gai_strerror(status)}.Wrap(action);
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);

  // IPv6's wildcard serves both families. For a name such as localhost, people expect IPv4.
  const int preferred = address.host.empty() ? AF_INET6 : AF_INET;
  std::vector<const addrinfo*> places;
  for (const addrinfo* place = found; place != nullptr; place = place->ai_next) {
    places.insert(place->ai_family == preferred ? places.begin() : places.end(), place);
  }

  int failure = 0;
  for (const addrinfo* place : places) {
    Listener listener(socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (listener.descriptor_ >= 0 && BindAndListen(listener.descriptor_, *place)) return listener;
    failure = errno;
    if (failure == EADDRINUSE) break;
  }
  return Error{.code = failure == EADDRINUSE ? ErrorCode::kAlreadyExists : ErrorCode::kInvalid,
               .message = std::generic_category().message(failure)}
      .Wrap(action);
}

Listener::~Listener() {
  if (descriptor_ >= 0) close(descriptor_);
}

uint16_t Listener::Port() const {
  sockaddr_in6 bound{};  // This also fits an IPv4 address, which has its port in the same place.
  socklen_t size = sizeof bound;
  getsockname(descriptor_, reinterpret_cast<sockaddr*>(&bound), &size);
  return ntohs(bound.sin6_port);
}

}  // namespace kube::metrics
