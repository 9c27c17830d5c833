#include "traffic/ports.h"

#include <algorithm>
#include <string_view>

namespace deployment_controller::traffic {
namespace {

// The work grows with the cube of this.
constexpr size_t kMostPorts = 32;

const ContainerPort* Declaration(const VersionPorts& version, const std::string& target,
                                 const std::string& protocol) {
  const auto found = std::ranges::find_if(version.declared, [&](const ContainerPort& each) {
    return each.protocol == protocol &&
           (each.name == target || std::to_string(each.number) == target);
  });
  return found != version.declared.end() && !target.empty() ? &*found : nullptr;
}

// The ports that `other` has neither by their name nor by their number.
std::vector<ContainerPort> PortsOnlyOf(const VersionPorts& version, const VersionPorts& other,
                                       const std::string& protocol) {
  std::vector<ContainerPort> ports = version.declared;
  std::erase_if(ports, [&](const ContainerPort& each) {
    return each.protocol != protocol || Declaration(other, each.name, protocol) != nullptr ||
           Declaration(other, std::to_string(each.number), protocol) != nullptr;
  });
  return ports;
}

// Finds what one port of the user's Service must target in one version.
class PortFinder {
 public:
  PortFinder(const PortScene& scene, const std::string& name, const std::string& version)
      : scene_(scene),
        name_(name),
        port_(scene.ports.at(name)),
        version_(version),
        is_vital_(scene.routed.contains(port_.number) || scene.ports.size() == 1),
        may_be_used_(is_vital_ || scene.routed.empty()) {}

  void AddTo(PortFit& fit, const Service* twin) const {
    const auto own = scene_.known.find(version_);
    const std::string earlier = TargetIn(twin);
    if (own == scene_.known.end()) return Retarget(earlier, fit);

    const auto* peer = Peer();
    const bool is_older = peer != nullptr && IsOlder(own->second, *peer);
    if (own->second.Has(port_) && !(is_older && IsReassigned(own->second, peer->second))) return;
    // A Service that is older than the version has led to it all along, whatever it declares.
    const std::string& written = scene_.service.ports_written;
    if (is_older && !port_.HasNamedTarget() && !written.empty() && written < own->second.created)
      return;

    const ServicePort kept{port_.number, earlier, port_.protocol};
    const auto has_target = [&](const auto& each) { return each.second.Has(port_); };
    if (earlier != port_.target && (!kept.HasNamedTarget() || own->second.Has(kept)) &&
        std::ranges::any_of(scene_.known, has_target))
      return Retarget(earlier, fit);
    if (peer != nullptr) Compare(own->second, peer->second, is_older, fit);
  }

 private:
  std::string TargetIn(const Service* twin) const {
    if (twin == nullptr) return port_.target;
    const auto found = std::ranges::find_if(twin->ports, [&](const auto& each) {
      return each.second.number == port_.number && each.second.protocol == port_.protocol;
    });
    if (found != twin->ports.end()) return found->second.target;
    return twin->ports.contains(name_) ? twin->ports.at(name_).target : port_.target;
  }

  // Another version that declares the user's target, or null.
  const KnownPorts::value_type* Peer() const {
    for (const std::string& each : scene_.versions) {
      const auto found = scene_.known.find(each);
      if (each != version_ && found != scene_.known.end() &&
          Declaration(found->second, port_.target, port_.protocol) != nullptr)
        return &*found;
    }
    return nullptr;
  }

  bool IsOlder(const VersionPorts& own, const KnownPorts::value_type& peer) const {
    // A template that is released again has its earlier ReplicaSet, so the dates come second.
    if (version_ == scene_.stable || peer.first == scene_.stable) return version_ == scene_.stable;
    if (own.created != peer.second.created) return own.created < peer.second.created;
    return peer.first == scene_.versions.front();
  }

