#include "test/support/cluster/files.h"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <system_error>

namespace kube::test {

std::string ReadFile(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

TempDir::TempDir() {
  std::string pattern = std::filesystem::temp_directory_path() / "kube-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "make " + pattern);
  }
  path_ = pattern;
}

TempDir::~TempDir() {
  if (std::getenv("KEEP_TEST_FILES") != nullptr) return;
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::Write(std::string_view name, std::string_view content) const {
  std::string path = *this / name;
  const std::string draft = path + ".new";
  if (!(std::ofstream(draft, std::ios::binary) << content << std::flush)) {
    throw std::runtime_error("cannot write " + draft);
  }
  std::filesystem::rename(draft, path);
  return path;
}

}  // namespace kube::test
