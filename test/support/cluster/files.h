#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace kube::test {

// Empty if the file does not exist.
std::string ReadFile(const std::filesystem::path& path);

// A private folder that is removed with this object, unless KEEP_TEST_FILES is set.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  // The path of a file in it, as text for a command line.
  std::string operator/(std::string_view name) const { return path_ / name; }

  // Replaces the file in one step, as the kubelet does with a token, and returns its path.
  std::string Write(std::string_view name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace kube::test
