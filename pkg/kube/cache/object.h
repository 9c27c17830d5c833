#pragma once

#include <concepts>
#include <memory>
#include <string_view>
#include <utility>

#include "kube/api/identity.h"
#include "kube/api/resource.h"
#include "kube/util/result.h"

namespace kube::cache {

// Cached objects never change: an update replaces the pointer.
template <typename T>
using Ptr = std::shared_ptr<const T>;

// A cached type T holds as much or as little of an object as its user reads. It has:
//
//   api::Identity id;
//
// To be fed by an apiserver, it also has:
//
//   static constexpr api::Resource kResource;
//   static Result<T> Decode(std::string_view bytes);
//
// An error from Decode halts the informer for as long as the object stays as it is, because a
// skipped object would look absent. Prefer to return a T that is marked as unreadable.
//
// It may have:
//
//   bool operator==(const T&) const;  // A relist keeps an equal object, and tells nobody.
//   static bool Unchanged(const T& before, const T& after);  // True: stored, and nobody is told.
//
// The update that a WriteBarrier waits for is reported even if Unchanged returns true.
//
// Both functions run under the store's lock, and must only look at their arguments.
template <typename T>
concept Cacheable = std::same_as<decltype(T::id), api::Identity>;

// The informers' code is compiled once, for objects of any type. Names in `detail` may change in
// any release.
namespace detail {

using Object = std::shared_ptr<const void>;
using Decoder = Result<Object> (*)(std::string_view bytes);

struct ObjectType {
  const api::Identity& (*id)(const Object&);
  bool (*equal)(const Object&, const Object&);
  bool (*unchanged)(const Object& before, const Object& after);
};

template <typename T>
const T& As(const Object& object) {
  return *static_cast<const T*>(object.get());
}

template <typename T>
const api::Identity& IdOf(const Object& object) {
  return As<T>(object).id;
}

template <typename T>
bool Equal(const Object& a, const Object& b) {
  if constexpr (std::equality_comparable<T>) {
    return a == b || As<T>(a) == As<T>(b);
  } else {
    return a == b;
  }
}

template <typename T>
bool Unchanged([[maybe_unused]] const Object& before, [[maybe_unused]] const Object& after) {
  if constexpr (requires(const T& object) { T::Unchanged(object, object); }) {
    return T::Unchanged(As<T>(before), As<T>(after));
  } else {
    return false;
  }
}

template <typename T>
Result<Object> Decode(std::string_view bytes) {
  Result<T> decoded = T::Decode(bytes);
  if (!decoded) return decoded.error();
  return Object(std::make_shared<const T>(*std::move(decoded)));
}

template <Cacheable T>
inline constexpr ObjectType kTypeOf{&IdOf<T>, &Equal<T>, &Unchanged<T>};

}  // namespace detail
}  // namespace kube::cache
