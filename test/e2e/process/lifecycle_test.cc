#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <list>

#include "test/e2e/process/invocation.h"
#include "test/support/cluster/eventually.h"
#include "test/support/cluster/http_server.h"

namespace kube::test {
namespace {

// Starts and stops the program without an apiserver. The kubeconfig and the proxy each cause a
// warning at the start.
class Lifecycle : public testing::Test {
 protected:
  Command With(const Words& words) const {
    Command command = Controller(
        {"--kubeconfig=" + kubeconfig_, "--metrics-bind-address=" + LoopbackAddress(port_)}, words);
    command.env = {{"HTTPS_PROXY", "http://user:hunter2@" + dead_end_}, {"NO_PROXY", "none"}};
    return command;
  }

  // Starts a daemon, stops it as soon as it serves /healthz, and returns its standard error.
  std::string ShortLife(const Words& flags, int signal = SIGTERM) const {
    const TempDir scratch;
    Process daemon(With(flags), scratch / "stderr");
    AwaitServing(daemon);
    daemon.Signal(signal);
    EXPECT_EQ(daemon.Wait(), 0) << daemon.Log();
    return daemon.Log();
  }

  void AwaitServing(Process& daemon) const {
    Await("/healthz", [&] { return daemon.ExitCode() || HttpGet(port_, "/healthz").status != 0; });
  }

  std::string InfoFile() const { return ReadFile(folder_ / "deployment-controller.INFO"); }

