#include "commands/watch_output.h"

#include <gtest/gtest.h>

#include <sstream>

#include "commands/terminal.h"

namespace deployment_controller::commands {
namespace {

TEST(Redrawer, ReturnsOverTheRowsThatItHasUsed) {
  Redrawer redrawer;
  EXPECT_EQ(redrawer.Draw("\033[33mabcd\033[0mef\n\n", {4, 24}),
            "\033[2K\033[33mabcd\033[0m\n\033[2Kef\n\033[2K\n\033[J");
  EXPECT_EQ(redrawer.Draw("abcd\n", {4, 24}), "\r\033[3A\033[2Kabcd\n\033[J");
  EXPECT_EQ(redrawer.Erase({2, 24}), "\r\033[2A\033[J") << "the window has become narrower";
}

TEST(Redrawer, LeavesOutWhatWouldScrollAway) {
  EXPECT_EQ(Redrawer().Draw("a\nb\nc\nd\n", {80, 3}), "\033[2Ka\n\033[2K\033[0m...\n\033[J");
}

TEST(Redrawer, NeverBreaksACharacter) {
  EXPECT_EQ(Redrawer().Draw("é日本\n", {4, 24}), "\033[2Ké日\n\033[2K本\n\033[J");
}

TEST(PrintChanges, WritesOneLineForEachChangeAndEachOutage) {
  std::ostringstream out;
  std::ostringstream err;
  const kube::ManualClock clock;
  const auto output = PrintChanges(out, err, /*json=*/false, clock);
  explain::Explanation explanation{.ns = "shop",
                                   .name = "web",
                                   .state = explain::State::kProgressing,
                                   .deadline_in = std::chrono::seconds(60),
                                   .desired = 2};
  output->Show({explanation}, "");
  output->Show({Aged(explanation, std::chrono::seconds(5))}, "refused");
  output->Show({explanation}, "refused again");
  explanation.updated = 1;
  output->Show({explanation}, "");
  output->Finish({explanation});
  EXPECT_EQ(out.str(),
            "2023-11-14T22:13:20Z shop/web progressing; 0 of 2 updated, 0 available\n"
            "2023-11-14T22:13:20Z shop/web progressing; 1 of 2 updated, 0 available\n");
  EXPECT_EQ(err.str(),
            "2023-11-14T22:13:20Z Cannot read the cluster, and will try again: refused\n"
            "2023-11-14T22:13:20Z The cluster can be read again\n");
}

}  // namespace
}  // namespace deployment_controller::commands
