#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace deployment_controller::simulation {

// SplitMix64. The standard distributions differ between libraries, and a seed must mean the same
// history everywhere.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  int Below(int bound) {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return static_cast<int>((bits ^ (bits >> 31U)) % static_cast<uint64_t>(bound));
  }

  bool Percent(int chance) { return Below(100) < chance; }

  template <typename T>
  T OneOf(std::initializer_list<T> values) {
    return *Among(values);
  }

  // Null if there are none.
  template <typename Container>
  auto* Among(Container& all) {
    return std::empty(all) ? nullptr : &*std::next(std::begin(all), Below(std::ssize(all)));
  }

 private:
  uint64_t state_;
};

}  // namespace deployment_controller::simulation
