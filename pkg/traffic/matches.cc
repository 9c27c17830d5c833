#include "traffic/matches.h"

#include <algorithm>

namespace deployment_controller::traffic {
namespace {

bool Contradict(const std::vector<Demand>& some, const std::vector<Demand>& others) {
  return std::ranges::any_of(some, [&](const Demand& a) {
    return std::ranges::any_of(others, [&](const Demand& b) {
      return a.name == b.name && a.is_exact && b.is_exact && a.value != b.value;
    });
  });
}

}  // namespace

bool Match::HasHeader(const std::string& name) const {
  return std::ranges::count(headers, name, &Demand::name) > 0;
}

bool Compete(const Match& a, const Match& b) {
  return a.target == b.target && !Contradict(a.headers, b.headers) &&
         !Contradict(a.parameters, b.parameters);
}

}  // namespace deployment_controller::traffic
