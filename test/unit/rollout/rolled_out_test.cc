#include "rollout/config/rolled_out.h"

#include <gtest/gtest.h>

#include "apps/copy_name.h"
#include "rollout/config/sources.h"
#include "rollout/planner/view.h"
#include "rollout/records/annotations.h"
#include "rollout/revisions/completion.h"
#include "test/support/fixtures/objects.h"
#include "test/support/fixtures/protobuf.h"

namespace deployment_controller::rollout {
namespace {

// The Deployment has `config: all`, and its only ReplicaSet has a copy of the blue "settings".
class RolledOut : public ::testing::Test {
 protected:
  static constexpr const char* kBlue = "b1b1b1b1b1b1";
  static constexpr const char* kRed = "dededededede";

  RolledOut() {
    scene_.deployment.annotations.Set(kConfig, "all");
    Apply("v1");
    const std::string copy = apps::NameOfCopy("settings", kBlue, "web");
    latest_.copies = {copy};
    latest_.digest = apps::DigestTemplate(fixtures::TemplateReading("v1", {copy}))
                         .value_or(apps::TemplateDigest());
    Look();
    scene_.deployment.annotations.Set(kObservedConfig, snapshot_.config.mark);
  }

  void Apply(const std::string& image) {
    scene_.SetTemplate(fixtures::TemplateReading(image, {"settings"}));
    scene_.deployment.config_use = {scene_.deployment.pod_template, scene_.deployment.digest};
  }

  // What the stage makes of the template, `after` the previous look.
  std::string Look(std::chrono::milliseconds after = {}) {
    const Hints hints = snapshot_.hints;
    snapshot_ = scene_.Snapshot();
    snapshot_.hints = hints;
    snapshot_.ns = namespace_;
    snapshot_.config.applied = snapshot_.deployment;
    if (may_read_) {
      snapshot_.config.sources = CollectConfigMaps(
          snapshot_,
          [&](const std::string& name) {
            const bool exists = name == "settings" && !content_.empty();
            return exists ? std::make_shared<const apps::ConfigMap>(
                                apps::ConfigMap{.content = content_})
                          : nullptr;
          },
          /*idle_too=*/true);
    }
    RollOutConfig(snapshot_, now_ += after);
    if (snapshot_.config.wait) return Describe(*snapshot_.config.wait);
    return ViewOf(snapshot_).current != nullptr ? "kept" : "new";
  }

  fixtures::Scene scene_{"v1", 2, 1, 0};
  apps::ReplicaSet& latest_ = scene_.Add("v1", 2, 2);
  std::shared_ptr<const apps::Namespace> namespace_ = std::make_shared<const apps::Namespace>();
  std::string content_ = kBlue;
  bool may_read_ = true;
  Snapshot snapshot_;
  kube::SteadyTime now_ = kube::SteadyTime() + std::chrono::hours(1);
};

constexpr const char* kSettling = "the template and its ConfigMaps to stop changing";

TEST_F(RolledOut, AChangeIsUnobservedAtOnceAndStartsAfterTwoQuietSeconds) {
  using std::chrono::milliseconds;
  EXPECT_EQ(Look(), "kept");
  EXPECT_TRUE(IsObserved(*snapshot_.deployment));
  content_ = kRed;
  EXPECT_EQ(Look(), kSettling);
  EXPECT_FALSE(IsObserved(*snapshot_.deployment));
  Apply("v2");
  ++scene_.deployment.generation;
  EXPECT_EQ(Look(milliseconds(1900)), kSettling);
  ++scene_.deployment.generation;  // Scaling is no change.
  EXPECT_EQ(Look(milliseconds(1900)), kSettling);
  EXPECT_EQ(Look(milliseconds(100)), "new");
  EXPECT_EQ(snapshot_.config.copies, std::vector{apps::NameOfCopy("settings", kRed, "web")});
}

TEST_F(RolledOut, WhatIsNotKnownKeepsTheRevisionButStartsNoOther) {
  content_.clear();
  EXPECT_EQ(Look(), "kept");
  EXPECT_EQ(snapshot_.config.deleted, "settings");
  may_read_ = false;
  EXPECT_EQ(Look(), "kept");
  EXPECT_TRUE(IsObserved(*snapshot_.deployment));

  Apply("v2");
  ++scene_.deployment.generation;
  EXPECT_EQ(Look(), "its ConfigMaps");
  may_read_ = true;
  Look();
  EXPECT_EQ(Look(kConfigSettlingTime), "ConfigMap settings to be created");
}

TEST_F(RolledOut, ANamespaceThatCannotBeReadTurnsNothingOff) {
  scene_.deployment.annotations.Erase(kConfig);
  namespace_ = nullptr;
  EXPECT_EQ(Look(), "kept");
  scene_.deployment.annotations.Set(kConfig, "none");
  EXPECT_EQ(Look(), "new");
}

TEST_F(RolledOut, TurningItOffWaitsForTheRelease) {
  scene_.deployment.annotations.Erase(kConfig);
  apps::ReplicaSet& earlier = scene_.Add("v0", 1, 1);
  earlier.annotations.Set(kRevision, "0");
  EXPECT_EQ(Look(), "kept");
  EXPECT_TRUE(snapshot_.config.switch_waits);
  earlier.size = 0;
  EXPECT_EQ(Look(), "new");
}

TEST_F(RolledOut, ADeploymentUnderAnotherNameKeepsTheCopiesThatItAdopts) {
  scene_.deployment.id.name = "renamed";
  EXPECT_EQ(Look(), "kept");
}

}  // namespace
}  // namespace deployment_controller::rollout
