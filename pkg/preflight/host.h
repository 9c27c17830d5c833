#pragma once

#include <chrono>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "kube/util/clock.h"
#include "kube/util/result.h"

namespace deployment_controller::preflight {

// The machine that the node checks look at. It is an interface so that tests can play machines that
// they cannot really set up.
class Host {
 public:
  virtual ~Host() = default;

  virtual bool IsRoot() const = 0;
  virtual int CpuCount() const = 0;
  virtual bool Resolves(const std::string& name) const = 0;
  virtual bool HasProgram(const std::string& name) const = 0;
  virtual kube::Result<std::string> ReadFile(const std::string& path) const = 0;

  // Runs a program, and returns its standard output. If it fails, the error holds the last line of
  // its standard error.
  virtual kube::Result<std::string> Run(const std::vector<std::string>& argv,
                                        kube::Duration time_limit) const = 0;

  // Runs a program that should answer quickly, such as `kubelet --version`.
  kube::Result<std::string> Ask(const std::vector<std::string>& argv) const {
    return Run(argv, std::chrono::seconds(30));
  }
};

class ThisHost final : public Host {
 public:
  // `stop` ends any program that is running.
  explicit ThisHost(std::stop_token stop) : stop_(std::move(stop)) {}

  bool IsRoot() const override;
  int CpuCount() const override;
  bool Resolves(const std::string& name) const override;
  bool HasProgram(const std::string& name) const override;
  kube::Result<std::string> ReadFile(const std::string& path) const override;
  kube::Result<std::string> Run(const std::vector<std::string>& argv,
                                kube::Duration time_limit) const override;

 private:
  std::stop_token stop_;
};

// `text`, split at white space.
std::vector<std::string> Words(const std::string& text);

}  // namespace deployment_controller::preflight
