#include "kube/cache/internal/reflector.h"

#include <gtest/gtest.h>

#include "kube/cache/internal/watch_pacer.h"
#include "kube/util/error_handlers.h"
#include "test/unit/cache/thing.h"

namespace kube::cache {
namespace {

using namespace std::chrono_literals;
using enum ErrorCode;
using EventType = client::WatchEvent::Type;

// How the server answers the next request, whichever kind that is.
struct Answer {
  Lines objects;        // A list's items, or a watch's events.
  std::string version;  // The version of a list.
  std::optional<ErrorCode> error;
  bool opens = true;
  Duration lasts{};
  Duration between_events{};
  std::chrono::seconds retry_after{};
  EventType event_type = EventType::kModified;
  std::function<void()> meanwhile;
};

Answer Refusal(ErrorCode code) { return {.error = code, .opens = false}; }

class ReflectorTest : public testing::Test, protected Informer<Thing> {
 protected:
  ReflectorTest() {
    handlers_ = SetErrorHandlers({[this](const Error& e, CallSite) { log_.push_back(e.message); }});
    AddEventHandler(journal_.Handler());
  }
  ~ReflectorTest() override { SetErrorHandlers(handlers_); }

  void Configure(const InformerOptions& options) {
    reflector_.emplace("things",
                       detail::ListWatch{std::bind_front(&ReflectorTest::ServeList, this),
                                         std::bind_front(&ReflectorTest::ServeWatch, this)},
                       &detail::Decode<Thing>, options, pipeline(), clock_);
  }

  void SyncAtVersion10(const InformerOptions& options = {}) {
    Configure(options);
    Step({.objects = {"a/x 5"}, .version = "10"});
    Heard();
  }

  // Lets the reflector make one request, and returns which.
  std::string Step(Answer answer = {}) {
    answer_ = std::move(answer);
    rest_ = reflector_->Step({});
    clock_.Advance(rest_ + 1ms);
    return request_;
  }

  Lines Heard() {
    pipeline().Deliver();
    return journal_.Take();
  }

  ManualClock clock_;
  std::optional<detail::Reflector> reflector_;
  Duration rest_{};
  client::ListOptions last_list_;
  client::WatchOptions last_watch_;
  Lines log_;

 private:
  Result<void> Ending(const std::stop_token& stop) {
    clock_.Advance(answer_.lasts);
    if (answer_.meanwhile) answer_.meanwhile();
    if (stop.stop_requested()) return Error{kCancelled, "stopped"};
    if (!answer_.error) return {};
    return Error{.code = *answer_.error, .message = "no", .retry_after = answer_.retry_after};
  }

  Result<api::ResourceVersion> ServeList(const client::ListOptions& options,
                                         const detail::ListWatch::OnItem& on_item) {
    last_list_ = options;
    request_ = options.allow_stale ? "stale list" : "list";
    if (options.first_page_only) request_ += " of " + std::to_string(options.page_size);
    if (options.page_size == 0) request_ += " unpaged";
    for (const std::string& object : answer_.objects) {
      if (const Result<void> taken = on_item(object); !taken) return taken.error();
    }
    if (const Result<void> ended = Ending(options.stop); !ended) return ended.error();
    return api::ResourceVersion(answer_.version);
  }

  Result<void> ServeWatch(const client::WatchOptions& options,
                          const detail::ListWatch::OnEvent& on_event) {
    request_ = "watch from " + options.from.text();
    last_watch_ = options;
    if (answer_.opens) options.on_open();
    for (const std::string& object : answer_.objects) {
      clock_.Advance(answer_.between_events);
      const Result<Thing> thing = Thing::Decode(object);
      const api::ResourceVersion version = thing ? thing->id.version : api::ResourceVersion("99");
      if (Result<void> taken = on_event({answer_.event_type, object, version}); !taken)
        return taken;
    }
    return Ending(options.stop);
  }

