#pragma once

#include <cstddef>
#include <string>
#include <tuple>
#include <vector>

// Which requests a rule asks for, as far as the Gateway API's precedence between two rules needs.
namespace deployment_controller::traffic {

// What a match asks of one header or one query parameter.
struct Demand {
  std::string name;  // That of a header is in lower case.
  std::string value;
  bool is_exact = true;  // Otherwise the value is a regular expression.

  bool operator==(const Demand&) const = default;
};

struct Match {
  // The path and the method, or gRPC's service and method. These rank before the headers, so a
  // further header can change the order of two matches only if they have the same target. Nobody
  // has defined an order for regular expressions, so those all count as the same.
  std::string target;
  std::vector<Demand> headers;
  std::vector<Demand> parameters;

  bool HasHeader(const std::string& name) const;
  // Of two matches with the same target, the one with the higher rank gets a request.
  std::tuple<size_t, size_t> Rank() const { return {headers.size(), parameters.size()}; }

  bool operator==(const Match&) const = default;
};

// Whether the two have the same target, and some request may fit both.
bool Compete(const Match& a, const Match& b);

}  // namespace deployment_controller::traffic
