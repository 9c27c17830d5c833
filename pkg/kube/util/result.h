#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace kube {

enum class ErrorCode {
  kInvalid,          // Bad input, or a 4xx that has no code of its own here.
  kUnauthorized,     // 401.
  kForbidden,        // 403.
  kNotFound,         // 404.
  kConflict,         // 409: a precondition failed.
  kAlreadyExists,    // 409: the name is taken.
  kExpired,          // 410, or a resourceVersion that the server has not reached: list again.
  kTooManyRequests,  // 429.
  kServerError,      // A 5xx that the apiserver itself explained with a Status.
  kUnavailable,      // No usable answer: connection, TLS, or a balancer's 5xx.
  kTimeout,
  kMalformed,  // The answer could not be decoded, or passed a limit.
  kCancelled,  // The caller asked to stop, or writing is not allowed.
};

// Code branches on `code`; people read `message`, which names the action and the object.
struct Error {
  ErrorCode code = ErrorCode::kInvalid;
  std::string message;
  int http_status = 0;  // 0 when no server answered.
  std::string cause;    // The type of a Status' first cause, such as "NamespaceTerminating".
  std::chrono::seconds retry_after{0};

  // Returns a copy whose message reads "<action>: <message>".
  [[nodiscard]] Error Wrap(std::string_view action) const {
    Error wrapped = *this;
    wrapped.message = std::string(action) + ": " + message;
    return wrapped;
  }
};

// Holds a value or an Error. Reading the value of a failure, or the error of a success, is a bug
// and throws.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::in_place_index<0>, std::move(value)) {}
  Result(Error error) : state_(std::in_place_index<1>, std::move(error)) {}

  explicit operator bool() const { return state_.index() == 0; }
  const Error& error() const { return std::get<1>(state_); }

  T& operator*() & { return std::get<0>(state_); }
  const T& operator*() const& { return std::get<0>(state_); }
  T&& operator*() && { return std::get<0>(std::move(state_)); }
  T* operator->() { return &std::get<0>(state_); }
  const T* operator->() const { return &std::get<0>(state_); }

 private:
  std::variant<T, Error> state_;
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return !error_; }
  const Error& error() const { return error_.value(); }

 private:
  std::optional<Error> error_;
};

}  // namespace kube
