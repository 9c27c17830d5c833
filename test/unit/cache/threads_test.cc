#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <latch>
#include <stdexcept>
#include <thread>

#include "kube/cache/manual_informer.h"
#include "kube/cache/shared_informer_factory.h"
#include "kube/util/error_handlers.h"
#include "test/unit/cache/thing.h"

namespace kube::cache {
namespace {

class ThreadedInformer : public ManualInformer<Thing> {
 public:
  ThreadedInformer() { pipeline().StartListeners(/*inline_handlers=*/false); }
  using ManualInformer::pipeline;
};

TEST(Listeners, ABlockedOneHoldsUpNoOther) {
  std::latch other_heard_all(100);
  std::latch blocked_heard_all(100);
  ThreadedInformer informer;
  informer.AddEventHandler({.on_add = [&](const Thing&) {
    other_heard_all.wait();
    blocked_heard_all.count_down();
  }});
  informer.AddEventHandler({.on_add = [&](const Thing&) { other_heard_all.count_down(); }});

  for (int i = 0; i < 100; ++i) {
    informer.Add(Make("a/" + std::to_string(i) + " 1"));
    informer.Process();
  }
  blocked_heard_all.wait();
  EXPECT_TRUE(other_heard_all.try_wait());
}

TEST(Listeners, ThoseAddedAmidChangesHearOfEachObjectOnce) {
  constexpr int kListeners = 8;
  constexpr int kObjects = 500;
  std::vector<int> heard(kListeners);
  std::latch heard_last(kListeners);
  ThreadedInformer informer;
  std::jthread feeder([&] {
    for (int i = 0; i < kObjects; ++i) {
      informer.Add(Make(i + 1 == kObjects ? "z/last 1" : "a/" + std::to_string(i) + " 1"));
      informer.Process();
    }
  });
  for (int& count : heard) {
    informer.AddEventHandler({.on_add = [&](const Thing& thing) {
      ++count;
      if (thing.id.name == "last") heard_last.count_down();
    }});
  }
  heard_last.wait();
  informer.pipeline().StopListeners();
  EXPECT_EQ(heard, std::vector<int>(kListeners, kObjects));
}

class InlineInformer : public ManualInformer<Thing> {
 public:
  InlineInformer() { pipeline().StartListeners(/*inline_handlers=*/true); }
  using ManualInformer::pipeline;

