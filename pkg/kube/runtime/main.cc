#include "kube/runtime/main.h"

#include <absl/strings/numbers.h>
#include <getopt.h>
#include <glog/logging.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <map>
#include <vector>

#include "kube/runtime/shutdown_signal.h"
#include "kube/util/text.h"

namespace kube::runtime {
namespace {

// A Pod normally gets 30 s between SIGTERM and SIGKILL.
constexpr std::chrono::seconds kShutdownGrace(25);

constexpr const char* kHelp = R"(Flags, each as --flag=VALUE or --flag VALUE:
  --kubeconfig=FILE                   By default $KUBECONFIG, the Pod's account, or ~/.kube/config
  --context=NAME                      A context of the kubeconfig
  --namespace=NAME                    Watch only this namespace
  --leader-elect=false                Run without a Lease
  --kube-api-qps=20                   The most requests a second
  --metrics-bind-address=[HOST]:PORT  Serve /metrics, /healthz and /readyz there
)";

using Flags = std::map<std::string, std::string, std::less<>>;

// Flags of gflags or Abseil are global, so ours would clash with a program's own flags of the same
// names. getopt_long defines none.
Result<Flags> ReadFlags(int argc, char** argv) {
  Flags flags = {{"--kubeconfig", ""},     {"--context", ""},
                 {"--namespace", ""},      {"--leader-elect", "true"},
                 {"--kube-api-qps", "20"}, {"--metrics-bind-address", ""}};
  std::vector<option> known;
  for (const auto& flag : flags) known.push_back({&flag.first[2], required_argument, nullptr, 0});
  known.push_back({});

  optind = 0;  // This starts afresh, in case the program has used getopt itself.
  for (int next = 1; next < argc; next = optind) {
    // getopt_long would take an abbreviation, and then --name would choose a namespace.
    const std::string_view argument = argv[next];
    const std::string name(argument.substr(0, argument.find('=')));
    if (!flags.contains(name)) return Error{.message = name + " is not a flag; see --help"};
    // In `--namespace $EMPTY --context=test`, the second flag must not pass for a value.
    if (getopt_long(argc, argv, "+:", known.data(), nullptr) != 0 ||
        std::string_view(optarg).starts_with("--")) {
      return Error{.message = name + " needs a value"};
    }
    flags[name] = optarg;
  }
  return flags;
}

Result<std::unique_ptr<Manager>> ManagerFor(const std::string& name, const Flags& flags) {
  const std::string& address = flags.at("--metrics-bind-address");
  const std::string& elect = flags.at("--leader-elect");
  ManagerOptions options{.name = name,
                         .informers = {.ns = flags.at("--namespace")},
                         .metrics_address = metrics::ParseAddress(address)};
  if (!address.empty() && !options.metrics_address) {
    return Error{.message = "--metrics-bind-address must be [HOST]:PORT"};
  }
  if (elect != "true" && elect != "false") {
    return Error{.message = "--leader-elect must be true or false"};
  }
  int qps = 0;
  if (!absl::SimpleAtoi(flags.at("--kube-api-qps"), &qps) || qps < 1) {
    return Error{.message = "--kube-api-qps must be a whole number above 0"};
  }
  options.qps = qps;
  options.burst = std::max(options.burst, qps);
  const Result<client::Config> config = client::LoadConfig(
      {.kubeconfig = flags.at("--kubeconfig"), .context = flags.at("--context")});
  if (!config) return config.error();
  // Copies that watch different namespaces must not stand by for each other.
  const std::string& watched = options.informers.ns;
  if (elect == "true") {
    options.lease = {.ns = watched.empty() ? config->default_namespace : watched, .name = name};
  }
  return Manager::Create(*config, std::move(options));
}

Result<void> RunUntilSignal(const std::string& name, int argc, char** argv,
                            const std::function<void(Manager&)>& declare) {
  const ShutdownSignal shutdown(kShutdownGrace);
  const Result<Flags> flags = ReadFlags(argc, argv);
  if (!flags) return flags.error();
  const Result<std::unique_ptr<Manager>> manager = ManagerFor(name, *flags);
  if (!manager) return manager.error();
  try {
    declare(**manager);
  } catch (const std::exception& exception) {
    return Error{.message = exception.what()}.Wrap("declare the controllers");
  }
  return (*manager)->Run(shutdown.token());
}

}  // namespace

int Main(int argc, char** argv, const std::string& name,
         const std::function<void(Manager&)>& declare) {
  if (argc > 1 && std::string_view(argv[1]) == "--help") {
    std::cout << kHelp;
    return EXIT_SUCCESS;
  }
  FLAGS_logtostderr = true;
  google::InitGoogleLogging(argv[0]);
  const Result<void> ran = RunUntilSignal(name, argc, argv, declare);
  if (!ran) std::cerr << name << ": " << Printable(ran.error().message) << '\n';
  return ran ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace kube::runtime
