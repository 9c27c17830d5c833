#include "convert/convert.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "analysis/checks_file.h"
#include "convert/argo_rollout.h"
#include "convert/check_catalog.h"
#include "convert/field.h"
#include "convert/flagger_canary.h"
#include "convert/inventory.h"
#include "convert/neighbours.h"
#include "convert/writer.h"
#include "kube/util/text.h"

namespace deployment_controller::convert {
namespace {

// What a controller has made is no manifest of the user's.
bool IsGenerated(const Object& object) {
  constexpr std::string_view kMakers[] = {"Rollout", "Experiment", "AnalysisRun",
                                          "Canary",  "Deployment", "ReplicaSet"};
  return std::ranges::count(kMakers, object.owner_kind) > 0;
}

void NoteWhatIsBesideSpec(const Object& source, Inventory& inventory) {
  for (const Field& other :
       Field::Of(source).MembersOtherThan({"apiVersion", "kind", "metadata", "spec"}))
    inventory.Note(source, other.line(),
                   "the field " + Quoted(other.key()) + " is not carried over");

  // A Deployment's first template runs no steps, so the move would release a held or failed one.
  constexpr std::string_view kAtRest[] = {"", "Healthy", "Initialized", "Succeeded"};
  if (std::ranges::count(kAtRest, source.phase) > 0) return;
  inventory.Note(source, "its phase is " + Quoted(source.phase) +
                             ". Finish or undo that release first, or the move gives its template "
                             "every request at once");
}

// Whether its group or its kind is that of Argo Rollouts or Flagger, or close to it.
bool LooksLikeTheirs(const Object& object) {
  const auto starts_with_any = [](const std::string& name,
                                  std::initializer_list<std::string_view> starts) {
    const std::string lower = absl::AsciiStrToLower(name);
    return std::ranges::any_of(starts,
                               [&](std::string_view start) { return lower.starts_with(start); });
  };
  // Argo CD, Argo Workflows and Argo Events share the group.
  if (starts_with_any(object.kind, {"application", "appproject", "argocd", "workflow",
                                    "cronworkflow", "clusterworkflow", "event", "sensor"}))
    return false;
  return starts_with_any(object.group, {"argoproj", "flagger"}) ||
         starts_with_any(object.kind, {"rollout", "canar", "analysistemplate",
                                       "clusteranalysistemplate", "metrictemplate"});
}

void LeaveOutTemplates(Inventory& inventory) {
  const auto remains = [&](std::string_view group, std::string_view kind) {
    return std::ranges::any_of(inventory.objects(), [&](const Object& each) {
      return each.printed && each.Is(group, kind);
    });
  };
  const bool argo_remains = remains(kArgoGroup, "Experiment");
  const bool flagger_remains = remains(kFlaggerGroup, "Canary");
  for (Object& object : inventory.objects()) {
    if (!object.printed) continue;
    const bool is_argos = object.Is(kArgoGroup, "AnalysisTemplate") ||
                          object.Is(kArgoGroup, "ClusterAnalysisTemplate");
    const bool is_flaggers =
        object.Is(kFlaggerGroup, "MetricTemplate") || object.Is(kFlaggerGroup, "AlertProvider");
    if ((is_argos && !argo_remains) || (is_flaggers && !flagger_remains)) {
      object.printed = false;
      if (!object.used)
        inventory.Note(object, "it is left out, since nothing that was converted uses it");
    } else if (is_argos || object.Is(kArgoGroup, "Experiment") ||
               object.Is(kArgoGroup, "AnalysisRun")) {
      inventory.Note(object, "it stays as it is, and still needs Argo Rollouts");
    } else if (is_flaggers) {
      inventory.Note(object, "it stays as it is, and still needs Flagger");
    } else if (LooksLikeTheirs(object) && !object.Is(kFlaggerGroup, "Canary")) {
      inventory.Note(object,
                     "it is not converted. If it is meant for Argo Rollouts or Flagger, check the "
                     "spelling of its kind and its apiVersion");
    }
  }
}

Converted ConvertAll(Inventory& inventory) {
  for (Object& object : inventory.objects()) {
    if (IsGenerated(object)) object.printed = false;
  }
  CheckCatalog catalog;
  Neighbours neighbours;
  bool has_source = false;
  for (Object& object : inventory.objects()) {
    const bool is_rollout = object.Is(kArgoGroup, "Rollout");
    if (!object.printed || !(is_rollout || object.Is(kFlaggerGroup, "Canary"))) continue;
    (is_rollout ? ConvertRollout : ConvertCanary)(object, inventory, catalog, neighbours);
    if (!object.printed) NoteWhatIsBesideSpec(object, inventory);
    has_source = true;
  }
  LeaveOutTemplates(inventory);
  neighbours.Apply(inventory);

  Converted converted{.checks_file = catalog.FileText()};
  const auto print = [&](const Node& node) {
    converted.manifests += (converted.manifests.empty() ? "" : "---\n") + ToYaml(node);
  };
  for (const Object& object : inventory.objects()) {
    std::ranges::for_each(object.made, print);
    if (object.printed) {
      print(object.node);
    } else if (IsGenerated(object)) {
      inventory.Note(object, "it is left out, since its " + object.owner_kind + " made it");
    }
  }
  converted.notes = inventory.notes();
  if (!has_source) converted.notes.emplace_back("the input has no Rollout and no Canary");
  if (converted.checks_file.empty()) return converted;
  if (!catalog.knows_address())
    converted.notes.emplace_back(
        "the input does not say where Prometheus is. Set prometheus.url in the checks file");
  if (const auto read = analysis::ParseChecksFile("the checks file", converted.checks_file); !read)
    converted.notes.push_back("the daemon will not take so many checks: " + read.error().message);
  return converted;
}

}  // namespace

kube::Result<Converted> Convert(const std::vector<Source>& sources) {
  try {
    Inventory inventory;
    for (const Source& source : sources)
      inventory.Read(kube::Printable(source.name, 512), source.text);
    if (!inventory.objects().empty()) return ConvertAll(inventory);
    return kube::Error{.message = sources.size() == 1
                                      ? sources.front().name + ": it has no manifests"
                                      : "none of the files has a manifest"};
  } catch (const InputError& error) {
    return kube::Error{.message = error.what()};
  }
}

}  // namespace deployment_controller::convert
