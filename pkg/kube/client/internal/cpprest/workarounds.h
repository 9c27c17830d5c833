#pragma once

// Works around two faults of cpprestsdk that no option or callback can fix. workarounds.cc defines
// two functions that the shared library calls, and the dynamic linker prefers our definitions.
namespace kube::client::internal {

// cpprestsdk parses all the system's CAs for each new connection. That costs more than the
// handshake, and we replace those CAs anyway. While an object of this class lives, the parsing is
// skipped on its thread.
class SkipSystemRoots {
 public:
  SkipSystemRoots();
  SkipSystemRoots(const SkipSystemRoots&) = delete;
  SkipSystemRoots& operator=(const SkipSystemRoots&) = delete;
  ~SkipSystemRoots();
};

}  // namespace kube::client::internal
