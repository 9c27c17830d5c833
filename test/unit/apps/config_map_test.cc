#include "apps/config_map.h"

#include <gtest/gtest.h>

#include "apps/config_use.h"
#include "apps/copy_name.h"
#include "kube/api/object_names.h"
#include "test/support/fixtures/protobuf.h"

namespace deployment_controller::apps {
namespace {

std::string ConfigMapBytes(const std::string& data, const std::string& metadata = "") {
  return fixtures::Bytes(proto::Object::kMetadata,
                         fixtures::Bytes(proto::ObjectMeta::kName, "settings") + metadata) +
         data;
}

std::string DataEntry(const char* key, const std::string& value,
                      uint32_t field = proto::ConfigMap::kData) {
  return fixtures::MapEntry(field, key, value);
}

std::string ContentOfData(const std::string& data) {
  return ConfigMap::Decode(ConfigMapBytes(data))->content;
}

TEST(ConfigMap, ItsContentGoesByTheDataAlone) {
  const std::string data = DataEntry("a", "1") + DataEntry("b", "2");
  EXPECT_EQ(ContentOfData(data), "7b00e8a6851c") << "stored ReplicaSets depend on this value";
  EXPECT_EQ(ContentOfData(DataEntry("b", "2") + DataEntry("a", "1")), ContentOfData(data));
  EXPECT_EQ(
      ConfigMap::Decode(ConfigMapBytes(data + fixtures::Number(proto::ConfigMap::kImmutable, 1),
                                       fixtures::MapEntry(proto::ObjectMeta::kLabels, "x", "y")))
          ->content,
      ContentOfData(data));
  for (const std::string& other :
       {DataEntry("a", "1"), DataEntry("a", "2") + DataEntry("b", "1"),
        DataEntry("a", "1") + DataEntry("b", "2", proto::ConfigMap::kBinaryData), std::string()})
    EXPECT_NE(ContentOfData(other), ContentOfData(data));
}

TEST(ConfigMap, TheCacheKeepsNoData) {
  const std::string large(1'000'000, 'x');
  const ConfigMap decoded = *ConfigMap::Decode(ConfigMapBytes(
      DataEntry("a", large),
      fixtures::MapEntry(proto::ObjectMeta::kAnnotations, "note", large) +
          fixtures::MapEntry(proto::ObjectMeta::kAnnotations, kConfigSetting, " None\n")));
  EXPECT_TRUE(decoded.opted_out);
  EXPECT_LT(decoded.Pack().size(), 64);
  EXPECT_EQ(ConfigMap::Unpack(decoded.Pack()).content, decoded.content);
}

TEST(CopyName, IsValidAndLeadsBackToItsOriginal) {
  EXPECT_EQ(NameOfCopy("settings", "0123456789ab", "web"), "settings-copy-0123456789ab-4b5e57")
      << "stored ReplicaSets depend on this value";
  for (const std::string& original :
       {std::string("a"), std::string("my-copy-of.it"), std::string(228, 'a'),
        std::string(211, 'a') + '.' + std::string(41, 'b')}) {
    const std::string copy = NameOfCopy(original, "0123456789ab", "web");
    EXPECT_TRUE(kube::api::IsDnsSubdomain(copy)) << copy;
    EXPECT_FALSE(CopyName::Parse(original));
    EXPECT_EQ(StemOf(copy), StemOf(original));
    EXPECT_NE(StemOf(copy), StemOf(original + 'c'));
    EXPECT_NE(copy, NameOfCopy(original, "0123456789ab", "api"));
  }
}

TEST(ConfigUse, GivesTheDigestThatTheRewrittenBytesHave) {
  const std::string earlier_copy = NameOfCopy("c", "0123456789ab", "web");
  for (const std::vector<std::string>& names : std::vector<std::vector<std::string>>{
           {"a"}, {"a", "b", "a"}, {"a", std::string(253, 'b')}, {"c", earlier_copy}}) {
    const std::string bytes = fixtures::TemplateReading("v1", names);
    const TemplateDigest digest = DigestTemplate(bytes).value_or(TemplateDigest());
    const ConfigUse use(bytes, digest);
    EXPECT_EQ(NamesOf(use.References()), names);

    std::vector<std::string> renamed = names;
    renamed.front() = NameOfCopy(names.front(), "ba9876543210", "web");
    EXPECT_EQ(WithConfigMaps(bytes, renamed), fixtures::TemplateReading("v1", renamed));
    EXPECT_EQ(use.DigestWith(renamed), DigestTemplate(WithConfigMaps(bytes, renamed)));
    EXPECT_NE(use.DigestWith(renamed).outline, digest.outline)
        << "no read is needed to tell them apart";
  }
}

TEST(ConfigUse, ANameWithEndlessSuffixesIsNoCopy) {
  std::string name = "a";
  for (int count = 0; count < 20'000; ++count) name += "-copy-0123456789ab-012345";
  EXPECT_TRUE(CopiesNamedBy(fixtures::TemplateReading("v1", {name})).empty());
}

}  // namespace
}  // namespace deployment_controller::apps
