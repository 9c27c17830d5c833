#include "traffic/match_json.h"

#include <absl/strings/ascii.h>

#include <string>

namespace deployment_controller::traffic {
namespace {

constexpr const char* kRegularExpression = "RegularExpression";

std::vector<Demand> DemandsIn(const Json& match, const char* key) {
  std::vector<Demand> demands;
  for (const Json& each : Items(match, key)) {
    demands.push_back(
        {Text(each, "name"), Text(each, "value"), Text(each, "type") != kRegularExpression});
  }
  return demands;
}

std::string HttpTargetOf(const Json& match) {
  const std::string type = Text(Member(match, "path"), "type", "PathPrefix");
  std::string path = type == kRegularExpression ? "" : Text(Member(match, "path"), "value", "/");
  if (type == "PathPrefix" && path.ends_with('/')) path.pop_back();
  return Text(match, "method") + ' ' + type + ' ' + path;
}

std::string GrpcTargetOf(const Json& match) {
  const Json& method = Member(match, "method");
  if (Text(method, "type") == kRegularExpression) return kRegularExpression;
  return Text(method, "service") + '/' + Text(method, "method");
}

}  // namespace

Json MatchesIn(const Json& rule, RouteKind kind) {
  if (const Json& matches = Items(rule, "matches"); !matches.empty()) return matches;
  Json any = Json::object();
  if (kind == RouteKind::kHttp) any["path"] = {{"type", "PathPrefix"}, {"value", "/"}};
  return Json::array({any});
}

std::vector<Match> DecodeMatches(const Json& rule, RouteKind kind) {
  std::vector<Match> matches;
  for (const Json& each : MatchesIn(rule, kind)) {
    matches.push_back({kind == RouteKind::kHttp ? HttpTargetOf(each) : GrpcTargetOf(each),
                       DemandsIn(each, "headers"), DemandsIn(each, "queryParams")});
    for (Demand& header : matches.back().headers) absl::AsciiStrToLower(&header.name);
  }
  return matches;
}

}  // namespace deployment_controller::traffic
