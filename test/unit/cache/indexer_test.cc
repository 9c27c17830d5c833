#include "kube/cache/indexer.h"

#include <gtest/gtest.h>

#include <stdexcept>

#include "test/unit/cache/thing.h"

namespace kube::cache {
namespace {

TEST(Indexer, FindsObjectsByKeyAndByNamespace) {
  Indexer<Thing> indexer;
  for (const char* text : {"b/x 1", "a/y 2", "a-b/x 3", "a/x 4", "node 5", "a/x 6"}) {
    indexer.Put(Make(text));
  }

  EXPECT_EQ(indexer.size(), 5);
  EXPECT_EQ(Label(*indexer.Get("a/x")), "a/x@6");
  EXPECT_EQ(Label(*indexer.Get("b", "x")), "b/x@1");
  EXPECT_EQ(Label(*indexer.Get("node")), "node@5");
  EXPECT_EQ(indexer.Get("b/y"), nullptr);
  EXPECT_EQ(Labels(indexer.InNamespace("a")), (Lines{"a/x@6", "a/y@2"}));
  EXPECT_TRUE(indexer.HasAnyIn("a"));
  EXPECT_FALSE(indexer.HasAnyIn("a-"));
  EXPECT_FALSE(indexer.HasAnyIn("c"));
  EXPECT_EQ(Labels(indexer.List()), (Lines{"node@5", "a/x@6", "a/y@2", "a-b/x@3", "b/x@1"}));
}

TEST(Indexer, AnIndexCoversEarlierObjectsAndFollowsChanges) {
  Indexer<Thing> indexer;
  indexer.Put(Make("a/z 1 red"));
  indexer.AddIndex("colour", ColourOf);
  indexer.Put(Make("a/y 2 red"));
  indexer.Put(Make("a/x 3 red"));
  EXPECT_EQ(Labels(indexer.ByIndex("colour", "red")), (Lines{"a/x@3", "a/y@2", "a/z@1"}));

  indexer.Put(Make("a/x 4 blue"));
  indexer.Put(Make("a/y 5 red"));
  indexer.Erase("a/z");
  EXPECT_EQ(Labels(indexer.ByIndex("colour", "red")), Lines{"a/y@5"});
  EXPECT_EQ(Labels(indexer.ByIndex("colour", "blue")), Lines{"a/x@4"});
  EXPECT_EQ(Labels(indexer.ByIndex("colour", "green")), Lines{});
}

TEST(Indexer, AnIndexMayGiveAValueTwice) {
  Indexer<Thing> indexer;
  indexer.AddIndex("twice", [](const Thing&) { return Lines{"v", "v"}; });
  indexer.Put(Make("a/x 1"));
  EXPECT_EQ(indexer.ByIndex("twice", "v").size(), 1);
  indexer.Erase("a/x");
  EXPECT_EQ(indexer.ByIndex("twice", "v").size(), 0);
}

TEST(Indexer, AnUnknownIndexIsNotTakenForAnEmptyOne) {
  EXPECT_THROW(Indexer<Thing>().ByIndex("colour", "red"), std::out_of_range);
}

}  // namespace
}  // namespace kube::cache