  void AddNow(const std::string& name) {
    Add(Make("a/" + name + " 1"));
    Process();
  }
};

TEST(InlineListeners, AreCalledAfterTheStoreHasChangedAndUntilTheyAreStopped) {
  std::vector<size_t> sizes;
  InlineInformer informer;
  informer.AddNow("earlier");
  informer.AddEventHandler(
      {.on_add = [&](const Thing&) { sizes.push_back(informer.lister().List().size()); }});
  EXPECT_EQ(sizes, std::vector<size_t>({1}));
  informer.AddNow("later");
  EXPECT_EQ(sizes, std::vector<size_t>({1, 2}));

  informer.pipeline().StopListeners();
  informer.AddNow("too-late");
  EXPECT_EQ(sizes.size(), 2);
}

TEST(InlineListeners, OneThatIsBusyWithItsBacklogHearsOfNewChangesAfterIt) {
  std::latch is_busy(1);
  std::latch has_changed(1);
  std::vector<std::string> heard;
  InlineInformer informer;
  informer.AddNow("1");
  informer.AddNow("2");
  const std::jthread feeder([&] {
    is_busy.wait();
    informer.AddNow("3");
    has_changed.count_down();
  });
  informer.AddEventHandler({.on_add = [&](const Thing& thing) {
    if (thing.id.name == "1") is_busy.count_down();
    has_changed.wait();
    heard.push_back(thing.id.name);
  }});
  EXPECT_EQ(heard, std::vector<std::string>({"1", "2", "3"}));
}

TEST(InlineListeners, AddingOneCallsNoOther) {
  std::latch is_busy(1);
  std::latch has_added(1);
  std::thread::id second_ran_on;
  InlineInformer informer;
  informer.AddEventHandler({.on_add = [&](const Thing&) {
    is_busy.count_down();
    has_added.wait();
  }});
  informer.AddEventHandler(
      {.on_add = [&](const Thing&) { second_ran_on = std::this_thread::get_id(); }});
  const std::jthread adder([&] {
    is_busy.wait();
    informer.AddEventHandler({});
    has_added.count_down();
  });
  informer.AddNow("1");
  EXPECT_EQ(second_ran_on, std::this_thread::get_id());
}

TEST(InlineListeners, StopWaitsForOneThatIsBusyWithItsBacklog) {
  std::latch is_busy(1);
  std::atomic<bool> has_returned = false;
  InlineInformer informer;
  informer.AddNow("1");
  const std::jthread adder([&] {
    informer.AddEventHandler({.on_add = [&](const Thing&) {
      is_busy.count_down();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      has_returned = true;
    }});
  });
  is_busy.wait();
  informer.pipeline().StopListeners();
  EXPECT_TRUE(has_returned);
}

TEST(Listeners, OneThatHasThrownHearsOfLaterChanges) {
  std::vector<std::string> heard;
  ManualInformer<Thing> informer;
  informer.AddEventHandler({.on_add = [&](const Thing& thing) {
    if (thing.id.name == "bad") throw std::runtime_error("refused");
    heard.push_back(thing.id.name);
  }});
  informer.Add(Make("a/bad 1"));
  EXPECT_THROW(informer.Flush(), std::runtime_error);
  informer.Add(Make("a/good 2"));
  informer.Flush();
  EXPECT_EQ(heard, std::vector<std::string>({"good"}));
}

TEST(InlineListeners, MayAddAnother) {
  std::vector<std::string> heard;
  InlineInformer informer;
  informer.AddEventHandler({.on_add = [&](const Thing& thing) {
    if (thing.id.name != "1") return;
    informer.AddEventHandler({.on_add = [&](const Thing& each) { heard.push_back(each.id.name); }});
  }});
  informer.AddNow("1");
  informer.AddNow("2");
  EXPECT_EQ(heard, std::vector<std::string>({"1", "2"}));
}

TEST(Readers, NeverSeeHalfARelist) {
  ThreadedInformer informer;
  informer.AddIndex("colour", ColourOf);
  const SteadyTime last_list = SteadyTime(Duration(100));
  std::jthread feeder([&] {
    for (int round = 1; round <= 100; ++round) {
      const std::string version = std::to_string(round);
      std::vector<Thing> things(20, Make("a/x " + version + " red"));
      for (size_t i = 0; i < things.size(); ++i) things[i].id.name = std::to_string(i + round);
      informer.Replace(things, {api::ResourceVersion(version), SteadyTime(Duration(round))});
      informer.Process();
    }
  });

  ASSERT_TRUE(informer.pipeline().WaitForListStartedSince(SteadyTime::min(), {}));
  for (Position seen; seen.list_started != last_list;) {
    seen = informer.lister().position();
    const std::vector<Ptr<Thing>> things = informer.lister().ByIndex("colour", "red");
    ASSERT_EQ(things.size(), 20);
    ASSERT_TRUE(things.front()->id.version == things.back()->id.version);
    ASSERT_TRUE(things.front()->id.version >= seen.version);
  }
}

// A client that can send nothing, since its namespace is no path segment.
SharedInformerFactory FactoryThatCannotList() {
  return SharedInformerFactory(*client::Client::Connect({.server = "http://127.0.0.1"}),
                               {.ns = ".."});
}

TEST(Factory, SharesOneInformerPerTypeAndScope) {
  SharedInformerFactory factory = FactoryThatCannotList();
  SharedIndexInformer<Thing>& informer = factory.Informer<Thing>();
  EXPECT_EQ(&factory.Informer<Thing>({.ns = "..", .allow_stale = true}), &informer);
  EXPECT_NE(&factory.Informer<Thing>({.ns = "other"}), &informer);
  EXPECT_EQ(factory.Lister<Thing>().size(), 0);
  EXPECT_EQ(factory.Status().size(), 2);
}

TEST(Factory, SaysWhatItLacksAndCanBeStoppedWhileItWaits) {
  SharedInformerFactory factory = FactoryThatCannotList();
  factory.Informer<Thing>();
  EXPECT_EQ(factory.CheckReady().error().message, "things are not listed yet");

  std::stop_source failed;
  const auto handlers = SetErrorHandlers({[&](const Error&, CallSite) { failed.request_stop(); }});
  factory.Start();
  EXPECT_FALSE(factory.WaitForCacheSync(failed.get_token()));
  factory.Stop();
  SetErrorHandlers(handlers);

  const Error lack = factory.CheckReady().error();
  EXPECT_TRUE(lack.message.starts_with("things are not listed yet: list things: ")) << lack.message;
  EXPECT_EQ(factory.Status().at(0).failure.value().code, ErrorCode::kInvalid);
}

}  // namespace
}  // namespace kube::cache
