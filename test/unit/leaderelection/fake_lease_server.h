#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "kube/leaderelection/internal/candidate.h"

namespace kube::leaderelection {

// One Lease, with the apiserver's rules for versions, behind a network that can fail.
class FakeLeaseServer {
 public:
  enum class Fate { kAnswered, kRefused, kReplyLost, kSentTwice };

  // Decides each request's fate. It may also let time pass.
  using Network = std::function<Fate(bool write)>;

  internal::LeaseApi Connect(const Network& network) {
    const auto write = [this, network](bool create) {
      return [this, network, create](std::string_view body, const client::CallOptions&) {
        return Carry(network(true), [&] { return Write(create, body); });
      };
    };
    return {.get = [this, network](
                       const auto&) { return Carry(network(false), [this] { return Get(); }); },
            .create = write(true),
            .update = write(false)};
  }

  // As another writer would.
  void Patch(std::string_view merge_patch) {
    lease_.merge_patch(nlohmann::json::parse(merge_patch));
    Stamp();
  }
  void Delete() { lease_ = nullptr; }

  // The JSON text at a pointer such as "/spec/holderIdentity".
  std::string At(const std::string& pointer) const {
    return lease_.at(nlohmann::json::json_pointer(pointer)).dump();
  }

 private:
  static Result<std::string> Carry(Fate fate, const std::function<Result<std::string>()>& serve) {
    const Error reset{ErrorCode::kUnavailable, "connection reset"};
    if (fate == Fate::kRefused) return reset;
    const Result<std::string> reply = serve();
    if (fate == Fate::kReplyLost) return reset;
    return fate == Fate::kSentTwice ? serve() : reply;
  }

  Result<std::string> Get() const {
    if (lease_.is_null()) return Error{ErrorCode::kNotFound, "not found"};
    return lease_.dump();
  }

  Result<std::string> Write(bool create, std::string_view body) {
    nlohmann::json sent = nlohmann::json::parse(body);
    if (create && !lease_.is_null()) return Error{ErrorCode::kAlreadyExists, "exists"};
    if (!create && lease_.is_null()) return Get();
    if (!create && sent["metadata"]["resourceVersion"] != std::to_string(version_)) {
      return Error{ErrorCode::kConflict, "modified"};
    }
    lease_ = std::move(sent);
    Stamp();
    return Get();
  }

  void Stamp() { lease_["metadata"]["resourceVersion"] = std::to_string(++version_); }

  nlohmann::json lease_;
  int version_ = 0;
};

}  // namespace kube::leaderelection
