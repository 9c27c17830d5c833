#include "notify/slack.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <tuple>

#include "notify/slack_text.h"

namespace deployment_controller::notify {
namespace {

using rollout::News;

constexpr size_t kMostInFull = 5;
constexpr size_t kMostNamed = 20;
constexpr size_t kMostImagesShown = 4;

// The longest texts. Together they keep one piece of news below kMaxSlackTextBytes.
constexpr size_t kWordBytes = 128;
constexpr size_t kNameBytes = 320;
constexpr size_t kImageBytes = 250;
constexpr size_t kCommandBytes = 600;
constexpr size_t kCauseBytes = 1200;

struct Wording {
  News::Kind kind;
  const char* label;
  const char* counted;
  bool needs_a_person;
};

// The most urgent comes first.
constexpr Wording kWordings[] = {{News::Kind::kFailed, "Failed", "failed", true},
                                 {News::Kind::kGate, "At a gate", "at a gate", true},
                                 {News::Kind::kStall, "Stalled", "stalled", true},
                                 {News::Kind::kCompleted, "Completed", "completed", false},
                                 {News::Kind::kStarted, "Started", "started", false}};

const Wording* WordingOf(const News* news) {
  return std::ranges::find(kWordings, news->kind, &Wording::kind);
}

std::string Headline(const News& news) {
  std::string line = absl::StrCat("*", WordingOf(&news)->label, ":* ",
                                  SlackCode(news.ns + '/' + news.deployment, kNameBytes));
  if (news.revision > 0) absl::StrAppend(&line, ", revision ", news.revision);
  if (news.step > 0) absl::StrAppend(&line, ", step ", news.step, " of ", news.steps);
  if (!news.reason.empty()) line += ", " + SlackCode(news.reason, kWordBytes);
  return line;
}

std::string InFull(const News& news) {
  std::string text = Headline(news);
  if (!news.group.empty()) text += "\nGroup: " + SlackCode(news.group, kWordBytes);
  for (size_t index = 0; index < std::min(news.images.size(), kMostImagesShown); ++index) {
    text += (index == 0 ? "\nImages: " : ", ") + SlackCode(news.images[index], kImageBytes);
  }
  if (news.images.size() > kMostImagesShown) text += " and more";
  if (!news.cause.empty()) text += "\nCause: " + SlackCode(news.cause, kCauseBytes);
  if (!news.user.empty()) text += "\nLast command by: " + SlackCode(news.user, kWordBytes);
  if (!news.command.empty()) text += "\nNext: " + SlackCommand(news.command, kCommandBytes);
  return text;
}

// The failures, and the latest news of each Deployment. A gate that has been passed needs nobody.
std::vector<const News*> StillTrue(const Batch& batch) {
  std::map<std::string, const News*> latest;
  for (const auto& news : batch) latest[news->ns + '/' + news->deployment] = news.get();
  std::vector<const News*> kept;
  for (const auto& news : batch) {
    if (news->kind == News::Kind::kFailed ||
        latest[news->ns + '/' + news->deployment] == news.get()) {
      kept.push_back(news.get());
    }
  }
  return kept;
}

// Namespaces take turns, so that the many failures of one cannot hide the gate of another.
std::vector<const News*> ByClaimToALine(std::vector<const News*> all) {
  std::ranges::stable_sort(all, {}, WordingOf);
  std::map<std::string, size_t> turns;
  std::map<std::tuple<bool, size_t, size_t>, const News*> ranked;
  for (size_t index = 0; index < all.size(); ++index) {
    const News* const news = all[index];
    ranked[{!WordingOf(news)->needs_a_person, turns[news->ns]++, index}] = news;
  }
  all.clear();
  for (const auto& [rank, news] : ranked) all.push_back(news);
  return all;
}

std::string SummaryLine(const News& news) {
  if (!WordingOf(&news)->needs_a_person || news.command.empty()) return '\n' + Headline(news);
  return '\n' + Headline(news) + ". Next: " + SlackCommand(news.command, kCommandBytes);
}

std::string Summary(const Batch& batch) {
  std::vector<std::string> counts;
  for (const Wording& wording : kWordings) {
    const auto count =
        std::ranges::count(batch, wording.kind, [](const auto& news) { return news->kind; });
    if (count > 0) counts.push_back(absl::StrCat(count, " ", wording.counted));
  }
  std::string text = "*Releases:* " + absl::StrJoin(counts, ", ");

  std::vector<const News*> named;
  size_t bytes = text.size() + kWordBytes;  // The last line needs room too.
  for (const News* news : ByClaimToALine(StillTrue(batch))) {
    bytes += SummaryLine(*news).size();
    if (named.size() == kMostNamed || bytes > kMaxSlackTextBytes) break;
    named.push_back(news);
  }
  std::ranges::stable_sort(named, {}, WordingOf);
  for (const News* news : named) text += SummaryLine(*news);
  if (named.size() < batch.size()) {
    absl::StrAppend(&text, "\nAnd ", batch.size() - named.size(), " more.");
  }
  return text;
}

std::string SlackText(const Batch& batch) {
  if (batch.size() > kMostInFull) return Summary(batch);
  const std::string text = absl::StrJoin(
      batch, "\n\n", [](std::string* joined, const auto& news) { *joined += InFull(*news); });
  return text.size() > kMaxSlackTextBytes ? Summary(batch) : text;
}

}  // namespace

Message SlackMessage(const Batch& batch) {
  return {"application/json", nlohmann::json{{"text", SlackText(batch)}}.dump()};
}

}  // namespace deployment_controller::notify
