#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "kube/util/clock.h"
#include "test/simulation/model/journal.h"
#include "test/simulation/model/random.h"
#include "test/simulation/model/records.h"
#include "test/simulation/model/route_records.h"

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

  // Returns null if the object is gone, even if another has taken its name.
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

  // Call it after each change to a row's object.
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

// How apiservers of two versions share the requests during an upgrade.
enum class Turns { kOneVersion, kAtRandom, kStrictly };

// The stored state of the cluster, with admission and defaulting.
class ApiServer {
 public:
  ApiServer(const kube::Clock& clock, Journal& journal, Random& random)
      : deployments(version_, journal),
        replica_sets(version_, journal),
        pods(version_, journal),
        namespaces(version_, journal),
        routes(version_, journal),
        services(version_, journal),
        slices(version_, journal),
        config_maps(version_, journal),
        jobs(version_, journal),
        clock_(clock),
        random_(random) {}

  DeploymentRecord& CreateDeployment(DeploymentRecord record, const Change& change);
  // Call it after each change to the spec, the annotations or `meaning`.
  void CommitSpec(DeploymentRecord& record, const Change& change);

  ReplicaSetRecord& CreateReplicaSet(const apps::Deployment& owner,
                                     const apps::NewReplicaSet& wanted, const Change& change);
  std::vector<ReplicaSetRecord*> ClaimedBy(const apps::Deployment& deployment);
  // Whether the two templates are equal, or one of the Deployment's ReplicaSets stands for both.
  bool SameVersion(const apps::Deployment& deployment, const Template& a, const Template& b);

  std::optional<Plan> PlanFor(const apps::Deployment& deployment);

  // From now on, a sidecar is added to the template of each new ReplicaSet.
  void InstallWebhook() { webhook_ = true; }

  // Every template gains a default, with no event and no new resourceVersion.
  void Upgrade();

  // Until Upgrade is called, an old and a new apiserver both answer.
  void BeginUpgrade(Turns turns) {
    turns_ = turns;
    has_been_mixed_ = true;
  }

  // Whether the newer version answers the next request, or sends the next watch events.
  bool NewerAnswersRequest();
  bool NewerServesWatch() { return mixed() ? random_.Percent(50) : upgraded_; }

  bool mixed() const { return turns_ != Turns::kOneVersion; }
  bool has_been_mixed() const { return has_been_mixed_; }
  bool upgraded() const { return upgraded_; }
  uint64_t version() const { return version_; }

  Table<DeploymentRecord> deployments;
  Table<ReplicaSetRecord> replica_sets;
  Table<PodRecord> pods;
  Table<NamespaceRecord> namespaces;  // A Namespace is listed only once it has had a default.
  Table<HttpRouteRecord> routes;
  Table<ServiceRecord> services;
  Table<SliceRecord> slices;
  Table<ConfigMapRecord> config_maps;
  Table<JobRecord> jobs;

 private:
  void RenderInto(DeploymentRecord& record) const;

  const kube::Clock& clock_;
  Random& random_;
  Turns turns_ = Turns::kOneVersion;
  bool newer_answered_last_ = false;
  uint64_t version_ = 0;
  bool has_been_mixed_ = false;
  bool webhook_ = false;
  bool upgraded_ = false;
};

// These give the object the template that the older or the newer apiserver would send.
void RenderAs(bool upgraded, apps::Deployment& deployment);
void RenderAs(bool upgraded, apps::ReplicaSet& replica_set);
inline void RenderAs(bool /*upgraded*/, auto& /*object_without_template*/) {}

}  // namespace deployment_controller::simulation
