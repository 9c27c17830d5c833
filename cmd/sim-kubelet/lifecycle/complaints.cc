#include "complaints.h"

namespace deployment_controller::lifecycle {

// hack/test-causes.sh makes a real node write these texts.
std::optional<Complaint> ComplaintAbout(Fault fault) {
  switch (fault) {
    case Fault::kCreate:
      return Complaint{"Failed",
                       "failed to create containerd container: cannot load seccomp profile "
                       R"("/var/lib/kubelet/seccomp/absent.json": )"
                       "open /var/lib/kubelet/seccomp/absent.json: no such file or directory"};
    case Fault::kStart:
      return Complaint{"Failed",
                       "failed to create containerd task: failed to create shim task: OCI runtime "
                       "create failed: runc create failed: unable to start container process: "
                       R"(exec: "/bin/absent": stat /bin/absent: )"
                       "no such file or directory: unknown"};
    case Fault::kLiveness:
      return Complaint{"Unhealthy",
                       "Liveness probe failed: HTTP probe failed with statuscode: 404"};
    case Fault::kReadiness:
      return Complaint{"Unhealthy",
                       "Readiness probe failed: HTTP probe failed with statuscode: 404"};
    case Fault::kVolume:
      return Complaint{
          "FailedMount",
          R"(MountVolume.SetUp failed for volume "data" : configmap "settings" not found)"};
    case Fault::kSandbox:
      return Complaint{
          "FailedCreatePodSandBox",
          "Failed to create pod sandbox: rpc error: code = Unknown desc = failed to "
          "create containerd task: failed to create shim task: OCI runtime create "
          "failed: runc create failed: unable to start container process: error during "
          "container init: write /proc/sys/net/ipv4/ip_local_port_range: "
          "invalid argument: unknown"};
    case Fault::kRefused:
      return Complaint{"SysctlForbidden", R"(forbidden sysctl: "kernel.msgmax" not allowlisted)"};
    case Fault::kEvicted:
      return Complaint{"Evicted", R"(Usage of EmptyDir volume "data" exceeds the limit "4Ki". )"};
    case Fault::kNone:
    case Fault::kPull:
    case Fault::kCrash:
    case Fault::kLateCrash:
    case Fault::kRunsOn:
      break;
  }
  return std::nullopt;
}

}  // namespace deployment_controller::lifecycle
