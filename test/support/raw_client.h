#pragma once

#include <arpa/inet.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <string>

namespace kube::test {

// A connection to a port on loopback, which sends exactly what it is given.
class RawClient {
 public:
  RawClient(uint16_t port, const std::string& first_words) {
    const timeval timeout{.tv_sec = 30};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    const sockaddr_in server{
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&server), sizeof server), 0);
    send(socket_, first_words.data(), first_words.size(), MSG_NOSIGNAL);
  }
  RawClient(const RawClient&) = delete;
  RawClient& operator=(const RawClient&) = delete;
  ~RawClient() { close(socket_); }

  std::string ReadToEnd() const {
    std::string all;
    std::array<char, 4096> piece{};
    for (ssize_t size = 0; (size = read(socket_, piece.data(), piece.size())) > 0;) {
      all.append(piece.data(), size);
    }
    return all;
  }

  bool StillWaiting() const {
    char byte = 0;
    return recv(socket_, &byte, 1, MSG_DONTWAIT) < 0 && errno == EAGAIN;
  }

 private:
  const int socket_ = socket(AF_INET, SOCK_STREAM, 0);
};

}  // namespace kube::test
