// Runs the daemon against a server that sends far larger replies than the daemon may hold.

#include <atomic>

#include "test/e2e/process/invocation.h"
#include "test/support/cluster/eventually.h"
#include "test/support/cluster/http_server.h"
#include "test/support/cluster/usage.h"

namespace kube::test {
namespace {

using namespace std::string_literals;

constexpr int kFloodMib = 512;

// Each of the three informers may hold an object of the largest size, 16 MiB, in a buffer that has
// just doubled.
constexpr double kMostGrowthMib = 3 * 2 * 16;

// ThreadSanitizer needs about four more bytes for each byte that the daemon uses, and
// AddressSanitizer holds up to 256 MiB of freed memory back.
constexpr double kMostGrowthUnderSanitizerMib = 320;

static_assert(1.5 * kMostGrowthUnderSanitizerMib < kFloodMib,
              "a daemon that keeps most of one flood must fail the test");

// The daemon may come from another build than this test, so the compiler's macros cannot tell.
bool RunsUnderSanitizer(const Process& process) {
  const std::string maps = ReadFile("/proc/" + std::to_string(process.pid()) + "/maps");
  return Mentions(maps, "/libasan") || Mentions(maps, "/libtsan");
}

struct Flood {
  std::string start;
  const char* complaint;
};

TEST(Floods, AreRefusedUnderACapOnMemory) {
  const std::string protobuf =
      "HTTP/1.1 200 OK\r\nContent-Type: application/vnd.kubernetes.protobuf\r\n\r\n";
  const Flood floods[] = {
      // A list of 2 GiB, whose first item has 1 GiB.
      {protobuf + "k8s\0\x12\xff\xff\xff\xff\x07\x12\x80\x80\x80\x80\x04"s, "16 MiB"},
      {"HTTP/1.1 500 Oops\r\nContent-Type: application/json\r\n\r\n{\"message\": \"", "HTTP 500"},
  };
  const std::string mebibyte(size_t{1} << 20U, 'a');
  for (const Flood& flood : floods) {
    SCOPED_TRACE(flood.complaint);
    std::atomic<bool> flooding = false;
    const HttpServer server([&](const HttpRequest& /*request*/, Stream& client) {
      if (!flooding) return;
      client.Write(flood.start);
      for (int sent = 0; sent < kFloodMib; ++sent) client.Write(mebibyte);
    });
    const TempDir folder;
    const int port = FreePort();
    const std::string kubeconfig = folder.Write(
        "config", KubeconfigText("server: 'http://" + LoopbackAddress(server.port()) + "'"));
    Process daemon(Controller({"--kubeconfig=" + kubeconfig, "--leader-elect=false",
                               "--metrics-bind-address=" + LoopbackAddress(port)}),
                   folder / "log");
    Await("/healthz", [&] { return HttpGet(port, "/healthz").status == 200; });
    const double before = PeakResidentMib(daemon);

    flooding = true;
    Await("the complaint",
          [&] { return HttpGet(port, "/readyz").body.find(flood.complaint) != std::string::npos; });
    EXPECT_LT(PeakResidentMib(daemon) - before,
              RunsUnderSanitizer(daemon) ? kMostGrowthUnderSanitizerMib : kMostGrowthMib);
    EXPECT_FALSE(daemon.ExitCode()) << daemon.Log();
  }
}

}  // namespace
}  // namespace kube::test
