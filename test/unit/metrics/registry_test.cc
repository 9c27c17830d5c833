#include "kube/metrics/registry.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <ctime>

#include "kube/metrics/leader_metrics.h"
#include "kube/metrics/process_metrics.h"
#include "kube/metrics/rest_client_metrics.h"
#include "kube/metrics/work_queue_metrics.h"

namespace kube::metrics {
namespace {

using namespace std::chrono_literals;

// -1 if the series is absent.
double Scraped(const Registry& registry, const std::string& series) {
  const std::string page = registry.Serialize();
  const size_t at = page.find('\n' + series + ' ');
  return at == std::string::npos ? -1 : std::stod(page.substr(at + series.size() + 2));
}

TEST(Registry, HandlesWithEqualLabelsShareASeriesUntilItIsRemoved) {
  Registry registry;
  const Family<Counter> family = registry.AddCounter("things_total", "Things.");
  family.With({{"kind", "a"}}).Add();
  family.With({{"kind", "a"}}).Add(2);
  family.With({{"kind", "b"}}).Add();
  EXPECT_EQ(Scraped(registry, R"(things_total{kind="a"})"), 3);

  family.Remove({{"kind", "a"}});
  family.Remove({{"kind", "never there"}});
  EXPECT_EQ(Scraped(registry, R"(things_total{kind="a"})"), -1);
  EXPECT_EQ(Scraped(registry, R"(things_total{kind="b"})"), 1);
}

TEST(Registry, ACollectorIsAskedAtEachScrapeWhileItIsRegistered) {
  Registry registry;
  double size = 1;
  Registration registration = registry.CollectGauge("size", "Size.", [&] {
    return std::vector<Sample>{{{{"of", "pods"}}, size}};
  });
  size = 7;
  EXPECT_EQ(Scraped(registry, R"(size{of="pods"})"), 7);

  registration.reset();
  EXPECT_EQ(registry.Serialize(), "");
}

TEST(RestClientMetrics, CountsEveryRequestAndTimesAllButWatches) {
  Registry registry;
  RestClientMetrics metrics(registry);
  metrics.Record({.method = "GET",
                  .host = "h:1",
                  .http_status = 200,
                  .throttled = 2s,
                  .duration = 30ms,
                  .request_bytes = 3,
                  .response_bytes = 300});
  metrics.Record({.method = "GET", .host = "h:1", .http_status = 200, .watch = true});
  metrics.Record({.method = "PUT", .host = "h:1"});

  const std::pair<const char*, double> want[] = {
      {R"(requests_total{code="200",host="h:1",method="GET"})", 2},
      {R"(requests_total{code="<error>",host="h:1",method="PUT"})", 1},
      {R"(request_duration_seconds_bucket{host="h:1",verb="GET",le="0.025"})", 0},
      {R"(request_duration_seconds_bucket{host="h:1",verb="GET",le="0.1"})", 1},
      {R"(rate_limiter_duration_seconds_sum{host="h:1",verb="GET"})", 2},
      {R"(request_size_bytes_sum{host="h:1",verb="GET"})", 3},
      {R"(response_size_bytes_bucket{host="h:1",verb="GET",le="512"})", 1},
  };
  for (const auto& [series, value] : want) {
    EXPECT_EQ(Scraped(registry, std::string("rest_client_") + series), value) << series;
  }
}

TEST(QueueMetrics, FollowTheQueueUnderUpstreamsNames) {
  Registry registry;
  ManualClock clock;
  workqueue::WorkQueue queue(TimeQueue(registry, "q"), clock);
  const std::vector<Registration> registrations = CollectQueueMetrics(registry, "q", queue);
  for (const char* key : {"n/a", "n/b", "n/c", "n/d"}) queue.Add(key);
  queue.AddAfter("n/later", 1h);
  clock.Advance(1s);
  for (int i = 0; i < 3; ++i) ASSERT_TRUE(queue.TryGet());
  clock.Advance(5s);
  queue.Done("n/a");

  const std::pair<const char*, double> want[] = {
      {R"(adds_total{name="q"})", 4},
      {R"(retries_total{name="q"})", 1},
      {R"(depth{name="q"})", 1},
      {R"(unfinished_work_seconds{name="q"})", 10},
      {R"(longest_running_processor_seconds{name="q"})", 5},
      {R"(queue_duration_seconds_sum{name="q"})", 3},
      {R"(work_duration_seconds_bucket{name="q",le="9.999999999999999e-06"})", 0},
      {R"(work_duration_seconds_bucket{name="q",le="10"})", 1},
  };
  for (const auto& [series, value] : want) {
    EXPECT_EQ(Scraped(registry, std::string("workqueue_") + series), value) << series;
  }
}

TEST(ProcessMetrics, DescribeThisProcess) {
  Registry registry;
  const std::vector<Registration> process = CollectProcessMetrics(registry);
  EXPECT_GT(Scraped(registry, "process_cpu_seconds_total"), 0);
  EXPECT_GT(Scraped(registry, "process_resident_memory_bytes"), 1e6);
  EXPECT_GT(Scraped(registry, "process_virtual_memory_bytes"),
            Scraped(registry, "process_resident_memory_bytes"));
  EXPECT_NEAR(Scraped(registry, "process_start_time_seconds"),
              static_cast<double>(std::time(nullptr)), 600);

  const double before = Scraped(registry, "process_open_fds");
  const int extra = dup(STDOUT_FILENO);
  EXPECT_EQ(Scraped(registry, "process_open_fds"), before + 1);
  close(extra);
}

TEST(Registry, PromtoolAcceptsEveryFamilyAndAnyLabelValue) {
  Registry registry;
  const std::vector<Registration> process = CollectProcessMetrics(registry);
  const workqueue::WorkQueue queue(TimeQueue(registry, "q"));
  const std::vector<Registration> queued = CollectQueueMetrics(registry, "q", queue);
  AddLeaderStatus(registry, "quote\" slash\\ line\n not UTF-8 \xff").Set(1);
  RestClientMetrics(registry).Record({.method = "GET", .host = "h:1", .http_status = 200});

  FILE* promtool = popen("promtool check metrics", "w");
  ASSERT_NE(promtool, nullptr);
  std::fputs(registry.Serialize().c_str(), promtool);
  EXPECT_EQ(pclose(promtool), 0);
}

}  // namespace
}  // namespace kube::metrics
