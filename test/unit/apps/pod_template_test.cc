#include "apps/pod_template.h"

#include <gtest/gtest.h>

#include <random>

#include "apps/field_numbers.h"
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

using proto::Container;
using proto::ObjectMeta;
using proto::PodSpec;
using proto::PodTemplateSpec;

// Fields of PodSpec that the controller knows nothing about.
constexpr uint32_t kSecurityContext = 14;
constexpr uint32_t kAffinity = 18;
constexpr uint32_t kAutomountServiceAccountToken = 21;

// A field that a later version of Kubernetes might add to any message.
constexpr uint32_t kFutureField = 999;

// Each row spells one value in three ways.
constexpr const char* kSpellings[][3] = {
    {"1Gi", "1073741824", "1024Mi"}, {"1G", "1e9", "1000M"}, {"500m", "0.5", "5e-1"}};

std::string Nest(const std::vector<uint32_t>& path, std::string payload) {
  for (auto field = path.rbegin(); field != path.rend(); ++field) payload = Bytes(*field, payload);
  return payload;
}

// Each path leads from a PodSpec to a quantity. The numbers are deliberately not taken from
// field_numbers.h, so that a wrong number there fails the tests.
const std::vector<std::vector<uint32_t>>& QuantityPaths() {
  static const std::vector<std::vector<uint32_t>> paths = {
      {2, 8, 1, 2},               // containers.resources.limits
      {2, 8, 2, 2},               // containers.resources.requests
      {2, 7, 3, 2, 3},            // containers.env.valueFrom.resourceFieldRef.divisor
      {20, 8, 1, 2},              // initContainers.resources.limits
      {20, 7, 3, 2, 3},           // initContainers.env.valueFrom.resourceFieldRef.divisor
      {34, 1, 8, 2, 2},           // ephemeralContainers.resources.requests
      {32, 2},                    // overhead
      {40, 1, 2},                 // resources.limits
      {40, 2, 2},                 // resources.requests
      {1, 2, 2, 2},               // volumes.emptyDir.sizeLimit
      {1, 2, 16, 1, 3, 3},        // volumes.downwardAPI.items.resourceFieldRef.divisor
      {1, 2, 26, 1, 2, 1, 3, 3},  // The same, under volumes.projected.sources
      {1, 2, 29, 1, 2, 2, 1, 2},  // volumes.ephemeral.volumeClaimTemplate.spec.resources.limits
      {1, 2, 29, 1, 2, 2, 2, 2},  // The same, for requests
  };
  return paths;
}

// Each number in `meaning` picks one of three values for some part of the template. `style` only
// picks what must make no difference: the hash label, and the spelling of quantities.
std::string RandomTemplate(const std::vector<size_t>& meaning, std::mt19937& style) {
  std::string metadata = MapEntry(ObjectMeta::kLabels, "app", "web");
  if (style() % 2 == 0)
    metadata += MapEntry(ObjectMeta::kLabels, kHashLabel, std::to_string(style()));
  metadata += MapEntry(ObjectMeta::kLabels, "tier", std::to_string(meaning[0]));
  if (meaning[1] > 0)
    metadata += MapEntry(ObjectMeta::kAnnotations, kHashLabel, std::to_string(meaning[1]));

  const std::string optional_object[] = {"", Bytes(kAffinity, ""),
                                         Bytes(kAffinity, Bytes(kFutureField, ""))};
  const std::string optional_flag[] = {"", Number(kAutomountServiceAccountToken, 0),
                                       Number(kAutomountServiceAccountToken, 1)};
  const std::string argument_order[] = {Bytes(Container::kArgs, "a") + Bytes(Container::kArgs, "b"),
                                        Bytes(Container::kArgs, "b") + Bytes(Container::kArgs, "a"),
                                        Bytes(Container::kArgs, "ab")};
  const std::string unknown_field[] = {"", Number(kFutureField, 0), Bytes(kFutureField, "1Gi")};
  const std::string text_like_a_quantity =
      Bytes(Container::kEnv, Bytes(proto::EnvVar::kValue, kSpellings[0][meaning[2]]));
  std::string spec = Bytes(PodSpec::kContainers, argument_order[meaning[3]] + text_like_a_quantity +
                                                     unknown_field[meaning[4]]) +
                     optional_object[meaning[5]] + optional_flag[meaning[6]];
  for (size_t i = 0; i < QuantityPaths().size(); ++i) {
    spec += Nest(QuantityPaths()[i],
                 Bytes(proto::Quantity::kString, kSpellings[meaning[7 + i]][style() % 3]));
  }
  return Bytes(PodTemplateSpec::kMetadata, metadata) + Bytes(PodTemplateSpec::kSpec, spec);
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
    const std::string rest =
        Bytes(PodTemplateSpec::kSpec, Bytes(PodSpec::kContainers, unknown()) + unknown()) +
        unknown();
    fixtures::Scene scene("v1", 1, 1, 0);
    const std::string app = MapEntry(ObjectMeta::kLabels, "app", "web");
    scene.SetTemplate(Bytes(PodTemplateSpec::kMetadata, app + in_metadata) + rest);

    const std::string posted = EncodeReplicaSet(scene.deployment, {"web-x", "x", 1, {}});
    EXPECT_EQ(TemplateOf(posted),
              Bytes(PodTemplateSpec::kMetadata,
                    app + MapEntry(ObjectMeta::kLabels, kHashLabel, "x") + in_metadata) +
                  rest);
    EXPECT_EQ(ReplicaSet::Decode(posted)->digest, scene.deployment.digest);
  }
}