  std::vector<ErrorHandler> handlers_;
  Journal journal_;
  Answer answer_;
  std::string request_;
};

TEST_F(ReflectorTest, ListsAndThenWatchesFromTheLastEventOrBookmark) {
  Configure({.label_selector = "app=web", .watch_idle_timeout = 5s});
  EXPECT_EQ(Step({.objects = {"a/x 5"}, .version = "10"}), "list");
  EXPECT_EQ(Step({.objects = {"a/x 11"}}), "watch from 10");
  EXPECT_EQ(Step({.objects = {"a/x 12"}, .event_type = EventType::kDeleted}), "watch from 11");
  EXPECT_EQ(Step({.objects = {"- 20"}, .event_type = EventType::kBookmark}), "watch from 12");
  EXPECT_EQ(rest_, 0s);
  EXPECT_EQ(Step(), "watch from 20");

  EXPECT_EQ(Heard(), (Lines{"add a/x@5", "relist", "update a/x@5 to 11", "delete a/x@12"}));
  EXPECT_EQ(last_watch_.label_selector, "app=web");
  EXPECT_EQ(last_watch_.idle_timeout, 5s);
}

TEST_F(ReflectorTest, PollsForAUserWhoMayNotWatch) {
  SyncAtVersion10({.poll_period = 3s});
  EXPECT_EQ(Step(Refusal(kForbidden)), "watch from 10");
  EXPECT_EQ(rest_, 3s);
  EXPECT_FALSE(reflector_->failure());
  EXPECT_EQ(Step({.objects = {"a/x 11"}, .version = "11"}), "list");
  EXPECT_EQ(Heard(), (Lines{"update a/x@5 to 11", "relist"}));
  EXPECT_EQ(log_, Lines());

  Step(Refusal(kForbidden));
  Step(Refusal(kForbidden));
  EXPECT_TRUE(reflector_->failure()) << "a list that is refused too is a failure";
}

TEST_F(ReflectorTest, SleepsWhileAWatchIsBusyAndLosesNoEvent) {
  SyncAtVersion10({.batch_interval = 50ms});
  Lines events;
  for (int i = 0; i <= detail::WatchPacer::kFreeBatches; ++i)
    events.push_back("a/x " + std::to_string(11 + i));

  // The last event is the first that must wait for its turn, which comes 50 ms after the first.
  const SteadyTime before = SystemClock().Steady();
  Step({.objects = events, .between_events = 1ms});
  EXPECT_GE(SystemClock().Steady() - before, 50ms - detail::WatchPacer::kFreeBatches * 1ms);
  EXPECT_EQ(Heard().size(), events.size());
}

TEST_F(ReflectorTest, ListsAgainAfter410InEitherFormAndLogsNothing) {
  SyncAtVersion10();
  Step(Refusal(kExpired));
  EXPECT_EQ(Step({.version = "20"}), "list");
  EXPECT_EQ(Heard(), (Lines{"lose a/x@5", "relist"}));
  EXPECT_EQ(Step({.error = kExpired}), "watch from 20");
  EXPECT_EQ(Step({.version = "30"}), "list");
  EXPECT_EQ(log_, Lines{});
}

TEST_F(ReflectorTest, DiscardsAListThatDidNotFinish) {
  Configure({});
  Step({.objects = {"a/first-page 1"}, .error = kExpired});
  Step({.objects = {"a/x 1", "undecodable"}, .version = "2"});
  Step({.objects = {"a/no-list-version 1"}});
  EXPECT_FALSE(HasSynced());
  EXPECT_EQ(Step({.objects = {"a/y 2"}, .version = "2"}), "list unpaged");
  EXPECT_EQ(Heard(), (Lines{"add a/y@2", "relist"}));
}

TEST_F(ReflectorTest, GivesUpPagesThatExpireUntilAListSucceeds) {
  Configure({});
  EXPECT_EQ(Step({.error = kExpired}), "list");
  EXPECT_EQ(Step({.error = kUnavailable}), "list unpaged");
  EXPECT_EQ(Step({.version = "2"}), "list unpaged");
  Step(Refusal(kExpired));
  EXPECT_EQ(Step({.version = "3"}), "list");
}

TEST_F(ReflectorTest, ResumesACutStreamFromTheLastWholeEvent) {
  SyncAtVersion10();
  Step({.objects = {"a/x 11"}, .error = kUnavailable});
  EXPECT_EQ(log_, Lines{"watch things: no"});
  EXPECT_FALSE(reflector_->failure());
  EXPECT_EQ(Step({.version = "15"}), "list of 1");
  EXPECT_EQ(Step(), "watch from 11");
}

TEST_F(ReflectorTest, ListsRatherThanSkipAnEventThatFailsTwice) {
  SyncAtVersion10();
  Step({.objects = {"a/x 11", "undecodable"}});
  Step({.version = "15"});
  EXPECT_EQ(Step({.objects = {"undecodable"}}), "watch from 11");
  EXPECT_TRUE(reflector_->failure());
  EXPECT_EQ(Step({.version = "15"}), "list");
}

TEST_F(ReflectorTest, ABalancerThatCutsQuietWatchesCausesNoList) {
  SyncAtVersion10();
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(Step({.error = kUnavailable, .lasts = 60s}), "watch from 10");
    EXPECT_EQ(Step({.version = "10"}), "list of 1");
  }
}

TEST_F(ReflectorTest, ResumesASilentWatchAtOnce) {
  SyncAtVersion10();
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(Step({.error = kTimeout, .lasts = 90s}), "watch from 10");
    EXPECT_EQ(rest_, 0s);
    EXPECT_EQ(Step({.version = "10"}), "list of 1");
    EXPECT_EQ(rest_, 0s);
  }
  EXPECT_EQ(log_, Lines{});
}

