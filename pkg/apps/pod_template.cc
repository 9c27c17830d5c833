#include "apps/pod_template.h"

#include <openssl/evp.h>

#include <charconv>
#include <protozero/varint.hpp>

#include "apps/meta.h"
#include "apps/object_decoder.h"
#include "apps/quantity.h"

namespace deployment_controller::apps {
namespace {

// The messages on the way to a label or a quantity. Everything else is opaque.
enum class Message {
  kOpaque,
  kTemplate,
  kMetadata,
  kPod,
  kContainer,
  kEphemeralContainer,
  kEnvVar,
  kEnvSource,
  kResourceField,
  kResources,
  kResourceEntry,
  kVolume,
  kVolumeSource,
  kEmptyDir,
  kDownwardApi,
  kDownwardItem,
  kProjected,
  kProjection,
  kEphemeralVolume,
  kClaimTemplate,
  kClaimSpec,
  kQuantity,
};

struct Link {
  Message parent;
  uint32_t field;
  Message child;
};

constexpr Link kLinks[] = {
    {Message::kTemplate, 1, Message::kMetadata},
    {Message::kTemplate, 2, Message::kPod},
    {Message::kPod, 1, Message::kVolume},
    {Message::kPod, 2, Message::kContainer},
    {Message::kPod, 20, Message::kContainer},      // initContainers
    {Message::kPod, 32, Message::kResourceEntry},  // overhead
    {Message::kPod, 34, Message::kEphemeralContainer},
    {Message::kPod, 40, Message::kResources},
    {Message::kEphemeralContainer, 1, Message::kContainer},
    {Message::kContainer, 7, Message::kEnvVar},
    {Message::kContainer, 8, Message::kResources},
    {Message::kEnvVar, 3, Message::kEnvSource},
    {Message::kEnvSource, 2, Message::kResourceField},
    {Message::kResourceField, 3, Message::kQuantity},   // divisor
    {Message::kResources, 1, Message::kResourceEntry},  // limits
    {Message::kResources, 2, Message::kResourceEntry},  // requests
    {Message::kResourceEntry, 2, Message::kQuantity},
    {Message::kVolume, 2, Message::kVolumeSource},
    {Message::kVolumeSource, 2, Message::kEmptyDir},
    {Message::kVolumeSource, 16, Message::kDownwardApi},
    {Message::kVolumeSource, 26, Message::kProjected},
    {Message::kVolumeSource, 29, Message::kEphemeralVolume},
    {Message::kEmptyDir, 2, Message::kQuantity},  // sizeLimit
    {Message::kDownwardApi, 1, Message::kDownwardItem},
    {Message::kDownwardItem, 3, Message::kResourceField},
    {Message::kProjected, 1, Message::kProjection},
    {Message::kProjection, 2, Message::kDownwardApi},
    {Message::kEphemeralVolume, 1, Message::kClaimTemplate},
    {Message::kClaimTemplate, 2, Message::kClaimSpec},
    {Message::kClaimSpec, 2, Message::kResources},
};

Message ChildOf(Message parent, uint32_t field) {
  constexpr size_t kFields = 41;
  static constexpr auto kTable = [] {
    std::array<std::array<Message, kFields>, static_cast<size_t>(Message::kQuantity) + 1> table{};
    for (const Link& link : kLinks)
      table[static_cast<size_t>(link.parent)][link.field] = link.child;
    return table;
  }();
  return field < kFields ? kTable[static_cast<size_t>(parent)][field] : Message::kOpaque;
}

// What only users set: labels and annotations; a container's name, image, command and arguments;
// the names and plain values of its environment.
bool IsInOutline(Message message, uint32_t field) {
  if (message == Message::kMetadata) return field == 11 || field == 12;
  if (message == Message::kContainer) return field <= 4;
  return message == Message::kEnvVar && field <= 2;
}

// Rewrites a template so that equal meanings are equal bytes. Known messages become protobuf
// groups, which need no length.
struct CanonicalForm {
  std::string whole;
  std::string outline;

  void Add(Message message, std::string_view bytes) {
    wire::ForEachField(bytes, [&](const wire::Field& field) {
      const bool label = message == Message::kMetadata && field.number == 11;
      if (label && wire::MapEntryOf(field.Bytes()).first == kHashLabel) return;
      if (IsInOutline(message, field.number)) outline += field.raw;
      if (message == Message::kQuantity && field.number == 1) {
        if (const auto quantity = CanonicalQuantity(field.Bytes())) {
          AddGroup(field.number, [&] { whole += *quantity; });
          return;
        }
      }
      if (const Message child = ChildOf(message, field.number); child != Message::kOpaque) {
        AddGroup(field.number, [&] { Add(child, field.Bytes()); });
      } else {
        whole += field.raw;
      }
    });
  }

  template <typename AddContent>
  void AddGroup(uint32_t number, const AddContent& add_content) {
    protozero::write_varint(std::back_inserter(whole), number << 3U | 3U);
    add_content();
    protozero::write_varint(std::back_inserter(whole), number << 3U | 4U);
  }
};

// The first 128 bits of SHA-256.
std::array<uint64_t, 2> ShortSha256(std::string_view bytes) {
  // Fetched once: naming the algorithm at each call costs more than the hashing.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  std::array<unsigned char, EVP_MAX_MD_SIZE> sum{};
  if (EVP_Digest(bytes.data(), bytes.size(), sum.data(), nullptr, algorithm, nullptr) != 1) {
    throw wire::Malformed();
  }
  std::array<uint64_t, 2> words{};
  for (size_t i = 0; i < 16; ++i) words[i / 8] = words[i / 8] << 8U | sum[i];
  return words;
}

constexpr size_t kDigitsPerWord = 16;

}  // namespace

std::string TemplateDigest::ToString() const {
  std::string text;
  for (const uint64_t word : {outline, whole[0], whole[1]}) {
    for (size_t i = kDigitsPerWord; i-- > 0;) text += "0123456789abcdef"[word >> (4 * i) & 0xfU];
  }
  return text;
}

std::optional<TemplateDigest> TemplateDigest::Parse(std::string_view text) {
  if (text.size() != 3 * kDigitsPerWord) return std::nullopt;
  std::array<uint64_t, 3> words{};
  for (uint64_t& word : words) {
    const char* end = text.data() + kDigitsPerWord;
    if (std::from_chars(text.data(), end, word, 16).ptr != end) return std::nullopt;
    text.remove_prefix(kDigitsPerWord);
  }
  return TemplateDigest{words[0], {words[1], words[2]}};
}

std::optional<TemplateDigest> DigestTemplate(std::string_view pod_template) {
  try {
    CanonicalForm form;
    form.whole.reserve(pod_template.size() + 128);
    form.Add(Message::kTemplate, pod_template);
    return TemplateDigest{ShortSha256(form.outline)[0], ShortSha256(form.whole)};
  } catch (const wire::Malformed&) {
    return std::nullopt;
  }
}

std::string_view TemplateOf(std::string_view object) {
  try {
    return wire::BytesOf(wire::BytesOf(object, 2), 3);
  } catch (const wire::Malformed&) {
    return {};
  }
}

std::vector<std::string> ImagesOf(std::string_view pod_template) {
  std::vector<std::string> images;
  try {
    wire::ForEachField(wire::BytesOf(pod_template, 2), [&](const wire::Field& field) {
      if (field.number == 2) images.emplace_back(wire::BytesOf(field.Bytes(), 2));
    });
  } catch (const wire::Malformed&) {
    return {};
  }
  return images;
}

}  // namespace deployment_controller::apps
