#include "preflight/controller_probe.h"

#include <random>

#include "kube/util/wait.h"
#include "preflight/messages.h"
#include "preflight/permissions.h"

namespace kube::preflight {
namespace {

using namespace std::chrono_literals;

constexpr api::Resource kProbeResource{"apps", "v1", "deployments", "Deployment"};
constexpr std::string_view kFieldManager = "deployment-controller";
constexpr Duration kAnswerTime = 5s;
constexpr Duration kProbeCallTime = 10s;

Finding CannotTell(const std::string& why, const std::string& remedy) {
  return Warning("cannot tell whether another Deployment controller is active: " + why, remedy);
}

// Empty if nobody answers in time.
Result<std::string> AwaitObserver(const client::Client& client, const client::Target& probe,
                                  const std::stop_token& stop) {
  const SteadyTime deadline = SystemClock().Steady() + kAnswerTime;
  while (true) {
    const bool last_look = SystemClock().Steady() >= deadline;
    Result<std::string> deployment = client.Get(probe, {.stop = stop, .timeout = kProbeCallTime});
    if (!deployment) return deployment;
    if (std::string observer = WhoObserved(*deployment); last_look || !observer.empty()) {
      return observer;
    }
    if (!wait::Sleep(100ms, stop)) return Error{ErrorCode::kCancelled, "interrupted"};
  }
}

Findings JudgeObserver(const Result<std::string>& observer, controller::Mode mode) {
  if (!observer) return {CannotTell(observer.error().message, "run preflight again")};

  if (mode == controller::Mode::kObserve) {
    if (!observer->empty()) return {};
    return {Warning("no Deployment controller is active, and observe mode rolls nothing out",
                    "use --mode=manage")};
  }
  // Another replica of ours is no rival: the Lease decides between us.
  if (observer->empty() || *observer == kFieldManager) return {};
  return {Failure("another Deployment controller is active: " + *observer,
                  "run kube-controller-manager with --controllers=*,-deployment, or use "
                  "--mode=observe")};
}

}  // namespace

Findings CheckBuiltInController(const client::Client& client, controller::Mode mode,
                                const std::string& ns, const std::stop_token& stop) {
  if (mode == controller::Mode::kShadow) return {};

  // Never make what we could not take away.
  const auto denied =
      DeniedVerbs(client, {"apps", "deployments", "", {"create", "get", "delete"}, ns}, stop);
  if (!denied) return {CannotTell(denied.error().message, "run preflight again")};
  if (!denied->empty()) {
    return {CannotTell("may not " + CommaSeparated(*denied) + " deployments in namespace " + ns,
                       "run preflight once as an administrator")};
  }

  // We choose the name and let the create run to its end, so that the delete finds the probe even
  // if the reply is lost or a signal comes.
  const client::Target probe{
      kProbeResource, ns,
      "deployment-controller-preflight-" + std::to_string(std::random_device()())};
  const Result<std::string> created = client.Create(
      {kProbeResource, ns}, EncodeProbeDeployment(probe.name), {.timeout = kProbeCallTime});
  Findings findings =
      created ? JudgeObserver(AwaitObserver(client, probe, stop), mode)
              : Findings{CannotTell(created.error().message,
                                    "choose a --namespace that accepts a paused Deployment")};

  const Result<void> deleted = client.Delete(probe, {}, {.timeout = kProbeCallTime});
  if (!deleted && deleted.error().code != ErrorCode::kNotFound) {
    findings.push_back(Warning(deleted.error().Wrap("the probe may be left behind").message,
                               "run kubectl delete deployment -n " + ns + ' ' + probe.name));
  }
  return findings;
}

}  // namespace kube::preflight
