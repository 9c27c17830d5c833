#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "test/support/cluster/api.h"
#include "test/support/cluster/files.h"
#include "test/support/cluster/process.h"

namespace kube::test {

// A ServiceAccount, and what a program needs to act as it.
struct Account {
  std::string ns;
  std::string name;
  std::string token;
  std::string kubeconfig;  // Its context's namespace is `ns`.
};

// Both in PEM.
struct ClientCertificate {
  std::string certificate;
  std::string key;
};

// One finished request that could change something, whether or not it succeeded.
struct AuditedWrite {
  std::string verb;
  std::string resource;  // With any subresource: "deployments/status".
  std::string name;
  int http_status = 0;
};

// A further apiserver on a control plane's etcd.
struct ExtraApiserver {
  int port = 0;
  Api api;  // As the administrator.
};

// A real etcd and kube-apiserver on loopback, with TLS and RBAC. Their programs come from PATH.
// Everything that it starts ends with it.
class ControlPlane {
 public:
  // Returns once the apiserver is ready. Kubernetes' programs come from `release`, a folder, if
  // that is given.
  explicit ControlPlane(std::filesystem::path release = {});

  const Api& api() const { return *api_; }  // As the administrator.
  const std::string& admin_kubeconfig() const { return admin_kubeconfig_; }
  const TempDir& folder() const { return folder_; }
  int port() const { return port_; }
  std::string server() const;

  // Self-signed for 127.0.0.1, so it is its own CA, and a test's servers may use it too.
  std::string certificate_file() const { return folder_ / "server.crt"; }
  std::string key_file() const { return folder_ / "server.key"; }

  // kubectl, as the administrator.
  Command Kubectl(const std::vector<std::string>& arguments) const;

  // kube-controller-manager, as the administrator, with only the given controllers: "replicaset".
  Command ControllerManager(const std::string& controllers) const;

  // Starts one from the folder `release`, with the same certificate and users as the first, and
  // returns once it is ready.
  ExtraApiserver AddApiserver(const std::filesystem::path& release,
                              const std::vector<std::string>& flags);

  // Runs pods: the ReplicaSet controller, kube-scheduler and sim-kubelet.
  void StartNode();
  // Where sim-kubelet then serves the metrics of its pods.
  int pod_metrics_port() const { return pod_metrics_port_; }

  // Starts a process that ends with the control plane, and logs to `name`.log in its folder.
  Process& Start(const std::string& name, const Command& command);

  void CreateNamespace(const std::string& name) const;

  // It has no rights until a role is bound to it.
  Account CreateAccount(const std::string& ns, const std::string& name) const;

  // Returns once the apiserver takes this certificate for `account`, and no earlier one for
  // anybody.
  ClientCertificate TrustNewCertificate(const Account& account) const;

  // Whether the apiserver knows `user`, a kubeconfig's "user" object.
  bool Authenticates(const Json& user) const;

  // Writes a kubeconfig for this cluster into the folder. `user` is its "user" object.
  std::string WriteKubeconfig(const std::string& name, const Json& user,
                              const std::string& ns = "default") const;

  // From the apiserver's audit log. A read is a path with its query, and watches are left out.
  std::vector<AuditedWrite> WritesBy(const Account& account) const;
  std::vector<std::string> ReadsBy(const Account& account) const;

  // Kills the apiserver. The methods up to StartApiserver are for the time between.
  void StopApiserver();
  void UseRelease(std::filesystem::path release) { release_ = std::move(release); }
  void ReplaceServerCertificate() const;  // The earlier one does not vouch for the new one.
  void SaveEtcd();
  void RestoreEtcd();
  void StartApiserver();

 private:
  void StartEtcd();
  std::vector<Json> AuditOf(const Account& account, bool reads) const;
  Command Apiserver(const std::filesystem::path& release, int port) const;

  TempDir folder_;
  std::filesystem::path release_;
  int port_;
  int etcd_port_;
  int etcd_peer_port_;
  int pod_metrics_port_ = 0;
  std::string admin_kubeconfig_;
  std::unique_ptr<const Api> api_;
  std::unique_ptr<Process> etcd_;
  std::unique_ptr<Process> apiserver_;
  std::vector<std::unique_ptr<Process>> others_;
};

}  // namespace kube::test
