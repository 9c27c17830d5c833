#include "preflight/controller_probe.h"

#include <absl/strings/str_join.h>

#include <random>
#include <thread>

#include "apps/field_manager.h"
#include "kube/util/wait.h"
#include "preflight/messages.h"
#include "preflight/permissions.h"

namespace deployment_controller::preflight {
namespace {

using namespace std::chrono_literals;

constexpr kube::api::Resource kProbeResource{"apps", "v1", "deployments", "Deployment"};
constexpr kube::Duration kAnswerTime = 5s;
constexpr int kMaxProbes = 5;
// Together with the time-out of the create, these fit into the time that preflight has to end after
// a signal.
constexpr kube::Duration kDeleteTime = 5s;
constexpr kube::Duration kDeleteRetryTime = 8s;

Finding CannotTell(const std::string& why, const std::string& remedy) {
  return Warning("cannot tell whether another Deployment controller is active: " + why, remedy);
}

// Returns the field manager that wrote the probe's status, or an empty string if none does in time.
kube::Result<std::string> AwaitObserver(const kube::client::Client& client,
                                        const kube::client::Target& probe,
                                        const std::stop_token& stop) {
  const kube::SteadyTime deadline = kube::SystemClock().Steady() + kAnswerTime;
  while (true) {
    const bool last_look = kube::SystemClock().Steady() >= deadline;
    kube::Result<std::string> deployment =
        client.Get(probe, {.stop = stop, .timeout = kRequestTime});
    if (!deployment) return deployment;
    if (std::string observer = WhoObserved(*deployment); last_look || !observer.empty()) {
      return observer;
    }
    if (!kube::wait::Sleep(100ms, stop))
      return kube::Error{kube::ErrorCode::kCancelled, "interrupted"};
  }
}

Findings CheckObserver(const kube::Result<std::string>& observer, Mode mode) {
  if (!observer) return {CannotTell(observer.error().message, "run preflight again")};

  if (mode == Mode::kObserve) {
    if (!observer->empty()) return {};
    return {Warning("no Deployment controller is active, and observe mode rolls nothing out",
                    "use --mode=manage")};
  }
  // Another copy of this daemon is not a conflict, because the Lease decides which copy works.
  if (observer->empty() || *observer == apps::kFieldManager) return {};
  return {Failure("another Deployment controller is active: " + *observer,
                  "add -deployment to the --controllers list of kube-controller-manager, or use "
                  "--mode=observe")};
}

// Whether the server has certainly not acted.
bool WasRefused(const kube::Error& error) {
  return error.http_status >= 400 && error.http_status < 500;
}

// `seen` says that the probe is known to have been created. If it is false, the create got no
// answer and may still go through, so a 404 does not prove that the probe is gone.
kube::Result<void> DeleteProbe(const kube::client::Client& client,
                               const kube::client::Target& probe, bool seen) {
  const kube::SteadyTime deadline = kube::SystemClock().Steady() + kDeleteRetryTime;
  while (true) {
    kube::Result<void> deleted = client.Delete(probe, {}, {.timeout = kDeleteTime});
    if (deleted) return {};
    const kube::Error& error = deleted.error();
    if (error.code == kube::ErrorCode::kNotFound && seen) return {};

    const bool retryable = !WasRefused(error) || error.code == kube::ErrorCode::kNotFound ||
                           error.code == kube::ErrorCode::kTooManyRequests;
    if (!retryable || kube::SystemClock().Steady() >= deadline) return deleted;
    std::this_thread::sleep_for(500ms);
  }
}

struct ProbeOutcome {
  Findings findings;
  bool ours_answered = false;
};

ProbeOutcome Probe(const kube::client::Client& client, Mode mode, const std::string& ns,
                   const std::stop_token& stop) {
  // We choose the name and let the create run to its end, so that the delete finds the probe even
  // if the reply is lost or a signal comes.
  const kube::client::Target probe{
      kProbeResource, ns,
      "deployment-controller-preflight-" + std::to_string(std::random_device()())};
  const kube::Result<std::string> created = client.Create(
      {kProbeResource, ns}, EncodeProbeDeployment(probe.name), {.timeout = kRequestTime});
  // Nobody else uses that name, so AlreadyExists means that a proxy sent our create twice.
  const bool exists = created || created.error().code == kube::ErrorCode::kAlreadyExists;
  if (!exists && WasRefused(created.error())) {
    return {.findings = {CannotTell(created.error().message,
                                    "choose a --namespace that accepts a paused Deployment")}};
  }
  const kube::Result<std::string> observer = exists ? AwaitObserver(client, probe, stop) : created;
  Findings findings = CheckObserver(observer, mode);

  if (const kube::Result<void> deleted = DeleteProbe(client, probe, exists); !deleted) {
    findings.push_back({.severity = Severity::kWarning,
                        .problem = deleted.error().Wrap("the probe may be left behind").message,
                        .remedy = "run kubectl delete deployment -n " + ns + ' ' + probe.name,
                        .despite_interrupt = true});
  }
  return {.findings = std::move(findings),
          .ours_answered = observer && *observer == apps::kFieldManager};
}

}  // namespace

Findings CheckBuiltInController(const kube::client::Client& client, Mode mode,
                                const std::string& ns, const std::stop_token& stop) {
  if (mode == Mode::kShadow) return {};

  // Create no probe unless we are also allowed to delete it.
  const auto denied =
      DeniedVerbs(client, {"apps", "deployments", "", {"create", "get", "delete"}, ns}, stop);
  if (!denied) return {CannotTell(denied.error().message, "run preflight again")};
  if (!denied->empty()) {
    return {
        CannotTell("may not " + absl::StrJoin(*denied, ", ") + " deployments in namespace " + ns,
                   "run preflight once as an administrator")};
  }

  // A probe shows only the controller that answers first. If that is a copy of this daemon, another
  // controller may be active too, so probe again.
  ProbeOutcome outcome = Probe(client, mode, ns, stop);
  for (int made = 1; mode == Mode::kManage && made < kMaxProbes; ++made) {
    if (!outcome.ours_answered || !outcome.findings.empty() || stop.stop_requested()) break;
    outcome = Probe(client, mode, ns, stop);
  }
  return outcome.findings;
}

}  // namespace deployment_controller::preflight
