// The bytes in which the caches hold Deployments, ReplicaSets, pods and ConfigMaps. They never
// leave the process, so the format may change freely, and unpacking trusts it.

#include <array>
#include <bit>
#include <concepts>
#include <cstring>
#include <iterator>
#include <protozero/varint.hpp>
#include <type_traits>
#include <utility>

#include <absl/strings/escaping.h>
#include <algorithm>
#include "apps/common_texts.h"
#include "apps/config_map.h"
#include "apps/copy_name.h"
#include "apps/deployment.h"
#include "apps/pod.h"
#include "apps/replica_set.h"

namespace deployment_controller::apps {
namespace {

template <typename T, typename Plain>
concept ConstOrNot = std::same_as<std::remove_const_t<T>, Plain>;

// Each of these lists the fields of one struct, for both directions. A field that is added to the
// struct breaks its binding here, and so cannot be forgotten.

// These mark fields that have a shorter form than their type.
template <typename Text>
struct HexDigits {
  Text& text;
};
template <typename Text>
struct OftenCommon {
  Text& text;
};
template <typename Names>
struct CopyNames {
  Names& names;
};

void ListFields(ConstOrNot<Unready> auto& unready, auto& visit) {
  auto& [container, detail, creating, was_ready] = unready;
  visit(container, detail, creating, was_ready);
}

void ListFields(ConstOrNot<Exits> auto& exits, auto& visit) {
  auto& [container, detail, count, pod_began, last_began, last_ended] = exits;
  visit(container, detail, count, pod_began, last_began, last_ended);
}

void ListFields(ConstOrNot<Trouble> auto& trouble, auto& visit) {
  auto& [kind, container, detail, backing_off, recovered_at, reason, alternates_with,
         detail_as_crash, unready, loop, exits] = trouble;
  visit(kind, container, detail, backing_off, recovered_at, reason, alternates_with,
        detail_as_crash, unready, loop, exits);
}

void ListFields(ConstOrNot<Pod> auto& pod, auto& visit) {
  auto& [id, owner, unusual_owner_name, grace_ends, unready_since, ready, finished, undecodable,
         trouble] = pod;
  visit(id.uid, id.version, owner, unusual_owner_name, grace_ends, unready_since, ready, finished,
        undecodable, trouble);
}

void ListFields(ConstOrNot<Condition> auto& condition, auto& visit) {
  auto& [type, status, reason, message, updated, transitioned] = condition;
  using Text = OftenCommon<std::remove_reference_t<decltype((type))>>;
  visit(Text{type}, Text{status}, Text{reason}, Text{message}, updated, transitioned);
}

void ListFields(ConstOrNot<ReplicaSetStatus> auto& status, auto& visit) {
  auto& [observed_generation, replicas, ready, available, terminating, conditions] = status;
  visit(observed_generation, replicas, ready, available, terminating, conditions);
}

void ListFields(ConstOrNot<TemplateDigest> auto& digest, auto& visit) {
  auto& [outline, whole] = digest;
  visit(outline, whole[0], whole[1]);
}

void ListFields(ConstOrNot<ReplicaSet> auto& replica_set, auto& visit) {
  auto& [id, generation, created, deleting, undecodable, owner, labels, annotations, size,
         min_ready_seconds, digest, copies, template_edited, sized_by_another, status] =
      replica_set;
  visit(id.uid, id.version, generation, created, deleting, undecodable, owner, labels, annotations,
        size, min_ready_seconds, digest,
        CopyNames<std::remove_reference_t<decltype((copies))>>{copies}, template_edited,
        sized_by_another, status);
}

void ListFields(ConstOrNot<Requirement> auto& requirement, auto& visit) {
  auto& [key, op, values] = requirement;
  visit(key, op, values);
}

void ListFields(ConstOrNot<Selector> auto& selector, auto& visit) {
  auto& [match_labels, expressions] = selector;
  visit(match_labels, expressions);
}

void ListFields(ConstOrNot<CountOrPercent> auto& amount, auto& visit) {
  auto& [value, percent] = amount;
  visit(value, percent);
}

void ListFields(ConstOrNot<DeploymentStatus> auto& status, auto& visit) {
  auto& [observed_generation, counts, collision_count, conditions] = status;
  auto& [replicas, updated, ready, available, unavailable, terminating] = counts;
  visit(observed_generation, replicas, updated, ready, available, unavailable, terminating,
        collision_count, conditions);
}

void ListFields(ConstOrNot<Deployment> auto& deployment, auto& visit) {
  auto& [id, generation, created, deleting, undecodable, annotations, replicas, selector,
         pod_template, digest, config_use, recreate, max_surge, max_unavailable, min_ready_seconds,
         history_limit, paused, deadline, unknown_field, status, observed_by, has_borrowed_fields,
         template_writer] = deployment;
  visit(id.uid, id.version, generation, created, deleting, undecodable, annotations, replicas,
        selector, pod_template, digest, config_use, recreate, max_surge, max_unavailable,
        min_ready_seconds, history_limit, paused, deadline, unknown_field.parent,
        unknown_field.number, status,
        OftenCommon<std::remove_reference_t<decltype((observed_by))>>{observed_by},
        has_borrowed_fields, template_writer);
}

void ListFields(ConstOrNot<ConfigMap> auto& config_map, auto& visit) {
  auto& [id, undecodable, content, opted_out, deployments, other_owners] = config_map;
  visit(id.uid, id.version, undecodable,
        HexDigits<std::remove_reference_t<decltype((content))>>{content}, opted_out, deployments,
        other_owners);
}

template <typename T>
concept Numeric = std::is_integral_v<T> || std::is_enum_v<T>;

class Packer {
 public:
  Packer() { bytes_.reserve(256); }

