#include "test/support/cluster/control_plane.h"

#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>

#include "test/support/cluster/eventually.h"
#include "test/support/cluster/loopback.h"
#include "test/support/cluster/programs.h"

namespace kube::test {
namespace {

constexpr std::string_view kAuditPolicy = R"(
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- level: Metadata
  userGroups: ["system:serviceaccounts"]
  verbs: [get, list, create, update, patch, delete, deletecollection]
)";

void ThrowIfEnded(Process& process) {
  if (process.ExitCode())
    throw std::runtime_error("the control plane failed:\n" + process.LogTail());
}

void AwaitApiserver(Process& apiserver, const Api& api) {
  const auto ready = [&] {
    ThrowIfEnded(apiserver);
    return static_cast<bool>(api.client().GetPath("/readyz"));
  };
  Await("kube-apiserver", ready, 3 * kPatience);
}

// Self-signed, so each is its own CA.
void MakeCertificate(const std::string& subject, const std::string& certificate_file,
                     const std::string& key_file) {
  OutputOf({{"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-subj", subject, "-addext", "subjectAltName=IP:127.0.0.1", "-keyout",
             key_file, "-out", certificate_file}});
}

std::string UserName(const Account& account) {
  return "system:serviceaccount:" + account.ns + ":" + account.name;
}

}  // namespace

ControlPlane::ControlPlane(std::filesystem::path release)
    : release_(std::move(release)),
      port_(FreePort()),
      etcd_port_(FreePort()),
      etcd_peer_port_(FreePort()) {
  ReplaceServerCertificate();
  MakeCertificate("/CN=tokens", folder_ / "tokens.crt", folder_ / "tokens.key");
  MakeCertificate("/CN=nobody", folder_ / "clients.crt", folder_ / "client.key");
  std::string token = OutputOf({{"openssl", "rand", "-hex", "16"}});
  token.pop_back();
  folder_.Write("tokens.csv", token + ",admin,admin,system:masters\n");
  folder_.Write("audit.yaml", kAuditPolicy);
  admin_kubeconfig_ = WriteKubeconfig("admin", {{"token", token}});
  api_ = std::make_unique<Api>(admin_kubeconfig_);

  StartEtcd();
  // The apiserver's history then starts after version 1, so a watch from there has expired.
  OutputOf({{"etcdctl", "--endpoints=" + LoopbackAddress(etcd_port_), "put", "earlier", "data"}});
  StartApiserver();
}

std::string ControlPlane::server() const { return "https://" + LoopbackAddress(port_); }

void ControlPlane::StartEtcd() {
  const std::string clients = "http://" + LoopbackAddress(etcd_port_);
  const std::string peers = "http://" + LoopbackAddress(etcd_peer_port_);
  etcd_ = std::make_unique<Process>(
      Command{{"etcd", "--data-dir=" + folder_ / "etcd", "--unsafe-no-fsync",
               "--listen-client-urls=" + clients, "--advertise-client-urls=" + clients,
               "--listen-peer-urls=" + peers, "--initial-advertise-peer-urls=" + peers,
               "--initial-cluster=default=" + peers}},
      folder_ / "etcd.log");
  Await("etcd", [this] {
    ThrowIfEnded(*etcd_);
    return HttpGet(etcd_port_, "/health").status == 200;
  });
}

Command ControlPlane::Apiserver(const std::filesystem::path& release, int port) const {
  return {{release / "kube-apiserver", "--etcd-servers=http://" + LoopbackAddress(etcd_port_),
           "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
           "--secure-port=" + std::to_string(port), "--endpoint-reconciler-type=none",
           "--service-cluster-ip-range=10.0.0.0/24", "--tls-cert-file=" + certificate_file(),
           "--tls-private-key-file=" + key_file(), "--authorization-mode=RBAC",
           "--client-ca-file=" + folder_ / "clients.crt",
           "--token-auth-file=" + folder_ / "tokens.csv", "--service-account-issuer=" + server(),
           "--service-account-key-file=" + folder_ / "tokens.crt",
           "--service-account-signing-key-file=" + folder_ / "tokens.key",
           // Both wait for controllers that do not run here.
           "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
           "--audit-policy-file=" + folder_ / "audit.yaml",
           "--audit-log-path=" + folder_ / "audit.log", "--audit-log-maxsize=0"}};
}

void ControlPlane::StartApiserver() {
  apiserver_ =
      std::make_unique<Process>(Apiserver(release_, port_), folder_ / "kube-apiserver.log");
  AwaitApiserver(*apiserver_, *api_);
}

ExtraApiserver ControlPlane::AddApiserver(const std::filesystem::path& release,
                                          const std::vector<std::string>& flags) {
  const int port = FreePort();
  const std::string name = "kube-apiserver-" + std::to_string(port);
  Command command = Apiserver(release, port);
  command.argv.insert(command.argv.end(), flags.begin(), flags.end());

  Json config = Json::parse(ReadFile(admin_kubeconfig_));
  config["clusters"][0]["cluster"]["server"] = "https://" + LoopbackAddress(port);
  ExtraApiserver extra{port, Api(folder_.Write(name + ".kubeconfig", config.dump()))};
  AwaitApiserver(Start(name, command), extra.api);
  return extra;
}

void ControlPlane::StopApiserver() { apiserver_.reset(); }

void ControlPlane::ReplaceServerCertificate() const {
  MakeCertificate("/CN=apiserver", certificate_file(), key_file());
}

void ControlPlane::SaveEtcd() {
  etcd_->Terminate();
  std::filesystem::remove_all(folder_ / "etcd.saved");
  std::filesystem::copy(folder_ / "etcd", folder_ / "etcd.saved",
                        std::filesystem::copy_options::recursive);
  StartEtcd();
}

