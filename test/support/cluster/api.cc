#include "test/support/cluster/api.h"

#include <nlohmann/json.hpp>
#include <stdexcept>

namespace kube::test {
namespace {

template <typename T>
T OrThrow(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

}  // namespace

Api::Api(const std::string& kubeconfig)
    : client_(OrThrow(client::Client::Connect(OrThrow(client::LoadConfig({kubeconfig})),
                                              {.user_agent = "test", .qps = 0}))) {}

Json Api::Get(const client::Target& target) const {
  Result<std::string> object = client_.Get(target);
  if (!object && object.error().code == ErrorCode::kNotFound) return nullptr;
  return Json::parse(OrThrow(std::move(object)));
}

std::vector<Json> Api::List(const client::Target& target, const std::string& selector) const {
  std::vector<Json> items;
  OrThrow(client_.List(target, {.label_selector = selector}, [&](std::string_view item) {
    items.push_back(Json::parse(item));
    return Result<void>();
  }));
  return items;
}

Json Api::Create(const client::Target& target, const Json& object) const {
  return Json::parse(OrThrow(client_.Create(target, object.dump())));
}

Json Api::MergePatch(const client::Target& target, const Json& patch) const {
  return Json::parse(OrThrow(client_.Patch(target, client::PatchType::kMerge, patch.dump())));
}

void Api::Delete(const client::Target& target, const client::DeleteOptions& how) const {
  const Result<void> deleted = client_.Delete(target, how);
  if (!deleted && deleted.error().code != ErrorCode::kNotFound) {
    throw std::runtime_error(deleted.error().message);
  }
}

const Json& At(const Json& object, const std::string& pointer) {
  static const Json kAbsent;
  const Json::json_pointer place(pointer);
  return object.contains(place) ? object.at(place) : kAbsent;
}

std::string TextAt(const Json& object, const std::string& pointer) {
  const Json& value = At(object, pointer);
  return value.is_null() ? "" : value.get<std::string>();
}

int64_t NumberAt(const Json& object, const std::string& pointer) {
  const Json& value = At(object, pointer);
  return value.is_null() ? 0 : value.get<int64_t>();
}

}  // namespace kube::test
