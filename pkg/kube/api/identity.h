#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace kube::api {

// An object's UID. The usual UUID takes no heap memory; any other text is kept as it is.
class Uid {
 public:
  Uid() = default;
  explicit Uid(std::string_view text);
  Uid(const Uid& other);
  Uid(Uid&&) noexcept = default;
  Uid& operator=(const Uid& other) { return *this = Uid(other); }
  Uid& operator=(Uid&&) noexcept = default;
  ~Uid() = default;

  bool empty() const { return !text_ && bits_[0] == 0 && bits_[1] == 0; }
  std::string ToString() const;
  size_t Hash() const;
  bool operator==(const Uid& other) const;

 private:
  std::array<uint64_t, 2> bits_{};
  std::unique_ptr<const std::string> text_;  // Set only for what `bits_` cannot express.
};

// A decimal of any width, ordered within one resource type. Empty comes before all others.
class ResourceVersion {
 public:
  ResourceVersion() = default;
  explicit ResourceVersion(std::string_view text) : text_(text) {}

  bool empty() const { return text_.empty(); }
  const std::string& text() const { return text_; }

  bool operator==(const ResourceVersion&) const = default;
  std::strong_ordering operator<=>(const ResourceVersion& other) const {
    if (text_.size() != other.text_.size()) return text_.size() <=> other.text_.size();
    return text_.compare(other.text_) <=> 0;
  }

 private:
  std::string text_;
};

// What every cached object has, as its member `id`.
struct Identity {
  std::string ns;  // Empty for a cluster-scoped object.
  std::string name;
  Uid uid;
  ResourceVersion version;

  // "namespace/name", or "name" for a cluster-scoped object.
  std::string Key() const { return ns.empty() ? name : ns + '/' + name; }
  bool operator==(const Identity&) const = default;
};

// The namespace and the name in a key.
std::pair<std::string_view, std::string_view> SplitKey(std::string_view key);

}  // namespace kube::api

template <>
struct std::hash<kube::api::Uid> {
  size_t operator()(const kube::api::Uid& uid) const { return uid.Hash(); }
};
