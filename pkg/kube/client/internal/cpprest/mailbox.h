#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "kube/client/internal/transport.h"

namespace kube::client::internal {

// What cpprestsdk's thread has to tell the thread that waits in Send. Every member is guarded by
// `mutex`.
struct Mailbox {
  template <typename Change>
  void Post(const Change& change) {
    {
      const std::lock_guard lock(mutex);
      change();
    }
    changed.notify_all();
  }

  std::mutex mutex;
  std::condition_variable_any changed;

  bool connected = false;
  std::optional<bool> may_send;  // The caller's answer to `connected`.
  int socket = -1;               // Of a new connection.

  std::optional<ResponseHead> head;
  std::string content_encoding;
  bool keep_alive = false;

  // Bytes in cpprestsdk's own buffer. It reads no more until `resume` is called.
  std::string_view body;
  std::function<void()> resume;

  std::optional<std::string> failure;  // The first.
  bool complete = false;
  bool released = false;   // cpprestsdk has let go of the request, and pooled the connection.
  bool abandoned = false;  // The caller has left.
};

}  // namespace kube::client::internal