  void operator()(const auto&... fields) { (Put(fields), ...); }
  std::string Finish() { return std::move(bytes_); }

 private:
  template <typename T>
  void Put(const T& value) {
    if constexpr (Numeric<T>) {
      protozero::write_varint(std::back_inserter(bytes_), static_cast<uint64_t>(value));
    } else {
      ListFields(value, *this);
    }
  }
  void Put(std::chrono::seconds time) { Put(time.count()); }
  void Put(Timestamp time) { Put(time.time_since_epoch().count()); }
  void Put(std::string_view text) {
    Put(text.size());
    bytes_ += text;
  }
  void Put(const std::string& text) { Put(std::string_view(text)); }
  void Put(OftenCommon<const std::string> often) { AppendText(bytes_, often.text); }
  void Put(const ConfigUse& use) { Put(use.Pack()); }
  void Put(HexDigits<const std::string> digits) { Put(absl::HexStringToBytes(digits.text)); }
  // The names are sorted, and most begin with that of their Deployment.
  void Put(CopyNames<const std::vector<std::string>> copies) {
    Put(copies.names.size());
    std::string_view previous;
    for (const std::string& name : copies.names) {
      const CopyName copy = CopyName::Parse(name).value_or(CopyName());
      const auto shared =
          static_cast<size_t>(std::ranges::mismatch(copy.stem, previous).in1 - copy.stem.begin());
      (*this)(shared, copy.stem.substr(shared),
              absl::HexStringToBytes(std::string(copy.content).append(copy.owner)));
      previous = copy.stem;
    }
  }
  void Put(const StringMap& map) { Put(map.Pack()); }
  void Put(const kube::api::ResourceVersion& version) { Put(version.text()); }

  void Put(const kube::api::Uid& uid) {
    const std::optional<kube::api::Uid::Uuid> uuid = uid.AsUuid();
    Put(uuid.has_value());
    if (!uuid) return Put(uid.ToString());
    const auto bytes = std::bit_cast<std::array<char, sizeof *uuid>>(*uuid);
    bytes_.append(bytes.data(), bytes.size());
  }

