#include "rollout/records/history_entry.h"

#include <gtest/gtest.h>

#include "rollout/records/annotations.h"
#include "rollout/records/canary_command.h"

namespace deployment_controller::rollout {
namespace {

apps::ReplicaSet WithHistory(const std::string& annotation) {
  return {.id = {"shop", "web-1"}, .annotations = {{kHistory, annotation}}};
}

History StoredAndRead(const History& history) {
  return HistoryOn(WithHistory(HistoryAnnotation("web-1", history)));
}

TEST(HistoryEntry, ReadsTheStoredFormatAndSkipsWhatItDoesNotKnow) {
  const History history =
      HistoryOn(WithHistory("web-1/v1 at=1700000000000 attempt=1 command=promote\\040--full "
                            "kind=command revision=2 step=1 steps=3 user=ada later=x\n"
                            "v1 kind=later revision=2\nv2 kind=gate revision=2\ndamaged\n"
                            "v1 followed=true kind=started revision=3 untold=a,b"));
  EXPECT_EQ(history, (History{{HistoryEntry::Kind::kCommand, 2,
                               apps::Timestamp(std::chrono::seconds(1'700'000'000)), 1, 1, 3,
                               "promote --full", "ada"},
                              {.revision = 3, .is_followed = true, .untold = {"a", "b"}}}));
  EXPECT_EQ(StoredAndRead(history), history);
  EXPECT_TRUE(HistoryOn(WithHistory("web-2/v1 kind=gate revision=2")).empty());
}

TEST(HistoryEntry, ATenantsTextCannotAddAFieldOrALine) {
  const std::string annotation =
      HistoryAnnotation("web-1", {{.user = "x untold=chat\nv1 kind=gate revision=9"}});
  EXPECT_FALSE(HasUntoldEntry(WithHistory(annotation)));
  EXPECT_EQ(HistoryOn(WithHistory(annotation)).size(), 1);
}

TEST(HistoryEntry, KeepsTheLatestAndTheUntoldWithinItsLimits) {
  for (const size_t length : {0, 100'000}) {
    History history = {{.revision = 1, .untold = {"chat"}}};
    for (int64_t revision = 2; revision <= 100; ++revision) {
      history.push_back({.revision = revision, .cause = std::string(length, ' ')});
      history = StoredAndRead(history);
      ASSERT_EQ(history.front().revision, 1);
      ASSERT_EQ(history.back().revision, revision);
    }
    EXPECT_LE(history.size(), kMostHistoryEntries);
    EXPECT_LE(HistoryAnnotation("", history).size(), kMostHistoryBytes + 1);
  }
}

TEST(CommandUser, IsTheRestOfTheTextAsItStands) {
  const CanaryCommand command{.id = "a", .user = "Ada verb=abort user=x"};
  EXPECT_TRUE(command.ToString().ends_with(" user=Ada verb=abort user=x"));
  EXPECT_EQ(CanaryCommand::Parse(command.ToString()), command);
}

}  // namespace
}  // namespace deployment_controller::rollout
