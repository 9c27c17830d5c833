#include <gtest/gtest.h>

#include <map>
#include <random>

#include "kube/cache/manual_informer.h"
#include "kube/cache/write_barrier.h"
#include "test/unit/cache/thing.h"

namespace kube::cache {
namespace {

class InformerTest : public testing::Test {
 protected:
  InformerTest() { informer_.AddEventHandler(journal_.Handler()); }

  void QueueList(const Lines& texts, const char* version) {
    std::vector<Thing> things;
    for (const std::string& text : texts) things.push_back(Make(text));
    informer_.Replace(std::move(things), {api::ResourceVersion(version)});
  }

  void StartWith(const Lines& texts, const char* version) {
    QueueList(texts, version);
    Heard();
  }

  Lines Heard() {
    informer_.Flush();
    return journal_.Take();
  }

  std::string Version() const { return informer_.lister().position().version.text(); }

  Journal journal_;
  ManualInformer<Thing> informer_;
};

TEST_F(InformerTest, SyncsWhenTheFirstListIsAppliedEvenIfItIsEmpty) {
  QueueList({}, "7");
  EXPECT_FALSE(informer_.HasSynced());
  EXPECT_EQ(Version(), "");
  EXPECT_EQ(Heard(), Lines{"relist"});
  EXPECT_TRUE(informer_.HasSynced());
  EXPECT_EQ(Version(), "7");
}

TEST_F(InformerTest, TellsOfEachChangeInOrder) {
  informer_.Add(Make("a/x 1"));
  informer_.Update(Make("a/x 2"));
  informer_.Delete(Make("a/x 3"));
  informer_.Delete(Make("a/never-seen 4"));
  EXPECT_EQ(Heard(), (Lines{"add a/x@1", "update a/x@1 to 2", "delete a/x@3"}));
  EXPECT_EQ(Version(), "4");
}

TEST_F(InformerTest, ARelistTellsOnlyOfDifferences) {
  StartWith({"a/same 1", "a/gone 2", "a/changed 3", "a/defaulted 4"}, "4");
  const Ptr<Thing> same = informer_.lister().Get("a/same");

  QueueList({"a/same 1", "a/new 6", "a/changed 5", "a/defaulted 4 red"}, "6");
  EXPECT_EQ(Heard(), (Lines{"lose a/gone@2", "update a/changed@3 to 5", "update a/defaulted@4 to 4",
                            "add a/new@6", "relist"}));
  EXPECT_EQ(informer_.lister().Get("a/same"), same);
}

TEST_F(InformerTest, ARelistOverridesWhatIsStillQueued) {
  StartWith({"a/x 1"}, "1");
  informer_.Add(Make("a/y 2"));
  informer_.Delete(Make("a/x 3"));
  QueueList({"a/x 1"}, "1");
  EXPECT_EQ(Heard(), (Lines{"add a/y@2", "delete a/x@3", "lose a/y@2", "add a/x@1", "relist"}));
  EXPECT_EQ(Version(), "1");
}

TEST_F(InformerTest, ANewUidIsADeletionAndAnAddition) {
  StartWith({"a/x 1 quiet first"}, "1");
  informer_.Update(Make("a/x 2 quiet second"));
  EXPECT_EQ(Heard(), (Lines{"lose a/x@1", "add a/x@2"}));
}

TEST_F(InformerTest, AnUnchangedObjectIsStoredInSilence) {
  StartWith({"a/x 1 quiet"}, "1");
  informer_.Update(Make("a/x 2 quiet"));
  EXPECT_EQ(Heard(), Lines{});
  EXPECT_EQ(Labels(informer_.lister().List()), Lines{"a/x@2"});
}

TEST_F(InformerTest, AnUnchangedObjectIsReportedIfItLiftsAWriteBarrier) {
  StartWith({"a/x 1 quiet"}, "1");
  const api::Uid owner("owner");
  WriteBarrier barrier;
  barrier.Wrote(owner, api::ResourceVersion("3"));

  informer_.Update(Make("a/x 2 quiet"));
  EXPECT_EQ(Heard(), Lines{});
  EXPECT_FALSE(barrier.CaughtUp(owner, informer_.lister().position()));

  informer_.Update(Make("a/x 3 quiet"));
  informer_.Update(Make("a/x 4 quiet"));
  EXPECT_EQ(Heard(), Lines{"update a/x@2 to 3"});
  EXPECT_TRUE(barrier.CaughtUp(owner, informer_.lister().position()));

  barrier.Wrote(owner, api::ResourceVersion("5"));
  informer_.Update(Make("a/x 5 quiet"));
  EXPECT_EQ(Heard(), Lines{"update a/x@4 to 5"});
}

TEST_F(InformerTest, ResyncRepeatsEveryObjectThatHasNothingQueued) {
  StartWith({"a/x 1 quiet", "a/y 2"}, "2");
  informer_.Update(Make("a/y 3"));
  informer_.Resync();
  EXPECT_EQ(Heard(), (Lines{"update a/y@2 to 3", "update a/x@1 to 1"}));
}

TEST_F(InformerTest, ABookmarkMovesTheVersionOnlyForwards) {
  informer_.Bookmark(api::ResourceVersion("10"));
  informer_.Bookmark(api::ResourceVersion("9"));
  EXPECT_EQ(Heard(), Lines{});
  EXPECT_EQ(Version(), "10");
}

TEST_F(InformerTest, ALateListenerHearsOfEachStoredObjectOnce) {
  StartWith({"a/x 1"}, "1");
  informer_.Add(Make("a/y 2"));
  informer_.Process();
  Journal late;
  informer_.AddEventHandler(late.Handler());
  EXPECT_EQ(Heard(), Lines{"add a/y@2"});
  EXPECT_EQ(late.Take(), (Lines{"add a/x@1", "add a/y@2", "relist"}));
}

using Model = std::map<std::string, Thing>;

EventHandler<Thing> Mirror(Model& mirror) {
  return {
      .on_add =
          [&](const Thing& thing) { EXPECT_TRUE(mirror.emplace(thing.id.Key(), thing).second); },
      .on_update =
          [&](const Thing& before, const Thing& after) {
            EXPECT_TRUE(std::exchange(mirror.at(after.id.Key()), after) == before);
            EXPECT_TRUE(before.id.uid == after.id.uid);
          },
      .on_delete = [&](const Thing& last, bool) { EXPECT_EQ(mirror.erase(last.id.Key()), 1); },
  };
}

// Sends a random change, or lets the informer miss it, and returns whether it did.
bool ChangeAtRandom(std::mt19937& dice, int version, Model& server,
                    ManualInformer<Thing>& informer) {
  const auto pick = [&](int count) { return std::to_string(dice() % count); };
  const Thing thing =
      Make(pick(2) + '/' + pick(4) + ' ' + std::to_string(version) + ' ' + pick(3) + ' ' + pick(2));
  const bool missed = dice() % 5 == 0;
  if (dice() % 3 == 0) {
    server.erase(thing.id.Key());
    if (!missed) informer.Delete(thing);
  } else {
    server[thing.id.Key()] = thing;
    if (!missed) informer.Update(thing);
  }
  return missed;
}

TEST(InformerProperty, StoreIndexAndListenerAgreeWithTheServer) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 dice(seed);
    Model server;
    Model mirror;
    ManualInformer<Thing> informer;
    informer.AddIndex("colour", ColourOf);
    informer.AddEventHandler(Mirror(mirror));

    bool behind = false;
    for (int version = 1; version < 100; ++version) {
      behind = ChangeAtRandom(dice, version, server, informer) || behind;
      if (dice() % 10 == 0) informer.Resync();
      if (dice() % 6 == 0) {
        std::vector<Thing> list;
        for (const auto& [key, thing] : server) list.insert(list.begin(), thing);
        informer.Replace(list, {api::ResourceVersion(std::to_string(version))});
        behind = false;
      }
      if (dice() % 3 != 0) continue;
      informer.Flush();
      if (behind) continue;

      Lines all;
      Lines of_one_colour;
      for (const auto& [key, thing] : server) {
        all.push_back(Label(thing));
        if (thing.colour == "0") of_one_colour.push_back(Label(thing));
      }
      ASSERT_EQ(Labels(informer.lister().List()), all);
      ASSERT_EQ(Labels(informer.lister().ByIndex("colour", "0")), of_one_colour);
      ASSERT_TRUE(mirror == server);
    }
  }
}

}  // namespace
}  // namespace kube::cache
