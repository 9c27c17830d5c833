#include "traffic/ports_json.h"

#include "traffic/json_fields.h"

namespace deployment_controller::traffic {
namespace {

void AddPortsOf(const Json& container, VersionPorts& ports) {
  for (const Json& each : Items(container, "ports")) {
    ports.declared.push_back({Text(each, "name"), Number(each, "containerPort", kHighestPort),
                              Text(each, "protocol", "TCP")});
  }
  for (const char* probe : {"readinessProbe", "livenessProbe", "startupProbe"}) {
    for (const char* action : {"httpGet", "tcpSocket", "grpc"}) {
      const Json& call = Member(Member(container, probe), action);
      if (const int64_t port = Number(call, "port", kHighestPort)) ports.probed.insert(port);
      const std::string name = Text(call, "port");
      for (const Json& each : Items(container, "ports")) {
        if (!name.empty() && Text(each, "name") == name)
          ports.probed.insert(Number(each, "containerPort", kHighestPort));
      }
    }
  }
}

}  // namespace

kube::Result<std::pair<std::string, VersionPorts>> PortsOfReplicaSet(std::string_view text) {
  kube::api::Identity id;
  const kube::Result<Json> json = ParseObject(text, id);
  if (!json) return json.error();
  VersionPorts ports{.created = Text(Member(*json, "metadata"), "creationTimestamp")};
  const Json& pod = Member(Member(Member(*json, "spec"), "template"), "spec");
  for (const Json& container : Items(pod, "containers")) AddPortsOf(container, ports);
  // Of the init containers, only sidecars still run when the pod is ready.
  for (const Json& container : Items(pod, "initContainers")) {
    if (Text(container, "restartPolicy") == "Always") AddPortsOf(container, ports);
  }
  return std::pair(id.name, std::move(ports));
}

}  // namespace deployment_controller::traffic
