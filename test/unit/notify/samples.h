#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "rollout/records/news.h"

namespace deployment_controller::notify {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Kind = rollout::News::Kind;

// Its id is "NAMESPACE/NAME/KIND".
inline rollout::News NewsOf(const std::string& ns, const std::string& name,
                            Kind kind = Kind::kStarted) {
  const std::string kind_name(rollout::News::kKindNames[static_cast<size_t>(kind)]);
  return {.id = ns + '/' + name + '/' + kind_name, .kind = kind, .ns = ns, .deployment = name};
}

}  // namespace deployment_controller::notify
