#include "convert/check_catalog.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "analysis/checks_file.h"
#include "apps/short_sha256.h"
#include "convert/inventory.h"
#include "convert/node.h"
#include "convert/placeholders.h"
#include "convert/writer.h"

namespace deployment_controller::convert {
namespace {

// The example files have this one too.
constexpr const char* kUsualAddress = "http://prometheus-operated.monitoring:9090";

std::string ChecksFileText(const std::string& address,
                           const std::map<std::string, std::string>& queries) {
  Node checks = Node::Mapping();
  for (const auto& [name, query] : queries) {
    Node& check = checks.children.emplace_back(Node::Mapping({{"value", Node::Text(query)}}));
    check.key = name;
  }
  const Node url = Node::Text(address.empty() ? kUsualAddress : address);
  return ToYaml(Node::Mapping({{"prometheus", Node::Mapping({{"url", url}})}, {"checks", checks}}));
}

}  // namespace

kube::Result<std::string> CheckCatalog::Add(const Metric& metric,
                                            std::vector<std::string>& limits) {
  const std::string address = metric.address.substr(0, metric.address.find_last_not_of('/') + 1);
  if (HasMark(address) || address.find_first_of("@?") != std::string::npos)
    return Because("the address of its Prometheus has credentials or parameters in it");
  if (!address.empty() && knows_address() && address != address_)
    return Because("it asks the Prometheus at " + Quoted(address) + ", an earlier metric asks " +
                   Quoted(address_) + ", and the daemon has only one");

  // Two queries never get one name, even in separate runs. So no limit meets a query in other
  // units.
  const std::string name = AsName(metric.name, 40) + '-' + Fingerprint(metric.query);
  if (const auto known = queries_.find(name);
      known != queries_.end() && known->second != metric.query)
    return Because("another query has taken its name");
  std::vector<std::string> extended = limits;
  std::vector<std::string> own;
  for (const Bound& bound : metric.bounds) {
    const kube::Result<std::string> text = bound.LimitText();
    if (!text) return text.error();
    own.push_back(name + ' ' + *text);
    if (std::ranges::count(extended, own.back()) == 0) extended.push_back(own.back());
  }
  const auto file =
      analysis::ParseChecksFile("checks.yaml", ChecksFileText(address, {{name, metric.query}}));
  if (!file || !file->LimitsOf(absl::StrJoin(own, ", ")))
    return Because("the checks file would not take its query or its address");
  if (!analysis::ParseLimits(absl::StrJoin(extended, ", ")))
    return Because("the Deployment has as many checks as it may have");

  limits = std::move(extended);
  queries_[name] = metric.query;
  if (!address.empty()) address_ = address;
  return name;
}

std::string CheckCatalog::FileText() const {
  return queries_.empty() ? "" : ChecksFileText(address_, queries_);
}

std::string AsName(const std::string& text, size_t longest) {
  std::string name;
  for (const char c : text) {
    if (name.size() == longest) break;
    if (absl::ascii_isalnum(c)) {
      name += absl::ascii_tolower(c);
    } else if (!name.empty() && !name.ends_with('-')) {
      name += '-';
    }
  }
  if (name.ends_with('-')) name.pop_back();
  return name.empty() ? "unnamed" : name;
}

std::string Fingerprint(const std::string& text) {
  return apps::ToHex(apps::ShortSha256(text)[0]).substr(0, 6);
}

}  // namespace deployment_controller::convert