  const TempDir folder_;
  const int port_ = FreePort();
  const std::string dead_end_ = LoopbackAddress(FreePort());
  const std::string kubeconfig_ = folder_.Write(
      "config",
      KubeconfigText("server: 'https://cluster.invalid', insecure-skip-tls-verify: true"));
  const std::string to_files_ = "--log_dir=" + folder_ / "";
  const std::string first_warning_ = "[WARNING Kubeconfig]";
  const std::string second_warning_ = "[WARNING HTTPProxy]";
};

TEST_F(Lifecycle, HelpAndVersionGoToStandardOutput) {
  const std::pair<Words, const char*> cases[] = {
      {{"--help"}, "--leader-elect-lease-duration=DURATION"},
      {{"-h"}, "--log_backtrace_at"},
      {{"preflight", "--help"}, "--image-pull-policy"},
      {{"help", "explain"}, "-o, --output"},
      {{"version"}, "deployment-controller 0."},
  };
  for (const auto& [words, want] : cases) {
    const Outcome outcome = RunToEnd(Controller(words));
    EXPECT_EQ(outcome.exit_code, 0);
    EXPECT_TRUE(Mentions(outcome.out, want));
    EXPECT_EQ(outcome.err, "");
  }
}

TEST_F(Lifecycle, OutputThatCannotBeWrittenIsAFailure) {
  Process version(Controller({"version"}), folder_ / "stderr", "/dev/full");
  EXPECT_EQ(version.Wait(), 1);
  EXPECT_TRUE(Mentions(version.Log(), "cannot write to standard output"));
}

TEST_F(Lifecycle, ABadStartEndsWithOneLineThatNamesTheCause) {
  const std::string broken = folder_.Write("broken", "clusters: [\n  {a\n");
  const std::string bad_ca = folder_.Write(
      "bad-ca",
      KubeconfigText("server: 'https://" + dead_end_ + "', certificate-authority: broken"));
  const std::pair<Words, std::string> cases[] = {
      {{"--no-such-flag"}, "no-such-flag"},
      {{"stray\nword"}, "stray\\nword"},
      {{"--leader-elect", "false"}, "--leader-elect=false"},
      {{"--log_dir=" + broken}, "Not a directory"},
      {{"--kubeconfig=" + folder_ / "absent"}, folder_ / "absent"},
      {{"--kubeconfig=" + broken}, broken},
      {{"--kubeconfig=" + broken, to_files_}, broken},
      {{"--kubeconfig=" + bad_ca, "--ignore-preflight-errors=all"}, bad_ca},
      {{"--context=elsewhere"}, "elsewhere"},
  };
  for (const auto& [words, want] : cases) {
    const Outcome outcome = RunToEnd(With(words));
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_TRUE(Mentions(outcome.err, want));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  }
}

TEST_F(Lifecycle, TheReasonForExitingReachesTheLogFilesAndStandardErrorOnce) {
  for (const char* flag :
       {"--stderrthreshold=ERROR", "--stderrthreshold=FATAL", "--alsologtostderr"}) {
    SCOPED_TRACE(flag);
    std::filesystem::remove(folder_ / "deployment-controller.INFO");
    const Outcome outcome = RunToEnd(With({"--context=elsewhere", to_files_, flag}));
    EXPECT_TRUE(Mentions(InfoFile(), "elsewhere"));
    EXPECT_TRUE(Mentions(outcome.err, "elsewhere"));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  }
}

TEST_F(Lifecycle, ATakenMetricsPortStopsTheStart) {
  const Stream holder(ListenOn(port_));
  const Outcome outcome = RunToEnd(With({}));
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_TRUE(Mentions(outcome.err, "[ERROR MetricsPort]: listen on " + LoopbackAddress(port_)));
}

TEST_F(Lifecycle, AnExpiredCertificateStopsTheStartUnlessThatIsIgnored) {
  const std::string key = folder_ / "key";
  OutputOf({{"openssl", "req", "-new", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
             "-keyout", key, "-out", folder_ / "request"}});
  OutputOf({{"openssl", "x509", "-req", "-in", folder_ / "request", "-signkey", key, "-days", "0",
             "-out", folder_ / "crt"}});
  const std::string expired =
      "--kubeconfig=" +
      folder_.Write("expired", KubeconfigText("server: 'https://" + dead_end_ + "'",
                                              "client-certificate: crt, client-key: key"));
  const std::string finding = " CertificateExpiry]: the client certificate in " + folder_ / "crt";
  // The certificate is valid only during the second in which it was made.
  ASSERT_TRUE(Eventually([&] {
    return Mentions(RunToEnd(With({"preflight", expired})).err, "[ERROR" + finding);
  }));

  const Outcome refused = RunToEnd(With({expired}));
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_TRUE(Mentions(refused.err, "[ERROR" + finding));

  const std::string log = ShortLife({expired, "--ignore-preflight-errors=certificateEXPIRY,Typo"});
  EXPECT_TRUE(Mentions(log, "[WARNING" + finding));
  EXPECT_TRUE(Mentions(log, "[WARNING IgnoreList]: no check is named \"Typo\""));
}

TEST_F(Lifecycle, PreflightShowsNoPasswordFromAnyUrl) {
  const auto through = [&](const char* name, const std::string& proxy) {
    return "--kubeconfig=" + folder_.Write(name, KubeconfigText("server: 'https://" + dead_end_ +
                                                                "', proxy-url: '" + proxy + "'"));
  };
  const std::pair<std::string, std::string> cases[] = {
      {"--mode=manage", second_warning_},
      {"--master=https://user:hunter2@" + dead_end_, "[ERROR Kubeconfig]"},
      {through("socks", "socks5://user:hunter2@" + dead_end_), "[ERROR APIServer]"},
      {through("malformed", "http://user:hunter2/@" + dead_end_), "[ERROR Kubeconfig]"},
  };
  for (const auto& [flag, want] : cases) {
    const Outcome outcome = RunToEnd(With({"preflight", "-v9", flag}));
    EXPECT_TRUE(Mentions(outcome.err, want));
    EXPECT_FALSE(Mentions(outcome.out + outcome.err, "hunter2"));
  }
}

TEST_F(Lifecycle, AnInterruptedPreflightDoesNotBlameTheServer) {
  std::atomic<bool> asked = false;
  const HttpServer silent([&](const HttpRequest&, Stream& stream) {
    asked = true;
    stream.Read();
  });
  Process preflight(With({"preflight", "--master=http://" + LoopbackAddress(silent.port())}),
                    folder_ / "stderr");
  Await("the request", [&] { return asked.load(); });
  preflight.Signal(SIGINT);
  EXPECT_EQ(preflight.Wait(), 1);
  EXPECT_TRUE(Mentions(preflight.Log(), "Interrupted"));
  EXPECT_FALSE(Mentions(preflight.Log(), "APIServer"));
}

TEST_F(Lifecycle, UnderNohupAHangUpIsIgnored) {
  Command command = With({});
  command.argv.insert(command.argv.begin(), "nohup");
  Process daemon(command, folder_ / "stderr");
  AwaitServing(daemon);
  // An ignored signal has no visible effect, so the test reads the kernel's mask of ignored
  // signals.
  const std::string status = ReadFile("/proc/" + std::to_string(daemon.pid()) + "/status");
  const std::string label = "SigIgn:";
  const uint64_t ignored =
      std::stoull(status.substr(status.find(label) + label.size()), nullptr, 16);
  EXPECT_NE(ignored & (1U << (SIGHUP - 1)), 0U);
}

TEST_F(Lifecycle, LogsToStandardErrorAndEndsCleanlyOnEitherSignal) {
  for (const int signal : {SIGTERM, SIGINT}) {
    const std::string log = ShortLife({}, signal);
    EXPECT_TRUE(Mentions(log, "go through the proxy " + dead_end_));
    EXPECT_FALSE(Mentions(log, "hunter2"));
  }
}

TEST_F(Lifecycle, GlogsFlagsChooseWhereAWarningGoes) {
  const struct {
    Words flags;
    bool on_stderr;
    bool in_file;
  } cases[] = {
      {{to_files_}, false, true},
      {{to_files_, "--logbuflevel=3"}, false, true},  // Held back until the exit.
      {{to_files_, "--alsologtostderr"}, true, true},
      {{to_files_, "--logtostderr"}, true, false},
      {{to_files_, "--stderrthreshold=WARNING"}, true, true},
      {{to_files_, "--stderrthreshold=2"}, false, true},
      {{"--minloglevel=ERROR"}, false, false},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.flags.back());
    std::filesystem::remove(folder_ / "deployment-controller.INFO");
    EXPECT_EQ(static_cast<bool>(Mentions(ShortLife(c.flags), second_warning_)), c.on_stderr);
    EXPECT_EQ(static_cast<bool>(Mentions(InfoFile(), second_warning_)), c.in_file);
  }
}

TEST_F(Lifecycle, FlushesLogFilesThatGlogWouldHoldBack) {
  Process daemon(With({to_files_, "--logbuflevel=3", "--logbufsecs=3600"}), folder_ / "stderr");
  EXPECT_TRUE(Eventually([&] { return Mentions(InfoFile(), second_warning_); }));
  EXPECT_FALSE(daemon.ExitCode());
}

TEST_F(Lifecycle, VerbosityIsSetForAllFilesOrForSome) {
  const auto log = [&](const char* flag) { return RunToEnd(With({"preflight", flag})).err; };
  EXPECT_TRUE(Mentions(log("-v6"), "] GET /version"));
  EXPECT_FALSE(Mentions(log("-v5"), "] GET /version"));
  EXPECT_TRUE(Mentions(log("--vmodule=request*=6"), "] GET /version"));
  EXPECT_FALSE(Mentions(log("--vmodule=reflector=6"), "] GET /version"));
}

TEST_F(Lifecycle, AddsAStackTraceAtTheGivenLine) {
  const std::string plain = ShortLife({});
  const size_t end = plain.find("] " + first_warning_);
  ASSERT_NE(end, std::string::npos) << plain;
  const size_t start = plain.rfind(' ', end) + 1;

  EXPECT_FALSE(Mentions(plain, "stacktrace"));
  EXPECT_TRUE(Mentions(ShortLife({"--log_backtrace_at=" + plain.substr(start, end - start)}),
                       "stacktrace"));
}

TEST_F(Lifecycle, SurvivesSigpipeAndStalledMetricsClients) {
  Process daemon(With({}), folder_ / "stderr");
  AwaitServing(daemon);
  daemon.Signal(SIGPIPE);

  std::list<Stream> stalled;
  for (int i = 0; i < 500; ++i) {
    stalled.emplace_back(ConnectTo(port_)).Write(i % 2 == 0 ? "GET /metrics HT" : "\xff junk\r\n");
  }
  EXPECT_EQ(HttpGet(port_, "/healthz").status, 200);
  EXPECT_EQ(HttpGet(port_, "/readyz").status, 503);
  EXPECT_TRUE(Mentions(HttpGet(port_, "/metrics").body, "deployment_controller_build_info{"));
  EXPECT_EQ(daemon.Terminate(), 0) << daemon.Log();
}

}  // namespace
}  // namespace kube::test
