#include "test/simulation/model/route_records.h"

#include "apps/meta.h"

namespace deployment_controller::simulation {

int32_t ShareOf(const Shares& shares, const std::string& service) {
  const auto found = shares.find(service);
  return found != shares.end() ? found->second : 0;
}

int32_t ShareByPods(const Shares& shares) {
  int32_t left = 1000;
  for (const auto& [version, share] : shares) left -= share;
  return left > 1 ? left : 0;  // The shares are rounded down.
}

bool IsTwin(const std::string& service) {
  return service.starts_with(std::string(kUsersService) + '-');
}

std::string TwinOf(const apps::ReplicaSet& version) {
  return (std::string(kUsersService) + '-').append(version.labels.Get(apps::kHashLabel));
}

Shares SharesIn(const traffic::Route& route) {
  int64_t total = 0;
  for (const traffic::Backend& each : route.rules.front().backends) {
    if (each.service == kUsersService || IsTwin(each.service)) total += each.weight.value_or(1);
  }
  Shares shares;
  for (const traffic::Backend& each : route.rules.front().backends) {
    if (IsTwin(each.service))
      shares[each.service] = static_cast<int32_t>(int64_t{each.weight.value_or(1)} * 1000 / total);
  }
  return shares;
}

std::set<std::string> TestedIn(const traffic::Route& route) {
  std::set<std::string> twins;
  for (const traffic::TestersRule& each : route.testers) twins.insert(each.twin());
  return twins;
}

std::ostream& operator<<(std::ostream& out, const HttpRouteRecord& record) {
  const traffic::Route& route = record.object;
  out << "HTTPRoute " << route.id.Key() << '@' << route.id.version.text()
      << " gen=" << route.generation;
  for (const traffic::Backend& each : route.rules.front().backends) {
    out << ' ' << each.service;
    if (each.weight) out << '=' << *each.weight;
  }
  out << " rules=" << route.rules.size() << (route.records.empty() ? "" : " recorded");
  for (const std::string& twin : TestedIn(route)) out << " testers=" << twin;
  const traffic::ParentReport& report = route.parents.front();
  return out << " | accepted=" << report.generation.value_or(0)
             << (report.unresolved.empty() ? "" : " unresolved");
}

std::ostream& operator<<(std::ostream& out, const ServiceRecord& record) {
  const traffic::Service& service = record.object;
  return out << "Service " << service.id.Key() << '@' << service.id.version.text()
             << " hash=" << service.selector.Get(apps::kHashLabel)
             << (service.records.empty() ? "" : " recorded");
}

std::ostream& operator<<(std::ostream& out, const SliceRecord& record) {
  return out << "Endpoints " << record.object.id.Key() << " | ready=" << record.object.pods.size();
}

}  // namespace deployment_controller::simulation
