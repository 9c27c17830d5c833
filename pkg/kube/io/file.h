#pragma once

#include <unistd.h>

#include <string>

#include "kube/util/result.h"

namespace kube::io {

// Closes a file descriptor when it goes out of scope.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { Reset(); }

  int number() const { return number_; }
  void Reset(int number = -1) {
    if (number_ >= 0) close(number_);
    number_ = number;
  }

 private:
  int number_;
};

// Fails with kNotFound if there is no such file. Errors name the path.
Result<std::string> ReadFile(const std::string& path, size_t limit);
Result<std::string> ReadStandardInput(size_t limit);

}  // namespace kube::io
