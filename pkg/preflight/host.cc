#include "preflight/host.h"

#include <absl/strings/str_split.h>
#include <netdb.h>
#include <sched.h>
#include <unistd.h>

#include <filesystem>

#include "kube/io/environment.h"
#include "kube/io/file.h"
#include "kube/io/subprocess.h"

namespace deployment_controller::preflight {
namespace {

// ctr redraws its progress table ten times a second, also into a pipe.
constexpr size_t kMaxOutputBytes = size_t{64} << 20;

std::string LastLine(std::string text) {
  text.erase(text.find_last_not_of('\n') + 1);
  return text.substr(text.rfind('\n') + 1);
}

}  // namespace

bool ThisHost::IsRoot() const { return geteuid() == 0; }

int ThisHost::CpuCount() const {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

bool ThisHost::Resolves(const std::string& name) const {
  const addrinfo any_family{};
  addrinfo* found = nullptr;
  if (getaddrinfo(name.c_str(), nullptr, &any_family, &found) != 0) return false;
  freeaddrinfo(found);
  return true;
}

bool ThisHost::HasProgram(const std::string& name) const {
  const std::vector<std::string> folders =
      absl::StrSplit(kube::io::EnvironmentVariable("PATH"), ':');
  for (const std::string& folder : folders) {
    const std::filesystem::path file = std::filesystem::path(folder) / name;
    std::error_code unreadable;
    if (is_regular_file(file, unreadable) && access(file.c_str(), X_OK) == 0) return true;
  }
  return false;
}

kube::Result<std::string> ThisHost::ReadFile(const std::string& path) const {
  return kube::io::ReadFile(path, kMaxOutputBytes);
}

kube::Result<std::string> ThisHost::Run(const std::vector<std::string>& argv,
                                        kube::Duration time_limit) const {
  const auto ran = kube::io::RunCommand({.program = argv.front(),
                                         .args = {argv.begin() + 1, argv.end()},
                                         .time_limit = time_limit,
                                         .output_limit = kMaxOutputBytes},
                                        stop_);
  if (!ran) return ran.error().Wrap(argv.front());
  if (ran->failure.empty()) return ran->out;
  const std::string last_line = LastLine(ran->err);
  return kube::Error{.message = last_line.empty() ? argv.front() + ' ' + ran->failure : last_line};
}

std::vector<std::string> Words(const std::string& text) {
  return absl::StrSplit(text, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
}

}  // namespace deployment_controller::preflight
