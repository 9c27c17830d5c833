#pragma once

#include <string>
#include <utility>
#include <vector>

#include "kube/util/result.h"
#include "preflight/host.h"

namespace deployment_controller::preflight {

// An image's name as containerd keeps it: "nginx" is "docker.io/library/nginx:latest".
std::string FullImageName(std::string image);

// Talks to containerd through its client ctr, in the namespace that the kubelet uses. Images go by
// their full names.
class Containerd {
 public:
  Containerd(const Host& host, std::string socket) : host_(host), socket_(std::move(socket)) {}

  kube::Result<bool> ServesCri() const;
  kube::Result<std::vector<std::string>> Images() const;
  kube::Result<void> Pull(const std::string& image) const;

 private:
  std::vector<std::string> Ctr(const std::vector<std::string>& arguments) const;

  const Host& host_;
  std::string socket_;
};

}  // namespace deployment_controller::preflight
