#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "kube/util/clock.h"

namespace kube::test {

// Far more than anything needs, so that a busy machine fails no test.
inline constexpr std::chrono::seconds kPatience{90};

// Whether `condition` comes true in time.
[[nodiscard]] bool Eventually(const std::function<bool()>& condition, Duration timeout = kPatience);

// The same for a step that the rest of a test needs: throws "timed out waiting for <what>".
void Await(const std::string& what, const std::function<bool()>& condition,
           Duration timeout = kPatience);

// Whether `condition` stays true for the whole period.
[[nodiscard]] bool Throughout(Duration period, const std::function<bool()>& condition);

}  // namespace kube::test
