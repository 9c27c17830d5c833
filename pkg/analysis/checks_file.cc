#include "analysis/checks_file.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "kube/io/ascii.h"
#include "kube/io/credentials.h"
#include "kube/io/url.h"
#include "kube/io/yaml_document.h"
#include "kube/util/duration.h"
#include "kube/util/text.h"
#include "settings/section.h"

namespace deployment_controller::analysis {
namespace {

using kube::io::YamlValue;
using settings::Section;

constexpr int kMostQueriesPerSecond = 10'000;

// The request cannot work with other values of these.
constexpr std::string_view kOwnHeaders[] = {"host", "content-length", "content-type", "connection",
                                            "transfer-encoding"};

kube::Duration ReadDuration(const Section& section, const std::string& key) {
  const kube::Result<kube::Duration> duration = kube::ParseDuration(section.Text(key));
  if (!duration || *duration < std::chrono::seconds(1) || *duration > std::chrono::hours(1)) {
    section.Refuse(key, "must be a duration from 1s to 1h, such as 30s");
  }
  return *duration;
}

std::string ReadUrl(const Section& section) {
  std::string text = section.Text("url");
  const kube::Result<kube::io::Url> url = kube::io::ParseUrl(text, "");
  if (!url || !url->scheme.starts_with("http")) {
    section.Refuse("url", "must be http://HOST[:PORT][/PATH], or the same with https");
  }
  if (!url->userinfo.empty()) {
    section.Refuse("url", "must not hold a password. Use basicAuth");
  }
  return text;
}

// A header may be given once, whichever key gives it.
void RequireFreeHeader(const Section& section, const std::string& key, const std::string& name,
                       const PrometheusSettings& settings) {
  const auto is_same = [&](const std::string& other) {
    return absl::EqualsIgnoreCase(name, other);
  };
  if (std::ranges::count(kOwnHeaders, absl::AsciiStrToLower(name)) > 0)
    section.Refuse(key, "is set by the daemon");
  if (std::ranges::any_of(settings.secret_headers, is_same, &SecretHeader::name)) {
    section.Refuse(key, "sets the header " + name + ", which another key sets too");
  }
}

Section HeadersUnder(const Section& prometheus, const std::string& key) {
  const auto in_name = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  for (const std::string& name : prometheus[key].Keys()) {
    // The name is not quoted, since a line that lacks its colon has its secret in the name.
    if (name.empty() || !std::ranges::all_of(name, in_name)) {
      prometheus.Refuse(key, "has a name with other characters than letters, digits, - and _");
    }
  }
  return {prometheus[key], {}};
}

std::string ReadLine(const Section& section, const std::string& key) {
  std::string text = section.Text(key);
  if (std::ranges::any_of(text, absl::ascii_iscntrl))
    section.Refuse(key, "has a line break or control character in it");
  return text;
}

std::string ReadSecretPath(const Section& section, const std::string& key,
                           const std::string& own_path) {
  section.Secret(key, own_path);  // It refuses a file that cannot be used.
  return section.Path(key, own_path);
}

void ReadHeaders(const Section& prometheus, const std::string& own_path,
                 PrometheusSettings& settings) {
  if (prometheus.Has("bearerTokenFile")) {
    settings.secret_headers.push_back(
        {"Authorization", ReadSecretPath(prometheus, "bearerTokenFile", own_path), "Bearer "});
  }
  if (prometheus.Has("basicAuth")) {
    RequireFreeHeader(prometheus, "basicAuth", "Authorization", settings);
    const Section login(prometheus["basicAuth"], {"username", "passwordFile"});
    if (login.keys().size() != 2)
      prometheus.Refuse("basicAuth", "needs the keys username and passwordFile");
    const std::string username = ReadLine(login, "username");
    if (username.find(':') != std::string::npos)
      login.Refuse("username", "cannot have a colon in it");
    settings.secret_headers.push_back({.name = "Authorization",
                                       .file = ReadSecretPath(login, "passwordFile", own_path),
                                       .prefix = "Basic ",
                                       .username = username});
  }
  const Section files = HeadersUnder(prometheus, "headerFiles");
  for (const std::string& name : files.keys()) {
    RequireFreeHeader(files, name, name, settings);
    settings.secret_headers.push_back({name, ReadSecretPath(files, name, own_path)});
  }
  const Section headers = HeadersUnder(prometheus, "headers");
  for (const std::string& name : headers.keys()) {
    RequireFreeHeader(headers, name, name, settings);
    settings.headers.emplace_back(name, ReadLine(headers, name));
  }
}

PrometheusSettings ReadPrometheus(const Section& top, const std::string& own_path) {
  const Section section(top["prometheus"],
                        {"url", "bearerTokenFile", "basicAuth", "caFile", "headers", "headerFiles",
                         "timeout", "queriesPerSecond"});
  if (!section.Has("url")) top.Refuse("prometheus", "needs the key url");
  PrometheusSettings settings{.url = ReadUrl(section)};
  if (section.Has("caFile")) {
    settings.ca_file = section.Path("caFile", own_path);
    const kube::Result<std::string> pem = kube::io::ReadCredentialFile(settings.ca_file);
    if (!pem) section.Refuse("caFile", "cannot be used: " + pem.error().message);
    if (kube::io::ReadCertificates(*pem).empty()) {
      section.Refuse("caFile", "names a file without a PEM certificate");
    }
  }
  ReadHeaders(section, own_path, settings);
  if (section.Has("timeout")) settings.timeout = ReadDuration(section, "timeout");
  if (section.Has("queriesPerSecond")) {
    const int rate = kube::io::ParseDecimal<int>(section.Text("queriesPerSecond")).value_or(0);
    if (rate < 1 || rate > kMostQueriesPerSecond) {
      section.Refuse("queriesPerSecond",
                     "must be a whole number from 1 to " + std::to_string(kMostQueriesPerSecond));
    }
    settings.queries_per_second = rate;
  }
  return settings;
}

Query ReadQuery(const Section& check, const std::string& key,
                const std::vector<std::string>& parameters) {
  const kube::Result<Query> query = Query::Parse(check.Text(key), parameters);
  if (!query) check.Refuse(key, query.error().message);
  return *query;
}

std::vector<std::string> ReadParameters(const Section& check) {
  std::vector<std::string> names;
  for (const std::string& text : check["parameters"].Texts()) {
    const std::optional<std::string> name = ParameterName(text);
    if (!name)
      check.Refuse("parameters",
                   "has a name that is not a letter and up to 31 letters, digits and _");
    if (Query::IsBuiltIn(*name))
      check.Refuse("parameters", "has " + *name + ", which only the daemon may fill in");
    if (std::ranges::count(names, *name) > 0) check.Refuse("parameters", "has " + *name + " twice");
    if (names.size() == kMostParameters)
      check.Refuse("parameters", "has more than " + std::to_string(kMostParameters) + " names");
    names.push_back(*name);
  }
  return names;
}

Check ReadCheck(const Section& section) {
  const std::vector<std::string> parameters = ReadParameters(section);
  Check check{.value = ReadQuery(section, section.Has("value") ? "value" : "bad", parameters),
              .parameters = parameters};
  if (section.Has("total")) check.total = ReadQuery(section, "total", parameters);
  for (const std::string& name : parameters) {
    if (!check.value.UsesParameter(name) && !(check.total && check.total->UsesParameter(name))) {
      section.Refuse("parameters", "has " + name + ", but no query uses $" + name);
    }
  }
  return check;
}

std::map<std::string, Check> ReadChecks(const Section& all) {
  std::map<std::string, Check> checks;
  for (const std::string& key : all.keys()) {
    const std::optional<std::string> name = CheckName(key);
    if (!name) all.Refuse(key, "cannot name a check. Use up to 63 letters, digits, - and _");
    if (checks.contains(*name)) all.Refuse(key, "is given twice");
    const Section check(all[key], {"bad", "total", "value", "parameters"});
    if (check.Has("bad") != check.Has("total") || check.Has("bad") == check.Has("value")) {
      all.Refuse(key, "needs either the key value, or both bad and total");
    }
    checks[*name] = ReadCheck(check);
  }
  return checks;
}

// Why the check cannot answer the limit, or an empty text.
std::string MismatchOf(const Check& check, const Limit& limit) {
  const auto is_given = [&](const std::string& name) { return limit.arguments.contains(name); };
  if (limit.arguments.size() != check.parameters.size() ||
      !std::ranges::all_of(check.parameters, is_given)) {
    if (check.parameters.empty()) return "that check has no parameters";
    return "it must be written as " + limit.check + '(' +
           absl::StrJoin(check.parameters, "=VALUE ") + "=VALUE)";
  }
  for (const auto& [name, value] : limit.arguments) {
    if (!check.Admits(name, value)) {
      return "the value of " + name +
             " does not suit its place in the query. A name cannot have a dash, and a number must "
             "be one";
    }
  }
  if (check.total && limit.unit == Limit::Unit::kDuration)
    return "the limit of a ratio cannot be a duration";
  if (check.total && !limit.relative() && (limit.Bound() <= 0 || limit.Bound() >= 1)) {
    return "the limit of a ratio must be more than 0% and less than 100%, such as 1%";
  }
  return "";
}

}  // namespace

bool Check::TellsVersionsApart() const {
  const auto names_a_version = [](const Query& query) {
    return query.Uses(Query::Variable::kPods) || query.Uses(Query::Variable::kServices);
  };
  return names_a_version(value) && (!total || names_a_version(*total));
}

std::string Check::Flaw() const {
  if (value.MisusesPattern() || (total && total->MisusesPattern()))
    return "compares $pods or $services by =, where a pattern needs =~";
  return total && value.TakesRate() != total->TakesRate()
             ? "takes a rate, and the other one a count"
             : "";
}

kube::Result<std::vector<Limit>> ChecksFile::LimitsOf(std::string_view annotation,
                                                      bool lenient) const {
  const kube::Result<std::vector<Limit>> written = ParseLimits(annotation);
  if (!written) return written.error();
  std::vector<Limit> limits;
  for (const Limit& limit : *written) {
    const auto refusal = [&](const std::string& why) {
      return kube::Error{.message = "it has the check \"" + kube::Printable(limit.ToString(), 200) +
                                    "\", but " + why};
    };
    const auto check = checks.find(limit.check);
    if (check == checks.end()) {
      const auto name = [](std::string* text, const auto& each) { *text += each.first; };
      return refusal("the daemon's checks file defines " +
                     (checks.empty()
                          ? "none"
                          : "only " + kube::Printable(absl::StrJoin(checks, ", ", name), 400)));
    }
    if (const std::string mismatch = MismatchOf(check->second, limit); !mismatch.empty())
      return refusal(mismatch);
    std::string flaw = check->second.Flaw();
    if (limit.relative() && !check->second.TellsVersionsApart())
      flaw = "has neither $pods nor $services, so it cannot compare the canary with stable";
    if (!flaw.empty() && !lenient) return refusal("a query of it " + flaw);
    if (flaw.empty()) limits.push_back(limit);
  }
  return limits;
}

kube::Result<ChecksFile> ParseChecksFile(const std::string& path, const std::string& text) {
  return settings::Parse<ChecksFile>(path, text, [&](const YamlValue& document) {
    const Section top(document, {"prometheus", "interval", "checks"});
    for (const std::string key : {"prometheus", "checks"}) {
      if (!top.Has(key)) throw kube::io::YamlError("line 1: the file needs the key " + key);
    }
    ChecksFile file{.prometheus = ReadPrometheus(top, path)};
    if (top.Has("interval")) file.interval = ReadDuration(top, "interval");
    file.checks = ReadChecks(Section(top["checks"], {}));
    return file;
  });
}

kube::Result<ChecksFile> LoadChecksFile(const std::string& path) {
  const kube::Result<std::string> text = settings::ReadText(path);
  if (!text) return text.error();
  return ParseChecksFile(path, *text);
}

}  // namespace deployment_controller::analysis
