#include "cli/command_line.h"

#include <gflags/gflags.h>
#include <glog/logging.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "cli/flags.h"
#include "cli/help.h"

namespace deployment_controller::cli {
namespace {

using namespace std::chrono_literals;

kube::Result<Options> ParseWords(const std::string& line, Program program = Program::kDaemon) {
  std::istringstream stream(line);
  const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
  return ParseCommandLine(program, std::vector<std::string_view>(words.begin(), words.end()));
}

// Leaves the flags as it found them.
Options Parsed(const std::string& line, Program program = Program::kDaemon) {
  const gflags::FlagSaver saver;
  const kube::Result<Options> options = ParseWords(line, program);
  if (options) return *options;
  ADD_FAILURE() << line << ": " << options.error().message;
  return {};
}

TEST(CommandLine, HasUpstreamsDefaults) {
  const Options options = Parsed("");
  EXPECT_EQ(options.command, Command::kDaemon);
  EXPECT_EQ(options.mode, Mode::kManage);
  EXPECT_EQ(options.qps, 20);
  EXPECT_EQ(options.burst, 30);
  EXPECT_EQ(options.workers, 5);
  EXPECT_EQ(options.min_resync_period, 12h);
  EXPECT_EQ(options.watch_idle_timeout, 75s);
  EXPECT_EQ(options.metrics_address, (kube::metrics::Address{.port = 8080}));

  const LeaderElectionOptions& election = options.leader_election;
  EXPECT_TRUE(election.enabled);
  EXPECT_EQ(election.lease_duration, 15s);
  EXPECT_EQ(election.renew_deadline, 10s);
  EXPECT_EQ(election.retry_period, 2s);
  EXPECT_EQ(election.ns + '/' + election.name, "kube-system/deployment-controller");
}

TEST(CommandLine, TakesEverySpellingOfAFlag) {
  for (const char* line : {"--kube-api-qps=2.5", "--kube-api-qps 2.5", "-kube_api_qps=2.5",
                           "--kube-api-qps=9 --kube-api-qps=2.5"}) {
    EXPECT_EQ(Parsed(line).qps, 2.5) << line;
  }
  for (const char* line : {"--leader-elect=false", "--noleader-elect", "--leader-elect=0"}) {
    EXPECT_FALSE(Parsed(line).leader_election.enabled) << line;
  }
}

TEST(CommandLine, ReadsTheDaemonsFlags) {
  const Options options = Parsed(
      "--kubeconfig=a=b --context c --master=https://m -n team --mode=observe "
      "--min-resync-period=1m30s --metrics-bind-address=0 --ignore-preflight-errors=RBAC,,Swap");
  EXPECT_EQ(options.connection.kubeconfig, "a=b");
  EXPECT_EQ(options.connection.context, "c");
  EXPECT_EQ(options.connection.server, "https://m");
  EXPECT_EQ(options.ns, "team");
  EXPECT_EQ(options.mode, Mode::kObserve);
  EXPECT_EQ(options.min_resync_period, 90s);
  EXPECT_FALSE(options.metrics_address);
  EXPECT_EQ(options.ignored_preflight_errors, (std::vector<std::string>{"RBAC", "Swap"}));
}

TEST(CommandLine, ShadowModeTakesNoLease) {
  EXPECT_FALSE(Parsed("--mode=shadow --leader-elect=true").leader_election.enabled);
}

TEST(CommandLine, SetsGlogsFlags) {
  const struct {
    const char* line;
    const int32_t* flag;
    int want;
  } cases[] = {
      {"-v4", &FLAGS_v, 4},
      {"-v 4", &FLAGS_v, 4},
      {"-v=4", &FLAGS_v, 4},
      {"--v=4", &FLAGS_v, 4},
      {"--stderrthreshold=WARNING", &FLAGS_stderrthreshold, 1},
      {"--stderrthreshold info", &FLAGS_stderrthreshold, 0},
      {"--stderrthreshold=3", &FLAGS_stderrthreshold, 3},
      {"--minloglevel=error", &FLAGS_minloglevel, 2},
      {"-vmodule=a*=2,b=3 --logbufsecs=7", &FLAGS_logbufsecs, 7},
  };
  for (const auto& c : cases) {
    const gflags::FlagSaver saver;
    EXPECT_TRUE(ParseWords(c.line)) << c.line;
    EXPECT_EQ(*c.flag, c.want) << c.line;
  }
}

TEST(CommandLine, FindsTheSubcommandAmongTheFlags) {
  EXPECT_EQ(Parsed("--mode shadow preflight -v2").command, Command::kPreflight);
  EXPECT_EQ(Parsed("--leader-elect preflight").command, Command::kPreflight);
  EXPECT_EQ(Parsed("--context explain").command, Command::kDaemon);
  EXPECT_EQ(Parsed("version").command, Command::kVersion);
  EXPECT_EQ(Parsed("--version").command, Command::kVersion);
  for (const char* line : {"explain --help", "-h explain", "help explain"}) {
    EXPECT_EQ(Parsed(line).command, Command::kExplain) << line;
    EXPECT_TRUE(Parsed(line).help) << line;
  }
}

TEST(CommandLine, ExplainTakesKubectlsHabits) {
  for (const char* line : {"explain -n shop web -o json", "-nshop explain -ojson deploy/web",
                           "explain deployment web --namespace=shop --output json",
                           "explain deployments.apps/web -n=shop -o=JSON",
                           "explain -ojson -nshop -- Deployment/web"}) {
    const Options options = Parsed(line);
    EXPECT_EQ(options.ns + '/' + options.name, "shop/web") << line;
    EXPECT_TRUE(options.explain.json) << line;
  }
  EXPECT_EQ(Parsed("explain").name, "");
  EXPECT_EQ(Parsed("explain deployments").name, "");
  EXPECT_EQ(Parsed("explain deploy/deploy").name, "deploy");
  EXPECT_EQ(Parsed("explain deploy.example").name, "deploy.example");
  EXPECT_EQ(Parsed("explain group/Shop_1 --watch").group, "Shop_1");
  EXPECT_EQ(Parsed("abort group").name, "group");
}

TEST(CommandLine, ReadsTheFlagsOfListsAndWatches) {
  for (const char* line :
       {"explain -A -l team=shop,tier", "explain -lteam=shop,tier -A", "explain -Al team=shop,tier",
        "explain -Alteam=shop,tier", "explain --all-namespaces --selector=team=shop,tier"}) {
    EXPECT_TRUE(Parsed(line).explain.all_namespaces) << line;
    EXPECT_EQ(Parsed(line).explain.label_selector, "team=shop,tier") << line;
  }
  const ExplainOptions watch = Parsed("explain -w web --timeout 30m").explain;
  EXPECT_TRUE(watch.watch);
  EXPECT_EQ(watch.timeout, 30min);
}

TEST(CommandLine, TakesKubectlsCredentialFlagsInBothPrograms) {
  for (const Program program : {Program::kDaemon, Program::kPlugin}) {
    const Options options = Parsed(
        "promote deploy/web --full -s https://s --cluster=c --user=u --token t --as=bob "
        "--as-group=cn=a,ou=b --as_group c --as-uid=7 --client-certificate=crt --client-key=key "
        "--tls-server-name=api",
        program);
    EXPECT_EQ(options.command, Command::kPromote);
    EXPECT_EQ(options.name, "web");
    EXPECT_TRUE(options.promote_fully);
    EXPECT_EQ(options.connection.server, "https://s");
    EXPECT_EQ(options.connection.cluster + options.connection.user, "cu");
    EXPECT_EQ(options.credentials.token + options.credentials.as_user, "tbob");
    EXPECT_EQ(options.credentials.certificate_file + options.credentials.key_file, "crtkey");
    EXPECT_EQ(options.credentials.tls_server_name + options.credentials.as_uid, "api7");
    EXPECT_EQ(options.credentials.as_groups, (std::vector<std::string>{"cn=a,ou=b", "c"}));
  }
}

TEST(CommandLine, LetsAPersonLogInButNeverTheDaemon) {
  EXPECT_FALSE(Parsed("").connection.attended);
  EXPECT_FALSE(Parsed("").connection.home_before_pod);
  EXPECT_TRUE(Parsed("preflight").connection.attended);
  EXPECT_FALSE(Parsed("preflight").connection.home_before_pod);
  EXPECT_TRUE(Parsed("explain").connection.attended);
  EXPECT_TRUE(Parsed("explain").connection.home_before_pod);
}

TEST(CommandLine, ThePluginHasNoDaemon) {
  for (const char* line : {"", "-n shop", "--mode=manage"}) {
    EXPECT_EQ(Parsed(line, Program::kPlugin).command, Command::kOverview) << line;
    EXPECT_TRUE(Parsed(line, Program::kPlugin).help) << line;
  }
  const std::pair<const char*, const char*> mistakes[] = {
      {"web",
       "the subcommands are explain, promote, abort, retry, history, dashboard, convert, "
       "completion, version"},
      {"preflight", "unexpected word"},
      {"explain --mode=manage", "unknown flag --mode"},
      {"explain --log_dir=/tmp", "unknown flag --log_dir"},
      {"completion fish", "bash or zsh"},
  };
  for (const auto& [line, want] : mistakes) {
    const gflags::FlagSaver saver;
    const kube::Result<Options> options = ParseWords(line, Program::kPlugin);
    ASSERT_FALSE(options) << line;
    EXPECT_NE(options.error().message.find(want), std::string::npos) << options.error().message;
  }
}

TEST(CommandLine, ReadsTheNodeChecksFlags) {
  EXPECT_FALSE(Parsed("preflight").node);
  const preflight::NodeSettings node =
      Parsed(
          "preflight --node --ports=1,65535 --cri-socket=unix:///run/c.sock "
          "--images=a,b/c@sha256:00 "
          "--image-pull-policy=always --dry-run --clean-paths=")
          .node.value_or(preflight::NodeSettings());
  EXPECT_EQ(node.ports, (std::vector<uint16_t>{1, 65535}));
  EXPECT_EQ(node.runtime_socket, "/run/c.sock");
  EXPECT_EQ(node.images, (std::vector<std::string>{"a", "b/c@sha256:00"}));
  EXPECT_EQ(node.pull_policy, preflight::PullPolicy::kAlways);
  EXPECT_TRUE(node.dry_run);
  EXPECT_TRUE(node.clean_paths.empty());
}

TEST(CommandLine, TakesARevisionForEachCommandAndForAWatch) {
  for (const std::string line : {"promote web", "abort web", "retry web", "explain web -w"}) {
    EXPECT_EQ(Parsed(line + " --revision=12", Program::kPlugin).revision, 12) << line;
    EXPECT_EQ(Parsed(line, Program::kPlugin).revision, std::nullopt) << line;
  }
}

TEST(CommandLine, NamesWhatIsWrong) {
  const struct {
    const char* line;
    const char* want;
  } cases[] = {
      {"--flagfile=x", "unknown flag --flagfile"},
      {"--kubeconfig", "--kubeconfig needs a value"},
      {"--ignore-preflight-errors --mode=shadow", "--ignore-preflight-errors needs a value"},
      {"preflight --node --images --dry-run", "--images needs a value"},
      {"--noleader-elect=true", "--noleader-elect takes no value"},
      {"explain --logtostderr false", "write --logtostderr=false"},
      {"--context -- web", "--context needs a value"},
      {"--minloglevel=4", "--minloglevel: expected INFO"},
      {"--leader-elect-resource-name=a..b", "--leader-elect-resource-name: a name is"},
      {"preflight --node --cri-socket=unix://", "--cri-socket: expected a path"},
      {"preflight --node --etcd-servers=a,b:0", "--etcd-servers: the URL's port"},
      {"preflight --node --etcd-servers=socks5://a", "--etcd-servers: expected http://"},
      {"run", "unexpected word \"run\""},
      {"preflight now", "unexpected word \"now\""},
      {"--leader-elect false", "write --leader-elect=false"},
      {"--mode=watch", "\"watch\" for --mode: expected one of manage, observe, shadow"},
      {"--kube-api-qps=nan", "--kube-api-qps: expected a number"},
      {"--kube-api-burst=0", "--kube-api-burst: must be at least 1"},
      {"--concurrent-deployment-syncs=0", "expected 1 to 1000"},
      {"--min-resync-period=30", "--min-resync-period: expected a duration"},
      {"--min-resync-period=-1s", "--min-resync-period: must be at least 0"},
      {"--min-resync-period=2000000h", "--min-resync-period: must be at most"},
      {"--watch-idle-timeout=0", "--watch-idle-timeout: must be at least 1s"},
      {"--leader-elect-lease-duration=10s", "longer than the renew deadline (10s)"},
      {"--leader-elect-retry-period=9s", "--leader-elect-retry-period: leader election: the renew"},
      {"--leader-elect-resource-name=", "--leader-elect-resource-name: a name is"},
      {"--namespace=A/b", "--namespace: a namespace is"},
      {"--metrics-bind-address=8080", "--metrics-bind-address: expected :PORT"},
      {"--stderrthreshold=LOUD", "expected INFO, WARNING, ERROR, FATAL"},
      {"--vmodule=reflector", "--vmodule: expected PATTERN=LEVEL"},
      {"--log_backtrace_at=main.cc", "--log_backtrace_at: expected FILE:LINE"},
      {"-ojson", "--output applies only to explain"},
      {"--node", "--node applies only to preflight"},
      {"--leave", "--leave applies only to preflight"},
      {"preflight --leave --node", "--leave: cannot go with --node"},
      {"preflight --dry-run", "--dry-run applies only to preflight --node"},
      {"preflight --node --ports=70000", "--ports: expected numbers"},
      {"preflight --node --image-pull-policy=Once", "Never, IfNotPresent, Always"},
      {"explain --mode=shadow", "--mode does not apply to explain"},
      {"explain -oyaml", "--output: expected json"},
      {"explain pod/web", "cannot explain \"pod/web\""},
      {"explain deploy/", "\"\" cannot be the name"},
      {"explain web api", "unexpected word \"api\""},
      {"explain -A web", "take no name"},
      {"explain -lteam=shop web", "take no name"},
      {"explain --watch", "--watch needs the name of a Deployment, or -A or -l"},
      {"explain -A --watch --revision=2", "--revision needs the name of a Deployment"},
      {"explain web --timeout=1m", "--timeout: it applies only to --watch"},
      {"explain web -w --timeout=60", "--timeout: expected a duration"},
      {"promote", "promote needs the name of a Deployment"},
      {"abort pod/web", "cannot abort \"pod/web\""},
      {"abort web --full", "--full applies only to promote"},
      {"promote web --revision=", "\"\" for --revision: expected the number of a revision"},
      {"promote web --revision", "--revision needs a value"},
      {"promote web --step=0", "for --step: expected the number of a step"},
      {"abort web --step=1", "--step"},
      {"promote web --revision --full", "--revision needs a value"},
      {"promote --revision web", "--revision: expected the number"},
      {"abort web --revision=0", "--revision: expected the number"},
      {"abort web --revision=-1", "--revision: expected the number"},
      {"retry web --revision=3rd", "--revision: expected the number"},
      {"retry web --revision=99999999999999999999", "--revision: expected the number"},
      {"explain web --revision=3", "explain takes --revision only with --watch"},
      {"--revision=3", "--revision applies only to promote, abort, retry and explain --watch"},
      {"retry web -A", "--all-namespaces applies only to explain"},
      {"--token=hunter2",
       "--token applies only to explain, promote, abort, retry, history and dashboard"},
      {"completion bash", "unexpected word \"completion\""},
      {"--logging-format=xml", "expected one of text, json"},
      {"--logging-format=json --log_dir=/tmp", "writes only to standard error"},
  };
  for (const auto& c : cases) {
    const gflags::FlagSaver saver;
    const kube::Result<Options> options = ParseWords(c.line);
    ASSERT_FALSE(options) << c.line;
    EXPECT_NE(options.error().message.find(c.want), std::string::npos) << options.error().message;
  }
}

TEST(CommandLineDeathTest, GflagsNamesAnUnknownFlagOrAValueOfTheWrongType) {
  const struct {
    const char* line;
    const char* want;
  } cases[] = {
      {"--password=hunter2", "unknown command line flag 'password'"},
      {"--password hunter2", "unknown command line flag 'password'"},
      {"--password hunter2 --help", "unknown command line flag 'password'"},
      {"-x", "unknown command line flag 'x'"},
      {"--leader-elect=maybe", "illegal value 'maybe' specified for bool flag 'leader_elect'"},
      {"--kube-api-qps=fast", "illegal value 'fast' specified for double flag 'kube_api_qps'"},
      {"--kube-api-burst=99999999999",
       "illegal value '99999999999' specified for int32 flag 'kube_api_burst'"},
      {"-vloud", "illegal value 'loud' specified for int32 flag 'v'"},
  };
  for (const auto& c : cases) {
    // The pattern matches the whole of standard error, so no password can be in it.
    EXPECT_EXIT(Parsed(c.line), testing::ExitedWithCode(1),
                "^ERROR: " + std::string(c.want) + "\n$")
        << c.line;
  }
}

TEST(CommandLine, RefusesAPasswordWithoutQuotingIt) {
  for (const std::string flag :
       {"--etcd-servers=https://a,https://bob:hunter2@b", "--etcd-servers=bob:1/hunter2@b",
        "--images=bob:hunter2@registry/app"}) {
    const gflags::FlagSaver saver;
    const kube::Result<Options> options = ParseWords("preflight --node " + flag);
    ASSERT_FALSE(options) << flag;
    EXPECT_NE(options.error().message.find(flag.substr(0, flag.find('='))), std::string::npos);
    EXPECT_EQ(options.error().message.find("hunter2"), std::string::npos) << flag;
  }
}

TEST(CommandLine, TakesAValueThatStartsWithDashesWhereItIsUnmistakable) {
  EXPECT_EQ(Parsed("--kube-api-qps -1").qps, -1);
  EXPECT_EQ(Parsed("--context=--odd").connection.context, "--odd");
  EXPECT_EQ(Parsed("--context -v4").connection.context, "-v4");
}

TEST(CommandLine, PrefersALongNameToAShortForm) {
  EXPECT_TRUE(Parsed("preflight -node").node);
  EXPECT_FALSE(Parsed("-noleader-elect").leader_election.enabled);
  EXPECT_EQ(Parsed("-version").command, Command::kVersion);
  EXPECT_EQ(Parsed("-nodes").ns, "odes");
}

bool Names(const std::string& help, const Flag& flag) {
  return std::ranges::any_of(std::string_view("= \n"), [&](char next) {
    return help.find(" --" + flag.name + next) != std::string::npos;
  });
}

void ExpectToFitATerminal(const std::string& help) {
  std::istringstream lines(help);
  for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), 80U) << line;
}

