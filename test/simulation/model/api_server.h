#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "kube/util/clock.h"
#include "test/simulation/model/journal.h"
#include "test/simulation/model/records.h"

namespace deployment_controller::simulation {

// Who makes a change, and what to call it in the transcript. Both are literals.
struct Change {
  std::string_view actor;
  std::string_view verb;
};

// The objects of one resource, and the events that the controller's watch has yet to bring.
template <typename Record>
class Table {
 public:
  using Object = decltype(Record::object);
  struct Event {
    enum class Type { kAdded, kUpdated, kDeleted };
    Type type;
    Object object;
  };

  Table(uint64_t& version, Journal& journal) : version_(version), journal_(journal) {}

  Record* Find(std::string_view ns, std::string_view name) {
    for (Record& each : rows) {
      if (each.object.id.name == name && each.object.id.ns == ns) return &each;
    }
    return nullptr;
  }

  // Null if it is gone, even if another has taken its name.
  Record* Find(const kube::api::Uid& uid) {
    for (Record& each : rows) {
      if (each.object.id.uid == uid) return &each;
    }
    return nullptr;
  }

  Record& Add(Record record, const Change& change) {
    const std::string serial = std::to_string(version_ + 1);
    std::string uid = "00000000-0000-4000-8000-000000000000";
    record.object.id.uid =
        kube::api::Uid(uid.replace(uid.size() - serial.size(), serial.size(), serial));
    Publish(Event::Type::kAdded, rows.emplace_back(std::move(record)), change);
    return rows.back();
  }

  // Follows each change to a row's object.
  void Commit(Record& record, const Change& change) {
    Publish(Event::Type::kUpdated, record, change);
  }

  void Remove(Record& record, const Change& change) {
    Publish(Event::Type::kDeleted, record, change);
    rows.remove_if([&](const Record& each) { return &each == &record; });
  }

  std::list<Record> rows;
  std::list<Event> unsent;

 private:
  void Publish(typename Event::Type type, Record& record, const Change& change) {
    record.object.id.version = kube::api::ResourceVersion(std::to_string(++version_));
    unsent.push_back({type, record.object});
    journal_.Note(change.actor, change.verb, ": ", record);
  }

  uint64_t& version_;
  Journal& journal_;
};

// The stored state of the cluster, with admission and defaulting.
class ApiServer {
 public:
  ApiServer(const kube::Clock& clock, Journal& journal)
      : deployments(version_, journal),
        replica_sets(version_, journal),
        pods(version_, journal),
        clock_(clock) {}

  DeploymentRecord& CreateDeployment(DeploymentRecord record, const Change& change);
  // Follows each change to the spec, the annotations or `meaning`.
  void CommitSpec(DeploymentRecord& record, const Change& change);

  ReplicaSetRecord& CreateReplicaSet(const apps::Deployment& owner,
                                     const apps::NewReplicaSet& wanted, const Change& change);
  std::vector<ReplicaSetRecord*> ClaimedBy(const apps::Deployment& deployment);

  // From now on, a sidecar is added to the template of each new ReplicaSet.
  void InstallWebhook() { webhook_ = true; }

  // Every template gains a default, with no event and no new resourceVersion.
  void Upgrade();

  bool upgraded() const { return upgraded_; }
  uint64_t version() const { return version_; }

  Table<DeploymentRecord> deployments;
  Table<ReplicaSetRecord> replica_sets;
  Table<PodRecord> pods;

 private:
  void RenderInto(DeploymentRecord& record) const;

  const kube::Clock& clock_;
  uint64_t version_ = 0;
  bool webhook_ = false;
  bool upgraded_ = false;
};

}  // namespace deployment_controller::simulation
