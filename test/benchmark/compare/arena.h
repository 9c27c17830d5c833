#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "apps/deployment.h"
#include "test/benchmark/compare/figure.h"
#include "test/benchmark/objects/service.h"
#include "test/support/cluster/control_plane.h"

namespace deployment_controller::bench {

struct RateLimit {
  int qps = 0;
  int burst = 0;
};
inline constexpr RateLimit kNeverReached{10'000, 10'000};
inline constexpr RateLimit kDefaultLimit{20, 30};

// A real control plane on which the two controllers take turns, under one account. Throws as
// test/support/cluster does.
class Arena {
 public:
  Arena();

  kube::test::ControlPlane& plane() { return plane_; }

  // A Deployment in a namespace of its own, which starts with no replicas.
  const Service& probe() const { return probe_; }

  // Ends the last controller, edits the probe, and starts the controller of `side`. Returns the
  // seconds from that start until the probe's status shows the edit.
  double StartController(Side side, RateLimit limit);
  void StopController() { controller_.reset(); }
  const kube::test::Process& controller() const { return controller_.value(); }

  // By the apiserver's own records, of all controllers so far. Requests for Events are left out.
  double Requests() const;
  double WritesBesideProbe() const;

  // The methods below are thread-safe.

  // Returns the object as it was stored.
  std::string Create(const kube::api::Resource& resource, const std::string& ns,
                     const std::string& object) const;
  void SetStatus(const kube::api::Resource& resource, const std::string& ns,
                 const std::string& name, const std::string& object) const;
  // A strategic merge patch. Returns the Deployment's new generation.
  int64_t Edit(const Service& service, const std::string& patch) const;

  // The seconds from the start of `action` until a watch of `collection` brings an object that is
  // `awaited`, which is asked on another thread and must not throw.
  double Time(const std::function<void()>& action, const kube::client::Target& collection,
              const std::function<bool(std::string_view)>& awaited) const;

 private:
  const kube::client::Client& admin() const { return plane_.api().client(); }
  kube::test::Command ControllerCommand(Side side, RateLimit limit) const;

  kube::test::ControlPlane plane_;
  const Service probe_;
  kube::test::Account account_;
  int starts_ = 0;
  std::optional<kube::test::Process> controller_;
};

// Gives each side `rounds` turns. They alternate in going first, so that drift favours neither.
void TakeTurns(int rounds, const std::function<void(Side)>& turn);

// Calls `work` for 0 to `count` - 1, on a few threads.
void InParallel(int count, const std::function<void(int)>& work);

}  // namespace deployment_controller::bench
