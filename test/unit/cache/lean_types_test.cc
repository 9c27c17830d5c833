#include <gtest/gtest.h>

#include "kube/cache/manual_informer.h"
#include "test/unit/cache/thing.h"

namespace kube::cache {
namespace {

struct ChosenThing : Thing {
  static bool WorthStoring(const Thing& thing) { return thing.colour != "grey"; }
};

struct PackedThing : ChosenThing {
  std::string Pack() const { return id.version.text() + ' ' + colour + ' ' + id.uid.ToString(); }
  static PackedThing Unpack(std::string_view packed) {
    return {{Make("unnamed " + std::string(packed))}};
  }
};

struct TrimmedThing {
  static Result<TrimmedThing> Decode(std::string_view text) {
    return TrimmedThing{Make(text).id, Make(text).colour};
  }
  void TrimForCache() { colour.clear(); }

  api::Identity id;
  std::string colour;
};

TEST(TrimForCache, IsCalledOnWhatTheServerSends) {
  const Ptr<TrimmedThing> thing =
      detail::ToPtr<TrimmedThing>(*detail::Decode<TrimmedThing>("a/x 1 red"));
  EXPECT_EQ(thing->id.Key(), "a/x");
  EXPECT_EQ(thing->colour, "");
}

template <typename T>
class LeanTypeTest : public testing::Test {
 protected:
  LeanTypeTest() {
    const EventHandler<Thing> plain = journal_.Handler();
    informer_.AddEventHandler({plain.on_add, plain.on_update, plain.on_delete, plain.on_relist});
    informer_.AddIndex("colour", ColourOf);
  }

  static T Of(std::string_view text) {
    T object;
    static_cast<Thing&>(object) = Make(text);
    return object;
  }

  Lines Heard() {
    informer_.Flush();
    return journal_.Take();
  }

  Lines Update(std::string_view text) {
    informer_.Update(Of(text));
    return Heard();
  }

  Lines Relist(const Lines& texts) {
    std::vector<T> objects;
    for (const std::string& text : texts) objects.push_back(Of(text));
    informer_.Replace(std::move(objects), {api::ResourceVersion("9")});
    return Heard();
  }

  Journal journal_;
  ManualInformer<T> informer_;
};

using LeanTypes = testing::Types<ChosenThing, PackedThing>;
TYPED_TEST_SUITE(LeanTypeTest, LeanTypes, );

TYPED_TEST(LeanTypeTest, StoresAnObjectOnlyWhileItIsWorthIt) {
  const auto& lister = this->informer_.lister();
  EXPECT_EQ(this->Update("a/x 1 grey"), Lines{});
  EXPECT_EQ(lister.size(), 0);
  EXPECT_EQ(lister.position().version.text(), "1");

  EXPECT_EQ(this->Update("a/x 2 red"), Lines{"add a/x@2"});
  EXPECT_EQ(lister.CountByIndex("colour", "red"), 1);

  // The handler gets the last state that was stored, which says whom the object mattered to.
  EXPECT_EQ(this->Update("a/x 3 grey"), Lines{"lose a/x@2"});
  EXPECT_EQ(lister.Get("a/x"), nullptr);
  EXPECT_EQ(lister.CountByIndex("colour", "red"), 0);
  EXPECT_EQ(lister.position().version.text(), "3");

  this->informer_.Delete(this->Of("a/x 4 grey"));
  EXPECT_EQ(this->Heard(), Lines{});
}

TYPED_TEST(LeanTypeTest, ReportsOnlyWhatARelistChanges) {
  this->Relist({"a/same 1 red", "a/to-grey 2 red", "a/to-red 3 grey"});
  EXPECT_EQ(this->Relist({"a/same 1 red", "a/to-grey 4 grey", "a/to-red 5 red"}),
            (Lines{"lose a/to-grey@2", "add a/to-red@5", "relist"}));
}

TYPED_TEST(LeanTypeTest, TellsUpdatesFromQuietOnesAndFromNewObjects) {
  this->Update("a/x 1 red");
  EXPECT_EQ(this->Update("a/x 2 quiet"), Lines{"update a/x@1 to 2"});
  EXPECT_EQ(this->Update("a/x 3 quiet"), Lines{});
  EXPECT_EQ(this->Update("a/x 4 quiet other"), (Lines{"lose a/x@3", "add a/x@4"}));
}

TYPED_TEST(LeanTypeTest, ReturnsObjectsOfAnySizeAsTheyCame) {
  for (const size_t length : {1, 127, 128, 16'383, 16'384}) {
    const std::string text(length, 'x');
    const std::string key = std::string(text).append("/").append(text);
    const std::string encoded = std::string(key).append(" 1 ").append(text);
    this->Update(encoded);
    EXPECT_TRUE(*this->informer_.lister().Get(key) == Make(encoded)) << length;
  }
}

TYPED_TEST(LeanTypeTest, KeepsSmallObjectsOfEverySizeWhole) {
  const auto encoded = [](size_t length) {
    return "a/" + std::to_string(length) + " 1 " + std::string(length, 'x');
  };
  for (size_t length = 1; length <= 600; ++length) this->Update(encoded(length));
  for (size_t length = 1; length <= 600; ++length) {
    const auto stored = this->informer_.lister().Get("a/" + std::to_string(length));
    EXPECT_TRUE(*stored == Make(encoded(length))) << length;
  }
}

}  // namespace
}  // namespace kube::cache