  // Whether the release has given the target's number to a port that had another one before.
  bool IsReassigned(const VersionPorts& own, const VersionPorts& peer) const {
    const ContainerPort* ours = Declaration(own, port_.target, port_.protocol);
    const ContainerPort* namesake =
        Declaration(own, Declaration(peer, port_.target, port_.protocol)->name, port_.protocol);
    return ours != nullptr && namesake != nullptr && namesake->number != ours->number &&
           (ours->name.empty() || ours->name != name_);
  }

  // The number of the port that stands for the peer's, or 0.
  int64_t Counterpart(const VersionPorts& own, const VersionPorts& peer) const {
    const ContainerPort& theirs = *Declaration(peer, port_.target, port_.protocol);
    if (const ContainerPort* namesake = Declaration(own, theirs.name, port_.protocol))
      return namesake->number;
    if (own.Has({port_.number, std::to_string(theirs.number), port_.protocol}))
      return theirs.number;
    const std::vector<ContainerPort> ours = PortsOnlyOf(own, peer, port_.protocol);
    const std::vector<ContainerPort> replacing = PortsOnlyOf(peer, own, port_.protocol);
    if (ours.size() != 1 || replacing.size() != 1 || replacing.front().number != theirs.number)
      return 0;
    // Beside other ports, one with another name and another number may have another purpose.
    const bool lacks_name = ours.front().name.empty() || theirs.name.empty();
    return is_vital_ || (may_be_used_ && lacks_name) ? ours.front().number : 0;
  }

  void Compare(const VersionPorts& own, const VersionPorts& peer, bool is_older,
               PortFit& fit) const {
    const int64_t number = Counterpart(own, peer);
    // A release may only correct a wrong declaration, and the user's number then works for both
    // versions. So only a port that has answered probes may take its place.
    if (number != 0 && (port_.HasNamedTarget() || (is_older && own.probed.contains(number))))
      return Retarget(std::to_string(number), fit);
    if (!may_be_used_) return;
    const bool has_other = number != 0 || !PortsOnlyOf(own, peer, port_.protocol).empty() ||
                           (is_vital_ && port_.HasNamedTarget());
    // The user may still edit the Service, so a new version's declaration is not put in its place.
    if (!is_older) {
      if (has_other) fit.missed = port_.target;
      return;
    }
    // A release may just declare a port that the pods have always had.
    const Service& service = scene_.service;
    const bool is_unedited = !service.created.empty() && service.ports_written == service.created &&
                             service.created < peer.created && !port_.HasNamedTarget();
    if (!is_unedited && (has_other || scene_.ports.size() == 1)) fit.doubted = port_.target;
  }

  void Retarget(const std::string& target, PortFit& fit) const {
    if (target == port_.target) return;
    fit.targets.Set(name_, target);
    if (may_be_used_) fit.missed = port_.target;
  }

  const PortScene& scene_;
  const std::string& name_;
  const ServicePort& port_;
  const std::string& version_;
  const bool is_vital_;  // Requests surely take this port.
  const bool may_be_used_;
};

}  // namespace

bool VersionPorts::Has(const ServicePort& port) const {
  const auto is_target = [&](int64_t number) { return std::to_string(number) == port.target; };
  return Declaration(*this, port.target, port.protocol) != nullptr ||
         (port.protocol == "TCP" && std::ranges::any_of(probed, is_target));
}

PortFit FitPorts(const PortScene& scene, const std::string& version, const Service* twin) {
  const auto has_too_many = [](const auto& each) {
    return each.second.declared.size() > kMostPorts;
  };
  if (scene.ports.size() > kMostPorts || std::ranges::any_of(scene.known, has_too_many)) return {};
  PortFit fit;
  for (const auto& [name, port] : scene.ports) PortFinder(scene, name, version).AddTo(fit, twin);
  return fit;
}

apps::StringMap TargetsToChange(const Service& service, const ServicePorts& ports,
                                const PortFit& fit) {
  apps::StringMap changes;
  for (const auto& [name, port] : ports) {
    const std::string_view wanted = fit.targets.Find(name).value_or(port.target);
    if (wanted != service.ports.at(name).target) changes.Set(name, wanted);
  }
  return changes;
}

}  // namespace deployment_controller::traffic