TEST_F(ReflectorTest, FollowsAServerThatWasRestored) {
  SyncAtVersion10({.allow_stale = true});
  Step({.error = kTimeout, .lasts = 90s});
  EXPECT_EQ(Step({.version = "4"}), "list of 1");
  EXPECT_EQ(Step({.objects = {"a/x 3"}, .version = "4"}), "list");
  EXPECT_EQ(Heard(), (Lines{"update a/x@5 to 3", "relist"}));
  EXPECT_EQ(Step(), "watch from 4");
}

TEST_F(ReflectorTest, ALaggingServerCacheDoesNotTakeTheStoreBack) {
  SyncAtVersion10({.allow_stale = true});
  EXPECT_FALSE(lister().position().consistent_list_started);
  Step(Refusal(kExpired));
  EXPECT_EQ(Step({.version = "4"}), "stale list");
  EXPECT_EQ(Heard(), Lines{});

  const SteadyTime started = clock_.Steady();
  EXPECT_EQ(Step({.objects = {"a/x 5"}, .version = "12", .lasts = 3s}), "list");
  EXPECT_EQ(Heard(), Lines{"relist"});
  EXPECT_TRUE(lister().position().consistent_list_started == started);
  Step(Refusal(kExpired));
  EXPECT_EQ(Step({.version = "12"}), "stale list");
}

TEST_F(ReflectorTest, OutlastsAnOutageWithoutAHotLoopOrALongRest) {
  SyncAtVersion10();
  Step(Refusal(kUnavailable));
  for (int i = 0; i < 50; ++i) {
    ASSERT_EQ(Step(Refusal(kUnavailable)), "list");
    EXPECT_LE(rest_, 4s);
    EXPECT_GE(rest_, i < 5 ? 100ms : 2000ms);
  }
  EXPECT_EQ(reflector_->failure().value().message, "list things: no");

  Step({.version = "20"});
  EXPECT_EQ(Step({.error = kExpired, .lasts = 1s}), "watch from 20");
  EXPECT_FALSE(reflector_->failure());
  EXPECT_LE(rest_, 100ms);
}

TEST_F(ReflectorTest, ObeysRetryAfterAndAddsNoListToAnOverload) {
  SyncAtVersion10();
  Step({.error = kTooManyRequests, .opens = false, .retry_after = 7s});
  EXPECT_EQ(rest_, 7s);
  EXPECT_EQ(Step(), "watch from 10");
}

TEST_F(ReflectorTest, AForbiddenWatchCostsNoFullList) {
  SyncAtVersion10();
  Step(Refusal(kForbidden));
  EXPECT_EQ(Step({.version = "10"}), "list of 1");
  EXPECT_EQ(reflector_->failure().value().code, kForbidden);
}

TEST_F(ReflectorTest, BacksOffFromWatchesThatEndAtOnce) {
  SyncAtVersion10();
  for (int i = 0; i < 10; ++i) Step();
  EXPECT_GE(rest_, 2s);
}

TEST_F(ReflectorTest, ARequestForARelistInterruptsTheWatchUnlessItIsMet) {
  const SteadyTime before_first_list = clock_.Steady();
  SyncAtVersion10();
  Step({.lasts = 1s, .meanwhile = [&] { reflector_->RequestRelist(before_first_list); }});
  EXPECT_FALSE(last_watch_.stop.stop_requested());

  EXPECT_EQ(Step({.meanwhile = [&] { reflector_->RequestRelist(clock_.Steady()); }}),
            "watch from 10");
  EXPECT_TRUE(last_watch_.stop.stop_requested());
  EXPECT_EQ(Step({.version = "11"}), "list");
  EXPECT_EQ(log_, Lines{});
}

