#include <gmock/gmock.h>

#include "test/unit/traffic/shop.h"

namespace deployment_controller::traffic {
namespace {

TEST(Pins, GoToTheVersionWithAllRequestsAndComeBack) {
  Shop shop;
  shop.subject.named = {{RouteKind::kService, "web"}};
  const Json written = shop.route();
  shop.Reach(SplitAt(0, /*exclusive=*/true));
  EXPECT_EQ(shop.service()["spec"]["selector"],
            (Json{{"app", "web"}, {"pod-template-hash", "old"}}));
  EXPECT_EQ(shop.Look().traffic().by_pods, 0);
  EXPECT_EQ(shop.Steer(SplitAt(1000, /*exclusive=*/true)),
            Lines{"make Service web select only replica set web-new"});
  EXPECT_EQ(shop.Look().traffic().SideOf("web-old").most, 1000);
  shop.Reach({});
  EXPECT_EQ(shop.service()["spec"]["selector"], (Json{{"app", "web"}}));
  EXPECT_EQ(shop.route(), written);
  EXPECT_EQ(shop.objects.size(), 3);
}

TEST(Pins, KeepWhatTheUserHasWrittenSince) {
  const struct {
    const char* edit;
    const char* pinned;
    const char* restored;
  } rows[] = {
      {R"({"spec": {"selector": {"pod-template-hash": null}}})",
       R"({"app": "web", "pod-template-hash": "old"})", R"({"app": "web"})"},
      {R"({"metadata": {"annotations": null, "labels": null}})",
       R"({"app": "web", "pod-template-hash": "old"})", R"({"app": "web"})"},
      // Only the Deployment's own selector finds stable then.
      {R"({"spec": {"selector": {"version": "new"}}})",
       R"({"app": "web", "pod-template-hash": "old"})", R"({"app": "web", "version": "new"})"},
  };
  for (const auto& row : rows) {
    Shop shop;
    shop.Reach(SplitAt(0, /*exclusive=*/true));
    shop.service().merge_patch(Json::parse(row.edit));
    shop.recollection = {};
    shop.Steer(SplitAt(0, /*exclusive=*/true));
    EXPECT_EQ(shop.service()["spec"]["selector"], Json::parse(row.pinned)) << row.edit;
    shop.Reach({});
    EXPECT_EQ(shop.service()["spec"]["selector"], Json::parse(row.restored)) << row.edit;
  }
}

TEST(Pins, AreFoundByTheRoutesRecordWhenNothingElseIsLeft) {
  Shop shop;
  shop.Reach(SplitAt(0, /*exclusive=*/true));
  shop.service()["metadata"].erase("annotations");
  shop.objects.erase("Service/web-old");
  shop.objects.erase("Service/web-new");
  shop.subject.named.clear();
  shop.Reach({});
  EXPECT_EQ(shop.service()["spec"]["selector"], (Json{{"app", "web"}}));
}

}  // namespace

}  // namespace deployment_controller::traffic