  template <typename T>
  void Put(const std::optional<T>& value) {
    Put(value.has_value());
    if (value) Put(*value);
  }
  void Put(const std::shared_ptr<const Trouble>& trouble) {
    Put(trouble != nullptr);
    if (trouble) Put(*trouble);
  }
  template <typename T>
  void Put(const std::vector<T>& items) {
    Put(items.size());
    for (const T& each : items) Put(each);
  }

  std::string bytes_;
};

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : at_(bytes.data()), end_(at_ + bytes.size()) {}

  void operator()(auto&&... fields) { (Take(fields), ...); }

 private:
  uint64_t Number() { return protozero::decode_varint(&at_, end_); }
  std::string_view Text() {
    const size_t size = Number();
    return {std::exchange(at_, at_ + size), size};
  }

  template <typename T>
  void Take(T& value) {
    if constexpr (Numeric<T>) {
      value = static_cast<T>(Number());
    } else {
      ListFields(value, *this);
    }
  }
  void Take(std::chrono::seconds& time) { time = std::chrono::seconds(Number()); }
  void Take(Timestamp& time) { time = Timestamp(std::chrono::seconds(Number())); }
  void Take(std::string& text) { text = Text(); }
  void Take(OftenCommon<std::string>& often) {
    std::string_view rest(at_, end_);
    often.text = TakeText(rest);
    at_ = rest.data();
  }
  void Take(ConfigUse& use) { use = ConfigUse::Unpack(Text()); }
  void Take(HexDigits<std::string>& digits) {
    digits.text = absl::BytesToHexString(std::string(Text()));
  }
  void Take(CopyNames<std::vector<std::string>>& copies) {
    copies.names.resize(Number());
    std::string stem;
    for (std::string& name : copies.names) {
      stem.resize(Number());
      stem += Text();
      const std::string digits = absl::BytesToHexString(std::string(Text()));
      const std::string_view both = digits;
      name = CopyName{stem, both.substr(0, CopyName::kAbsent.size()),
                      both.substr(CopyName::kAbsent.size())}
                 .ToString();
    }
  }
  void Take(StringMap& map) { map = StringMap::Unpack(Text()); }
  void Take(kube::api::ResourceVersion& version) { version = kube::api::ResourceVersion(Text()); }

  void Take(kube::api::Uid& uid) {
    if (Number() == 0) {
      uid = kube::api::Uid(Text());
    } else {
      kube::api::Uid::Uuid uuid;
      std::memcpy(uuid.data(), std::exchange(at_, at_ + sizeof uuid), sizeof uuid);
      uid = kube::api::Uid::FromUuid(uuid);
    }
  }

  template <typename T>
  void Take(std::optional<T>& value) {
    if (Number() != 0) Take(value.emplace());
  }
  void Take(std::shared_ptr<const Trouble>& trouble) {
    if (Number() == 0) return;
    auto taken = std::make_shared<Trouble>();
    Take(*taken);
    trouble = std::move(taken);
  }
  template <typename T>
  void Take(std::vector<T>& items) {
    items.resize(Number());
    for (T& each : items) Take(each);
  }

  const char* at_;
  const char* const end_;
};

std::string PackFields(const auto& object) {
  Packer packer;
  packer(object);
  return packer.Finish();
}

template <typename T>
T UnpackFields(std::string_view packed) {
  T object;
  Unpacker{packed}(object);
  return object;
}

}  // namespace

std::string ConfigMap::Pack() const { return PackFields(*this); }
ConfigMap ConfigMap::Unpack(std::string_view packed) { return UnpackFields<ConfigMap>(packed); }
std::string Deployment::Pack() const { return PackFields(*this); }
Deployment Deployment::Unpack(std::string_view packed) { return UnpackFields<Deployment>(packed); }
std::string Pod::Pack() const { return PackFields(*this); }
Pod Pod::Unpack(std::string_view packed) { return UnpackFields<Pod>(packed); }

std::string ReplicaSet::Pack() const { return PackFields(*this); }
ReplicaSet ReplicaSet::Unpack(std::string_view packed) { return UnpackFields<ReplicaSet>(packed); }

}  // namespace deployment_controller::apps