void ControlPlane::RestoreEtcd() {
  etcd_.reset();
  std::filesystem::remove_all(folder_ / "etcd");
  std::filesystem::rename(folder_ / "etcd.saved", folder_ / "etcd");
  StartEtcd();
}

Command ControlPlane::Kubectl(const std::vector<std::string>& arguments) const {
  Command command{{release_ / "kubectl", "--kubeconfig=" + admin_kubeconfig_,
                   "--cache-dir=" + folder_ / "kubectl"}};
  command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
  return command;
}

Command ControlPlane::ControllerManager(const std::string& controllers) const {
  return {{release_ / "kube-controller-manager", "--kubeconfig=" + admin_kubeconfig_,
           "--controllers=" + controllers, "--leader-elect=false", "--secure-port=0",
           "--kube-api-qps=500", "--kube-api-burst=500"}};
}

void ControlPlane::StartNode() {
  const std::string as_admin = "--kubeconfig=" + admin_kubeconfig_;
  Start("replicaset-controller", ControllerManager("replicaset"));
  Start("kube-scheduler",
        {{release_ / "kube-scheduler", as_admin, "--leader-elect=false", "--secure-port=0"}});
  pod_metrics_port_ = FreePort();
  Start("sim-kubelet", {{BuiltProgram("sim-kubelet"), as_admin, "--node-name=node",
                         "--metrics-bind-address=" + LoopbackAddress(pod_metrics_port_)}});
}

Process& ControlPlane::Start(const std::string& name, const Command& command) {
  return *others_.emplace_back(std::make_unique<Process>(command, folder_ / (name + ".log")));
}

void ControlPlane::CreateNamespace(const std::string& name) const {
  api_->Create({kNamespaces}, {{"metadata", {{"name", name}}}});
}

Account ControlPlane::CreateAccount(const std::string& ns, const std::string& name) const {
  api_->Create({kServiceAccounts, ns}, {{"metadata", {{"name", name}}}});
  const Json request = {{"apiVersion", "authentication.k8s.io/v1"},
                        {"kind", "TokenRequest"},
                        {"spec", {{"expirationSeconds", 7 * 24 * 3600}}}};
  const std::string token =
      TextAt(api_->Create({kServiceAccounts, ns, name, "token"}, request), "/status/token");
  return {.ns = ns,
          .name = name,
          .token = token,
          .kubeconfig = WriteKubeconfig(ns + "." + name, {{"token", token}}, ns)};
}

ClientCertificate ControlPlane::TrustNewCertificate(const Account& account) const {
  const std::string certificate = folder_ / "client.crt";
  const std::string key = folder_ / "client.key";
  MakeCertificate("/O=system:serviceaccounts/CN=" + UserName(account), certificate, key);

  // The apiserver follows this file, and checks each request by it, also on an open connection.
  folder_.Write("clients.crt", ReadFile(certificate));
  Await("the apiserver to trust a certificate", [&] {
    return Authenticates({{"client-certificate", certificate}, {"client-key", key}});
  });
  return {ReadFile(certificate), ReadFile(key)};
}

bool ControlPlane::Authenticates(const Json& user) const {
  // Every known user may read this, and no anonymous one.
  const auto reply = Api(WriteKubeconfig("asking", user)).client().GetPath("/api");
  if (reply || reply.error().code == ErrorCode::kUnauthorized) return static_cast<bool>(reply);
  throw std::runtime_error(reply.error().message);
}

std::string ControlPlane::WriteKubeconfig(const std::string& name, const Json& user,
                                          const std::string& ns) const {
  const auto only = [](const char* kind, const Json& entry) {
    return Json::array({{{"name", "test"}, {kind, entry}}});
  };
  const Json config = {
      {"apiVersion", "v1"},
      {"kind", "Config"},
      {"current-context", "test"},
      {"clusters",
       only("cluster", {{"server", server()}, {"certificate-authority", certificate_file()}})},
      {"users", only("user", user)},
      {"contexts", only("context", {{"cluster", "test"}, {"user", "test"}, {"namespace", ns}})}};
  return folder_.Write(name + ".kubeconfig", config.dump(2));
}

std::vector<Json> ControlPlane::AuditOf(const Account& account, bool reads) const {
  const std::string user = '"' + UserName(account) + '"';
  std::vector<Json> records;
  std::istringstream log(ReadFile(folder_ / "audit.log"));
  // A line without its end is still being written.
  for (std::string line; std::getline(log, line) && !log.eof();) {
    const auto has = [&](std::string_view text) { return line.find(text) != std::string::npos; };
    if (has(user) && reads == (has(R"("verb":"get")") || has(R"("verb":"list")")))
      records.push_back(Json::parse(line));
  }
  return records;
}

std::vector<std::string> ControlPlane::ReadsBy(const Account& account) const {
  std::vector<std::string> paths;
  for (const Json& record : AuditOf(account, /*reads=*/true))
    paths.push_back(TextAt(record, "/requestURI"));
  return paths;
}

std::vector<AuditedWrite> ControlPlane::WritesBy(const Account& account) const {
  std::vector<AuditedWrite> writes;
  for (const Json& record : AuditOf(account, /*reads=*/false)) {
    std::string resource = TextAt(record, "/objectRef/resource");
    if (const std::string part = TextAt(record, "/objectRef/subresource"); !part.empty()) {
      resource += "/" + part;
    }
    writes.push_back({.verb = TextAt(record, "/verb"),
                      .resource = resource,
                      .name = TextAt(record, "/objectRef/name"),
                      .http_status = static_cast<int>(NumberAt(record, "/responseStatus/code"))});
  }
  return writes;
}

}  // namespace kube::test
