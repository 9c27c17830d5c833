#pragma once

#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kube/cache/informer.h"

namespace kube::cache {

// A cached type whose encoding is "namespace/name version [colour [uid]]".
struct Thing {
  static constexpr api::Resource kResource{"example.com", "v1", "things", "Thing"};

  static Result<Thing> Decode(std::string_view text) {
    std::string key;
    std::string version;
    std::string colour;
    std::string uid = "uid";
    std::istringstream(std::string(text)) >> key >> version >> colour >> uid;
    if (version.empty()) return Error{ErrorCode::kMalformed, "no version"};
    const auto [ns, name] = api::SplitKey(key);
    return Thing{{std::string(ns), std::string(name), api::Uid(uid), api::ResourceVersion(version)},
                 colour};
  }

  static bool Unchanged(const Thing& before, const Thing& after) {
    return before.colour == "quiet" && after.colour == "quiet";
  }

  bool operator==(const Thing&) const = default;

  api::Identity id;
  std::string colour;
};

using Lines = std::vector<std::string>;

inline Thing Make(std::string_view text) { return *Thing::Decode(text); }

inline std::string Label(const Thing& thing) {
  return thing.id.Key() + '@' + thing.id.version.text();
}

inline Lines Labels(const std::vector<Ptr<Thing>>& things) {
  Lines labels;
  labels.reserve(things.size());
  for (const Ptr<Thing>& thing : things) labels.push_back(Label(*thing));
  return labels;
}

inline Lines ColourOf(const Thing& thing) {
  return thing.colour.empty() ? Lines() : Lines{thing.colour};
}

// Writes down what a listener hears.
class Journal {
 public:
  EventHandler<Thing> Handler() {
    return {
        .on_add = [this](const Thing& thing) { lines_.push_back("add " + Label(thing)); },
        .on_update =
            [this](const Thing& before, const Thing& after) {
              lines_.push_back("update " + Label(before) + " to " + after.id.version.text());
            },
        .on_delete =
            [this](const Thing& last, bool unknown) {
              lines_.push_back((unknown ? "lose " : "delete ") + Label(last));
            },
        .on_relist = [this] { lines_.emplace_back("relist"); },
    };
  }

  Lines Take() { return std::exchange(lines_, {}); }

 private:
  Lines lines_;
};

}  // namespace kube::cache
