#include "apps/pod_template.h"

#include <gtest/gtest.h>

#include <random>

#include "apps/replica_set.h"
#include "apps/template_shape.h"
#include "test/support/fixtures/objects.h"
#include "test/support/fixtures/protobuf.h"

namespace deployment_controller::apps {
namespace {

using fixtures::Bytes;
using fixtures::MapEntry;
using fixtures::Number;
using fixtures::PodTemplate;

// Each row is one value.
constexpr const char* kSpellings[][3] = {
    {"1Gi", "1073741824", "1024Mi"}, {"1G", "1e9", "1000M"}, {"500m", "0.5", "5e-1"}};

std::string Nest(const std::vector<uint32_t>& path, std::string payload) {
  for (auto field = path.rbegin(); field != path.rend(); ++field) payload = Bytes(*field, payload);
  return payload;
}

// Every place of a quantity, from the pod's spec.
const std::vector<std::vector<uint32_t>>& QuantityPaths() {
  static const std::vector<std::vector<uint32_t>> paths = {{2, 8, 1, 2},
                                                           {2, 8, 2, 2},
                                                           {2, 7, 3, 2, 3},
                                                           {20, 8, 1, 2},
                                                           {20, 7, 3, 2, 3},
                                                           {34, 1, 8, 2, 2},
                                                           {32, 2},
                                                           {40, 1, 2},
                                                           {40, 2, 2},
                                                           {1, 2, 2, 2},
                                                           {1, 2, 16, 1, 3, 3},
                                                           {1, 2, 26, 1, 2, 1, 3, 3},
                                                           {1, 2, 29, 1, 2, 2, 1, 2},
                                                           {1, 2, 29, 1, 2, 2, 2, 2}};
  return paths;
}

// A template that is all of `meaning`, and spelled as `style` happens to have it.
std::string RandomTemplate(const std::vector<size_t>& meaning, std::mt19937& style) {
  std::string metadata = MapEntry(11, "app", "web");
  if (style() % 2 == 0) metadata += MapEntry(11, kHashLabel, std::to_string(style()));
  metadata += MapEntry(11, "tier", std::to_string(meaning[0]));
  if (meaning[1] > 0) metadata += MapEntry(12, kHashLabel, std::to_string(meaning[1]));

  const std::string optional_object[] = {"", Bytes(18, ""), Bytes(18, Bytes(1, ""))};
  const std::string optional_flag[] = {"", Number(21, 0), Number(21, 1)};
  const std::string argument_order[] = {Bytes(4, "a") + Bytes(4, "b"),
                                        Bytes(4, "b") + Bytes(4, "a"), Bytes(4, "ab")};
  const std::string unknown_field[] = {"", Number(999, 0), Bytes(999, "1Gi")};
  const std::string text_like_a_quantity = Bytes(7, Bytes(2, kSpellings[0][meaning[2]]));
  std::string spec =
      Bytes(2, argument_order[meaning[3]] + text_like_a_quantity + unknown_field[meaning[4]]) +
      optional_object[meaning[5]] + optional_flag[meaning[6]];
  for (size_t i = 0; i < QuantityPaths().size(); ++i) {
    spec += Nest(QuantityPaths()[i], Bytes(1, kSpellings[meaning[7 + i]][style() % 3]));
  }
  return Bytes(1, metadata) + Bytes(2, spec);
}

std::vector<size_t> RandomMeaning(std::mt19937& dice) {
  std::vector<size_t> meaning(7 + QuantityPaths().size());
  for (size_t& choice : meaning) choice = dice() % 3;
  return meaning;
}

TEST(TemplateProperty, EqualMeaningGivesTheSameReplicaSetAndAnyChangeANewOne) {
  for (uint32_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 dice(seed);
    std::vector<size_t> meaning = RandomMeaning(dice);
    fixtures::Scene scene("v1", 1, 1, 0);
    scene.facts.templates_compared = true;
    scene.Add("v1", 1, 1).digest = DigestTemplate(RandomTemplate(meaning, dice)).value();

    scene.SetTemplate(RandomTemplate(meaning, dice));
    EXPECT_EQ(scene.Next(), fixtures::Lines{});

    size_t& changed = meaning[seed % meaning.size()];
    changed = (changed + 1 + dice() % 2) % 3;
    scene.SetTemplate(RandomTemplate(meaning, dice));
    EXPECT_EQ(scene.Next(), fixtures::Lines{"create at 1"});
  }
}

TEST(TemplateProperty, FieldsThatWeNeverHeardOfReachTheReplicaSetIntact) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 dice(seed);
    const auto unknown = [&] {
      std::string noise(dice() % 300, '\0');
      for (char& c : noise) c = static_cast<char>(dice());
      return Bytes(100 + dice() % 10'000, noise);
    };
    const std::string in_metadata = unknown();
    const std::string rest = Bytes(2, Bytes(2, unknown()) + unknown()) + unknown();
    fixtures::Scene scene("v1", 1, 1, 0);
    const std::string app = MapEntry(11, "app", "web");
    scene.SetTemplate(Bytes(1, app + in_metadata) + rest);

    const std::string posted = EncodeReplicaSet(scene.deployment, {"web-x", "x", 1, {}});
    EXPECT_EQ(TemplateOf(posted),
              Bytes(1, app + MapEntry(11, kHashLabel, "x") + in_metadata) + rest);
    EXPECT_EQ(ReplicaSet::Decode(posted)->digest, scene.deployment.digest);
  }
}

// Clusters hold these texts, so no release may compute them differently.
TEST(TemplateDigest, IsFrozen) {
  const std::string pod_template = PodTemplate("v1", Nest({32, 2}, Bytes(1, "1Ki")));
  const TemplateDigest digest = DigestTemplate(pod_template).value();
  EXPECT_EQ(digest.ToString(), "38c3f18db35c7b0f981286f6e7bb80ec7c006079d5891227");
  EXPECT_EQ(TemplateDigest::Parse(digest.ToString()), digest);
  EXPECT_EQ(TemplateShape::Of({pod_template}).ToString(),
            "567pv5.ch068m.grmx1b.toubrl.trrgku.yd03mt.17i5rin.17wc2xr.1ewio5j.1kwhyng.1ymz6mn.");
}

TEST(TemplateDigest, OutlineIgnoresWhatAnUpgradeCouldAdd) {
  const auto outline = [](const std::string& bytes) {
    return DigestTemplate(bytes).value().outline;
  };
  EXPECT_EQ(outline(PodTemplate("v1")), outline(PodTemplate("v1", Number(77, 1))));
  EXPECT_NE(outline(PodTemplate("v1")), outline(PodTemplate("v2")));
}

TEST(TemplateShape, SeparatesGainedFieldsFromTheRest) {
  const std::string before = PodTemplate("v1", Bytes(14, ""));
  const auto shape = TemplateShape::Parse(TemplateShape::Of({before}).ToString()).value();
  const auto after = shape.Apply(PodTemplate("v1", Bytes(14, Number(50, 1)) + Number(77, 0)));
  EXPECT_EQ(after.inside, DigestTemplate(before));
  EXPECT_EQ(after.outside.size(), 2);
  EXPECT_NE(shape.Apply(PodTemplate("v2", Bytes(14, ""))).inside, DigestTemplate(before));
}

}  // namespace
}  // namespace deployment_controller::apps
