#include "analysis/checker.h"

#include <glog/logging.h>

#include "kube/util/error_handlers.h"
#include "kube/util/text.h"
#include "kube/util/wait.h"

namespace deployment_controller::analysis {

Checker::Checker(std::string path, std::string user_agent, kube::metrics::Registry& registry)
    : user_agent_(std::move(user_agent)),
      queries_(registry.AddCounter("deployment_controller_check_queries_total",
                                   "Queries to Prometheus, by check and result.")),
      query_durations_(registry
                           .AddHistogram("deployment_controller_check_query_duration_seconds",
                                         "How long queries to Prometheus took.",
                                         {0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30})
                           .With()),
      file_(std::move(path), "checks", registry,
            [this, &registry](const std::string& text) { return Use(text, registry); }) {}

kube::Result<std::unique_ptr<Checker>> Checker::Open(const std::string& path,
                                                     const std::string& user_agent,
                                                     kube::metrics::Registry& registry) {
  std::unique_ptr<Checker> checker(new Checker(path, user_agent, registry));
  if (const kube::Result<void> loaded = checker->Reload(); !loaded) return loaded.error();
  return checker;
}

void Checker::Start() {
  for (int count = 0; count < kQuickLane.at_once + kSlowLane.at_once; ++count) {
    threads_.emplace_back([this, lane = count < kQuickLane.at_once ? Lane::kQuick : Lane::kSlow] {
      while (scheduler_->MeasureNext(lane, /*wait=*/true)) continue;
    });
  }
  threads_.emplace_back([this] { file_.Watch(stop_.get_token()); });
}

void Checker::Stop() {
  stop_.request_stop();
  if (scheduler_) scheduler_->ShutDown();
  threads_.clear();
}

kube::Result<void> Checker::Use(const std::string& text, kube::metrics::Registry& registry) {
  kube::Result<Catalogue> catalogue = CatalogueOf(text);
  if (!catalogue) return catalogue.error();
  if (scheduler_) {
    scheduler_->Replace(*std::move(catalogue));
  } else {
    scheduler_ = std::make_unique<Scheduler>(*std::move(catalogue), registry, kube::SystemClock());
  }
  return {};
}

kube::Result<Catalogue> Checker::CatalogueOf(const std::string& text) {
  kube::Result<ChecksFile> file = ParseChecksFile(file_.path(), text);
  if (!file) return file.error();
  const kube::Result<Prometheus> connected = Prometheus::Connect(file->prometheus, user_agent_);
  if (!connected) return connected.error().Wrap(kube::Printable(file_.path()));
  const int per_second = file->prometheus.queries_per_second;
  return Catalogue{*std::move(file),
                   [this, prometheus = *connected, per_second](const Question& question) {
                     return Send(prometheus, per_second, question);
                   }};
}

Answer Checker::Send(const Prometheus& prometheus, int per_second, const Question& question) {
  const std::string& check = question.check;
  const kube::Clock& clock = kube::SystemClock();
  const std::stop_token stop = stop_.get_token();
  // The slow lane has more threads, and must not take every turn.
  if (!question.hurried &&
      !kube::wait::Sleep(slow_pacer_.TakeTurn(std::max(per_second * 3 / 4, 1), clock.Steady()),
                         stop)) {
    return {Lack::kUnreachable};
  }
  if (!kube::wait::Sleep(pacer_.TakeTurn(per_second, clock.Steady()), stop)) {
    return {Lack::kUnreachable};
  }
  const kube::SteadyTime began = clock.Steady();
  Answer answer = prometheus.Ask(question, stop);
  answer.took = clock.Steady() - began;
  // A query that was only hurried has not failed. It will be sent again, with all its time.
  if (stop.stop_requested() || (question.hurried && answer.lack == Lack::kTimeout)) return answer;

  query_durations_.Observe(kube::metrics::Seconds(answer.took));
  queries_.With({{"check", check}, {"result", std::string(NameOf(answer.lack))}}).Add();
  VLOG(4) << "Check " << check << ": " << kube::Printable(question.query) << ": "
          << NameOf(answer.lack) << ' ' << answer.number;
  if (!answer.error.empty()) {
    kube::HandleError(kube::Error{kube::ErrorCode::kUnavailable, answer.error}.Wrap(
        "query Prometheus for the check " + check));
  }
  return answer;
}

}  // namespace deployment_controller::analysis
