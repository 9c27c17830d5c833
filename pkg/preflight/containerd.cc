#include "preflight/containerd.h"

#include <algorithm>

namespace deployment_controller::preflight {
namespace {

constexpr std::chrono::minutes kPullTime(15);

bool IsOnLoopback(const std::string& image) {
  const std::string registry = image.substr(0, image.find_first_of(":/"));
  return registry == "localhost" || registry == "127.0.0.1";
}

}  // namespace

std::string FullImageName(std::string image) {
  const size_t at = std::min(image.find('@'), image.size());
  const std::string digest = image.substr(at);
  image.erase(at);

  const size_t slash = image.find('/');
  const bool has_registry = slash != std::string::npos &&
                            (image.find_first_of(".:") < slash || image.starts_with("localhost/"));
  if (!has_registry) image = "docker.io/" + image;
  if (image.starts_with("docker.io/") && std::ranges::count(image, '/') == 1) {
    image.insert(image.find('/'), "/library");
  }

  const size_t tag = image.find(':', image.rfind('/'));
  if (!digest.empty()) return image.substr(0, tag) + digest;
  return tag == std::string::npos ? image + ":latest" : image;
}

kube::Result<bool> Containerd::ServesCri() const {
  // If the plugin is known, ctr prints a heading and one row, whose last cell is the plugin's
  // status.
  const kube::Result<std::string> table = host_.Ask(Ctr({"plugins", "list", "id==cri,type~=grpc"}));
  if (!table) return table.error();
  const std::vector<std::string> cells = Words(*table);
  return !cells.empty() && cells.back() == "ok";
}

kube::Result<std::vector<std::string>> Containerd::Images() const {
  const kube::Result<std::string> names = host_.Ask(Ctr({"images", "list", "--quiet"}));
  if (!names) return names.error();
  return Words(*names);
}

kube::Result<void> Containerd::Pull(const std::string& image) const {
  if (image.starts_with('-')) return kube::Error{.message = "that is no image's name"};

  kube::Result<std::string> pulled = host_.Run(Ctr({"images", "pull", image}), kPullTime);
  // The kubelet's own pulls also allow plain HTTP for a registry on loopback.
  if (!pulled && IsOnLoopback(image) && pulled.error().message.find("HTTPS") != std::string::npos) {
    pulled = host_.Run(Ctr({"images", "pull", "--plain-http", image}), kPullTime);
  }
  if (!pulled) return pulled.error();
  return {};
}

std::vector<std::string> Containerd::Ctr(const std::vector<std::string>& arguments) const {
  std::vector<std::string> argv{"ctr", "--address=" + socket_, "--namespace=k8s.io",
                                "--connect-timeout=3s"};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  return argv;
}

}  // namespace deployment_controller::preflight
