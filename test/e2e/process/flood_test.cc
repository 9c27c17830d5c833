// A server whose replies have no end.

#include <atomic>

#include "test/e2e/process/invocation.h"
#include "test/support/cluster/eventually.h"
#include "test/support/cluster/http_server.h"
#include "test/support/cluster/usage.h"

namespace kube::test {
namespace {

using namespace std::string_literals;

constexpr int kFloodMib = 512;

// Three informers may each hold an object of the largest size, in a buffer that has just doubled.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr double kMostGrowthMib = kFloodMib;  // They add memory of their own to each byte.
#else
constexpr double kMostGrowthMib = 3 * 2 * 16;
#endif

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
    EXPECT_LT(PeakResidentMib(daemon) - before, kMostGrowthMib);
    EXPECT_FALSE(daemon.ExitCode()) << daemon.Log();
  }
}

}  // namespace
}  // namespace kube::test
