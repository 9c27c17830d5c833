#pragma once

#include <string>
#include <string_view>

#include "test/e2e/daemon/fixture.h"
#include "test/support/cluster/loopback.h"
#include "test/support/cluster/programs.h"

namespace kube::test {

// A Prometheus that scrapes one port of 127.0.0.1.
class Scraper {
 public:
  explicit Scraper(int target) : process_(CommandFor(target), folder_ / "log") {
    Await("the first scrape", [this] {
      return static_cast<bool>(
          Mentions(HttpGet(port_, "/api/v1/query", {{"query", "up"}}).body, "instance"));
    });
  }

  int port() const { return port_; }
  Process& process() { return process_; }

 private:
  Command CommandFor(int target) const {
    Json config = Json::parse(R"({"scrape_configs": [
      {"job_name": "target", "scrape_interval": "250ms", "honor_labels": true}]})");
    config["scrape_configs"][0]["static_configs"][0]["targets"][0] = LoopbackAddress(target);
    return {{"prometheus", "--config.file=" + folder_.Write("prometheus.yaml", config.dump()),
             "--storage.tsdb.path=" + folder_ / "data",
             "--web.listen-address=" + LoopbackAddress(port_)}};
  }

  TempDir folder_;
  int port_ = FreePort();
  Process process_;
};

inline std::string Replaced(std::string text, std::string_view part, std::string_view by) {
  return text.replace(text.find(part), part.size(), by);
}

// The text of a file in deploy/checks, for this Prometheus and with a short interval.
inline std::string ExampleChecks(const std::string& name, const Scraper& server) {
  const std::string text =
      Replaced(ReadFile(SourceFile("deploy/checks/" + name)), "prometheus-operated.monitoring:9090",
               LoopbackAddress(server.port()));
  return Replaced(text, "interval: 30s", "interval: 1s");
}

}  // namespace kube::test
