#pragma once

#include <mutex>

// These macros tell Clang's -Wthread-safety which mutex protects what. Other compilers ignore them.
#ifdef __clang__
#define KUBE_THREAD_ANNOTATION(annotation) __attribute__((annotation))
#else
#define KUBE_THREAD_ANNOTATION(annotation)
#endif

// On a field: it may be read or written only while `mutex` is held.
#define KUBE_GUARDED_BY(mutex) KUBE_THREAD_ANNOTATION(guarded_by(mutex))

// On a function or a lambda: the caller must hold `mutex`.
#define KUBE_REQUIRES(mutex) KUBE_THREAD_ANNOTATION(requires_capability(mutex))

// On a function: it locks, or unlocks, the given mutex or else its own object.
#define KUBE_ACQUIRE(...) KUBE_THREAD_ANNOTATION(acquire_capability(__VA_ARGS__))
#define KUBE_RELEASE(...) KUBE_THREAD_ANNOTATION(release_capability(__VA_ARGS__))

namespace kube {

// A std::mutex that Clang's analysis can follow, which it cannot do with libstdc++'s own:
//
//   Mutex mutex_;
//   std::condition_variable_any changed_;
//   bool ready_ KUBE_GUARDED_BY(mutex_) = false;
//
//   MutexLock lock(mutex_);
//   changed_.wait(lock, [this]() KUBE_REQUIRES(mutex_) { return ready_; });
class KUBE_THREAD_ANNOTATION(capability("mutex")) Mutex {
 private:
  friend class MutexLock;
  std::mutex native_;
};

// Holds a Mutex until the end of the scope, or until `unlock` is called.
class KUBE_THREAD_ANNOTATION(scoped_lockable) MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) KUBE_ACQUIRE(mutex) : native_(mutex.native_) {}
  MutexLock(const MutexLock&) = delete;
  MutexLock& operator=(const MutexLock&) = delete;
  ~MutexLock() KUBE_RELEASE() = default;

  // These are in lower case because std::condition_variable_any calls them.
  void lock() KUBE_ACQUIRE() { native_.lock(); }
  void unlock() KUBE_RELEASE() { native_.unlock(); }

  // The argument for waiting on a plain std::condition_variable.
  std::unique_lock<std::mutex>& native() { return native_; }

 private:
  std::unique_lock<std::mutex> native_;
};

}  // namespace kube
