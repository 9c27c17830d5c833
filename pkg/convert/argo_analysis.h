#pragma once

#include <set>
#include <string>
#include <vector>

#include "convert/field.h"
#include "convert/inventory.h"
#include "convert/placeholders.h"
#include "convert/promql.h"
#include "convert/release.h"

namespace deployment_controller::convert {

// What takes the place of one analysis.
struct Replacement {
  kube::Duration watch{0};  // How long its checks need. It is 0 if there are none.
  std::vector<std::string> cron_jobs;
  bool needs_gate = false;

  // Adds the steps of an analysis that the release waits for.
  void AddSteps(const StepSize& size, Release& release) const;
};

// Turns the analyses of one Rollout into checks and CronJobs, and notes what it cannot.
class ArgoAnalyses {
 public:
  struct Surroundings {
    std::string service;         // It serves users. Each of the two may be empty.
    std::string canary_service;  // It has only the new version.
    std::vector<std::string> version_names;
  };
  enum class Span { kStep, kBackground };

  ArgoAnalyses(Object& rollout, Inventory& inventory, Release& release, Surroundings surroundings)
      : rollout_(rollout),
        inventory_(inventory),
        release_(release),
        surroundings_(std::move(surroundings)) {}

  // `analysis` has the keys `templates` and `args`.
  Replacement Convert(const Field& analysis, Span span, bool judged_only_some_steps);

 private:
  // One analysis, while it is converted.
  struct Run {
    Field analysis;
    Span span;
    QuerySetting setting;
    std::vector<Field> metrics;
    std::set<std::string> dry_runs;
    Placeholders arguments;
    Replacement replacement;
  };

  void Gather(Run& run);
  void ReadArguments(const Field& owner, Placeholders& arguments) const;
  kube::Result<void> ConvertMetric(const Field& metric, Run& run);
  kube::Result<void> ConvertQuery(const Field& metric, Run& run);
  kube::Result<void> ConvertJob(const Field& metric, Run& run);
  kube::Result<void> PointAtCanaryService(Node& job, const Field& metric, const Run& run);

  Object& rollout_;
  Inventory& inventory_;
  Release& release_;
  Surroundings surroundings_;
  std::set<std::string> cron_jobs_;
};

}  // namespace deployment_controller::convert
