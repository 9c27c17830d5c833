#include "test/benchmark/scale/replay_server.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <protozero/varint.hpp>

#include "test/benchmark/objects/message.h"
#include "test/support/cluster/loopback.h"

namespace deployment_controller::bench {
namespace {

constexpr std::string_view kProtobufMagic{"k8s\0", 4};

// The body ends with the connection.
constexpr std::string_view kStreamHead =
    "HTTP/1.1 200 OK\r\nConnection: close\r\n"
    "Content-Type: application/vnd.kubernetes.protobuf\r\n\r\n";

std::optional<Kind> KindAt(std::string_view target) {
  const std::string_view path = target.substr(0, target.find('?'));
  if (path == "/apis/apps/v1/deployments") return Kind::kDeployment;
  if (path == "/apis/apps/v1/replicasets") return Kind::kReplicaSet;
  if (path == "/api/v1/pods") return Kind::kPod;
  if (path == "/api/v1/namespaces") return Kind::kNamespace;
  if (path == "/api/v1/configmaps") return Kind::kConfigMap;
  return std::nullopt;
}

std::optional<int64_t> NumberInQuery(const std::string& target, const std::string& name) {
  const size_t at = std::min(target.find('?' + name + '='), target.find('&' + name + '='));
  if (at == std::string::npos) return std::nullopt;
  return std::stoll(target.substr(at + name.size() + 2));
}

// What goes before an envelope's content of `size` bytes.
std::string EnvelopeHead(size_t size) {
  constexpr char kContentTag = 2 << 3 | 2;
  std::string head = std::string(kProtobufMagic) + kContentTag;
  protozero::write_varint(std::back_inserter(head), size);
  return head;
}

std::string WatchFrame(std::string_view type, const std::string& object) {
  const Message event =
      Message().Add(1, type).Add(2, Message().Add(1, EnvelopeHead(object.size()) + object));
  std::string frame;
  for (const unsigned shift : {24, 16, 8, 0}) {
    frame += static_cast<char>(event.bytes().size() >> shift);
  }
  return frame + event.bytes();
}

}  // namespace

ReplayServer::ReplayServer(MadeUpCluster cluster)
    : cluster_(cluster),
      server_([this](const kube::test::HttpRequest& request, kube::test::Stream& reply) {
        Handle(request, reply);
      }) {}

ReplayServer::~ReplayServer() { Expire(); }

std::string ReplayServer::url() const {
  return "http://" + kube::test::LoopbackAddress(server_.port());
}

void ReplayServer::Expire() {
  const kube::MutexLock lock(mutex_);
  ++epoch_;
  watches_ = 0;
  changed_.notify_all();
}

bool ReplayServer::AllWatched() const {
  const kube::MutexLock lock(mutex_);
  return watches_ >= (cluster_.ReleasesConfig() ? 5 : 4);
}

void ReplayServer::TouchDeployments(int count) {
  const kube::MutexLock lock(mutex_);
  touches_asked_ += count;
  changed_.notify_all();
}

std::vector<std::string> ReplayServer::OtherRequests() const {
  const kube::MutexLock lock(mutex_);
  return other_requests_;
}

void ReplayServer::Handle(const kube::test::HttpRequest& request, kube::test::Stream& reply) {
  const std::optional<Kind> kind = KindAt(request.target);
  if (request.method == "GET" && request.target.starts_with("/apis/gateway.networking.k8s.io/")) {
    reply.Write(kube::test::FormatReply(404, "", "this cluster has no Gateway API"));
  } else if (request.method == "GET" && request.target.starts_with("/api/v1/services?")) {
    reply.Write(kube::test::FormatReply(403, "", "the daemon lacks the role for routes"));
  } else if (!kind || request.method != "GET" ||
             (kind == Kind::kConfigMap && !cluster_.ReleasesConfig())) {
    const kube::MutexLock lock(mutex_);
    other_requests_.push_back(request.method + ' ' + request.target + ' ' + request.body);
    reply.Write(kube::test::FormatReply(403, "", "this server only lists and watches"));
  } else if (request.target.find("watch=") != std::string::npos) {
    Watch(*kind, NumberInQuery(request.target, "resourceVersion").value_or(0), reply);
  } else {
    List(*kind, request.target, reply);
  }
}

void ReplayServer::List(Kind kind, const std::string& target, kube::test::Stream& reply) const {
  kube::MutexLock lock(mutex_);
  const int epoch = epoch_;
  lock.unlock();

  // An apiserver that may answer from its cache ignores the limit.
  const int count = cluster_.Count(kind);
  const bool whole = NumberInQuery(target, "resourceVersion") == 0;
  const int64_t limit = whole ? count : NumberInQuery(target, "limit").value_or(count);
  const int first = NumberInQuery(target, "continue").value_or(0);
  const int end = std::min<int64_t>(first + limit, count);

  Message metadata = Message().Add(2, std::to_string(MadeUpCluster::VersionOfEpoch(epoch)));
  if (end < count) metadata.Add(3, std::to_string(end));
  const Message opening = Message().Add(1, metadata);
  const auto item = [&](int index) {
    return Message().Add(2, cluster_.Object(kind, index, epoch));
  };

  // The size comes first, and making the items twice spares holding a gigabyte of them.
  size_t size = opening.bytes().size();
  for (int index = first; index < end; ++index) size += item(index).bytes().size();
  reply.Write(std::string(kStreamHead) + EnvelopeHead(size) + opening.bytes());
  for (int index = first; index < end; ++index) reply.Write(item(index).bytes());
}

void ReplayServer::Watch(Kind kind, int64_t from, kube::test::Stream& reply) {
  reply.Write(kStreamHead);
  kube::MutexLock lock(mutex_);
  const auto current = [&]() KUBE_REQUIRES(mutex_) {
    return from >= MadeUpCluster::VersionOfEpoch(epoch_);
  };
  if (current()) ++watches_;
  while (current()) {
    if (kind != Kind::kDeployment || touches_sent_ == touches_asked_) {
      changed_.wait(lock);
      continue;
    }
    const int touch = touches_sent_++;
    const int64_t version = MadeUpCluster::VersionOfEpoch(epoch_) + touches_sent_;
    lock.unlock();
    reply.Write(
        WatchFrame("MODIFIED", cluster_.TouchedDeployment(touch % cluster_.deployments, version)));
    lock.lock();
  }
  const Message gone =
      Message().Add(2, "Failure").Add(3, "too old resource version").Add(4, "Expired").Add(6, 410);
  reply.Write(WatchFrame("ERROR", gone.bytes()));
}

}  // namespace deployment_controller::bench