// Clusters hold these texts, so no release may compute them differently.
TEST(TemplateDigest, IsFrozen) {
  const std::string pod_template = PodTemplate(
      "v1",
      Nest({PodSpec::kOverhead, proto::MapEntry::kValue}, Bytes(proto::Quantity::kString, "1Ki")));
  const TemplateDigest digest = DigestTemplate(pod_template).value();
  EXPECT_EQ(digest.ToString(), "38c3f18db35c7b0f981286f6e7bb80ec7c006079d5891227");
  EXPECT_EQ(TemplateDigest::Parse(digest.ToString()), digest);
  EXPECT_EQ(TemplateShape::Of({pod_template}).ToString(),
            "567pv5.ch068m.grmx1b.toubrl.trrgku.yd03mt.17i5rin.17wc2xr.1ewio5j.1kwhyng.1ymz6mn.");
}

TEST(TemplateDigest, IsFrozenForEveryFieldThatItTreatsSpecially) {
  // Every small field number occurs, so the digest changes if the outline gains or loses a field.
  const std::string env_var = Bytes(proto::EnvVar::kName, "a") + Bytes(proto::EnvVar::kValue, "b");
  std::string metadata;
  std::string container = Bytes(Container::kEnv, env_var);
  for (uint32_t field = 1; field < 30; ++field) {
    metadata += Bytes(field, "");
    container += Bytes(field, "");
  }
  std::string spec = Bytes(PodSpec::kContainers, container);
  for (const auto& path : QuantityPaths())
    spec += Nest(path, Bytes(proto::Quantity::kString, "1Ki"));
  const std::string pod_template =
      Bytes(PodTemplateSpec::kMetadata, metadata) + Bytes(PodTemplateSpec::kSpec, spec);
  EXPECT_EQ(DigestTemplate(pod_template).value().ToString(),
            "93ffca55a02e01a8ac486833f5da568cf25eca506887f4d4");
}

TEST(TemplateDigest, OutlineIgnoresWhatAnUpgradeCouldAdd) {
  const auto outline = [](const std::string& bytes) {
    return DigestTemplate(bytes).value().outline;
  };
  EXPECT_EQ(outline(PodTemplate("v1")), outline(PodTemplate("v1", Number(kFutureField, 1))));
  EXPECT_NE(outline(PodTemplate("v1")), outline(PodTemplate("v2")));
}

TEST(TemplateShape, SeparatesGainedFieldsFromTheRest) {
  const std::string before = PodTemplate("v1", Bytes(kSecurityContext, ""));
  const auto shape = TemplateShape::Parse(TemplateShape::Of({before}).ToString()).value();
  const auto after = shape.Apply(PodTemplate(
      "v1", Bytes(kSecurityContext, Number(kFutureField, 1)) + Number(kFutureField, 0)));
  EXPECT_EQ(after.inside, DigestTemplate(before));
  EXPECT_EQ(after.outside.size(), 2);
  EXPECT_NE(shape.Apply(PodTemplate("v2", Bytes(kSecurityContext, ""))).inside,
            DigestTemplate(before));
}

}  // namespace
}  // namespace deployment_controller::apps
