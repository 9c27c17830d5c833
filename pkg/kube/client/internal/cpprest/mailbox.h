#pragma once

#include <condition_variable>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "kube/client/internal/transport.h"
#include "kube/util/mutex.h"

namespace kube::client::internal {

// What cpprestsdk's thread has to tell the thread that waits in Send.
struct Mailbox {
  Mutex mutex;
  std::condition_variable_any changed;

  bool connected KUBE_GUARDED_BY(mutex) = false;
  // The caller sets this once it has seen `connected` and asked its write gate.
  std::optional<bool> may_send KUBE_GUARDED_BY(mutex);
  // The descriptor, if this request opened a new connection.
  int socket KUBE_GUARDED_BY(mutex) = -1;

  std::optional<ResponseHead> head KUBE_GUARDED_BY(mutex);
  std::string content_encoding KUBE_GUARDED_BY(mutex);
  bool keep_alive KUBE_GUARDED_BY(mutex) = false;

  // Bytes in cpprestsdk's own buffer. It reads no more until `resume` is called.
  std::string_view body KUBE_GUARDED_BY(mutex);
  std::function<void()> resume KUBE_GUARDED_BY(mutex);

  std::optional<std::string> failure KUBE_GUARDED_BY(mutex);  // Only the first failure is kept.
  bool complete KUBE_GUARDED_BY(mutex) = false;
  // cpprestsdk has let go of the request, and has put the connection into its pool.
  bool released KUBE_GUARDED_BY(mutex) = false;
  bool abandoned KUBE_GUARDED_BY(mutex) = false;  // The caller has left.
};

// Locks a Mailbox for a change, and wakes the other thread at the end of the scope.
class KUBE_THREAD_ANNOTATION(scoped_lockable) MailboxUpdate {
 public:
  explicit MailboxUpdate(Mailbox& mailbox) KUBE_ACQUIRE(mailbox.mutex)
      : changed_(mailbox.changed), lock_(mailbox.mutex) {}
  ~MailboxUpdate() KUBE_RELEASE() { changed_.notify_all(); }

 private:
  std::condition_variable_any& changed_;
  const MutexLock lock_;
};

}  // namespace kube::client::internal