TEST(Help, ListsExactlyTheFlagsThatACommandTakes) {
  for (const Command command : {Command::kDaemon, Command::kPreflight, Command::kExplain,
                                Command::kPromote, Command::kAbort, Command::kRetry}) {
    const std::string help = Help(Program::kDaemon, command);
    for (const Flag& flag : AllFlags()) {
      EXPECT_EQ(Names(help, flag), Accepts(command, flag.group))
          << flag.name << " in " << CommandWord(command);
    }
    ExpectToFitATerminal(help);
  }
}

TEST(Help, OfThePluginHasExamplesAndNoneOfGlogsFlags) {
  for (const Command command : {Command::kOverview, Command::kExplain, Command::kPromote,
                                Command::kAbort, Command::kRetry, Command::kCompletion}) {
    const std::string help = Help(Program::kPlugin, command);
    EXPECT_NE(help.find("Examples:"), std::string::npos) << help;
    EXPECT_EQ(help.find("\nOptions:"), help.rfind("\nOptions:")) << help;
    EXPECT_EQ(help.find("deployment-controller"), std::string::npos) << help;
    for (const Flag& flag : AllFlags()) {
      EXPECT_FALSE(flag.group == Group::kLogging && Names(help, flag)) << flag.name;
    }
    ExpectToFitATerminal(help);
  }
}

}  // namespace
}  // namespace deployment_controller::cli