TEST_F(ReflectorTest, AListThatWasAlreadyRunningDoesNotMeetARequest) {
  Configure({});
  Step({.version = "1", .lasts = 1s, .meanwhile = [&] {
          reflector_->RequestRelist(clock_.Steady());
        }});
  EXPECT_TRUE(HasSynced());
  EXPECT_EQ(Step({.version = "2"}), "list");
}

TEST_F(ReflectorTest, ResyncsOnItsPeriod) {
  SyncAtVersion10({.resync_period = 30s});
  Step({.lasts = 30s});
  EXPECT_EQ(last_watch_.server_timeout, 30s);
  EXPECT_EQ(Heard(), Lines{});
  Step();
  EXPECT_EQ(Heard(), Lines{"update a/x@5 to 5"});
}

TEST_F(ReflectorTest, ChecksTheVersionAfterSilenceAtMostEvery30Seconds) {
  SyncAtVersion10();
  const Answer silence{.error = kTimeout, .lasts = 10s};
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < 3; ++i) EXPECT_EQ(Step(silence), "watch from 10");
    EXPECT_EQ(Step({.version = "10"}), "list of 1");
  }

  Step({.lasts = 1s});
  Step(silence);
  EXPECT_EQ(Step({.version = "10"}), "list of 1") << "the server may have been replaced";
}

TEST_F(ReflectorTest, StaysFailedWhileWatchesOpenOnlyToFail) {
  SyncAtVersion10();
  const auto break_twice = [&](const std::function<void()>& meanwhile) {
    for (const char* next : {"list of 1", "list"}) {
      Step({.error = kServerError, .meanwhile = meanwhile});
      EXPECT_EQ(Step({.version = "10", .meanwhile = meanwhile}), next);
    }
  };
  break_twice({});
  for (int i = 0; i < 5; ++i) break_twice([&] { EXPECT_TRUE(reflector_->failure()); });
  Step({.lasts = 1s, .meanwhile = [&] { EXPECT_FALSE(reflector_->failure()); }});

  break_twice({});
  Step({.objects = {"a/x 11"}, .meanwhile = [&] { EXPECT_FALSE(reflector_->failure()); }});
}

TEST_F(ReflectorTest, WaitsForABusyServerWithinAListAndSaysSo) {
  Configure({});
  const auto server_is_busy = [this] {
    last_list_.on_retry({kTooManyRequests, "busy"});
    EXPECT_EQ(reflector_->failure().value_or(Error()).message, "list things: busy");
  };
  Step({.objects = {"a/x 5"}, .version = "10", .meanwhile = server_is_busy});
  EXPECT_GE(last_list_.retry_429_for, 60s) << "the longest Retry-After";
  EXPECT_EQ(log_, Lines{"list things: busy"});
  EXPECT_EQ(Step(), "watch from 10");
  EXPECT_FALSE(reflector_->failure());
}

TEST_F(ReflectorTest, AnOptionalResourceThatIsOutOfReachCountsAsFilledAndKeepsItsObjects) {
  Configure({.optional = true});
  EXPECT_EQ(Step(Refusal(kUnavailable)), "list");
  EXPECT_FALSE(HasSynced());
  EXPECT_EQ(Step(Refusal(kNotFound)), "list");
  EXPECT_TRUE(HasSynced());
  EXPECT_TRUE(reflector_->out_of_reach());
  EXPECT_FALSE(reflector_->failure());
  EXPECT_EQ(rest_, 10s);

  EXPECT_EQ(Step({.objects = {"a/x 5"}, .version = "10"}), "list");
  EXPECT_FALSE(reflector_->out_of_reach());
  EXPECT_EQ(Step(Refusal(kForbidden)), "watch from 10");
  EXPECT_EQ(Step(Refusal(kForbidden)), "list of 1");
  EXPECT_EQ(Step(Refusal(kForbidden)), "list");
  EXPECT_FALSE(reflector_->failure());
  EXPECT_EQ(lister().size(), 1);
}

}  // namespace
}  // namespace kube::cache
