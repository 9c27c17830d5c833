#include "kube/io/file.h"

#include <fcntl.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "kube/io/byte_size.h"
#include "kube/util/text.h"

namespace kube::io {
namespace {

Error FileFailure(const std::string& name, int number) {
  return {number == ENOENT ? ErrorCode::kNotFound : ErrorCode::kInvalid,
          Printable(name) + ": " + std::generic_category().message(number)};
}

// The file is read to its end without asking for its size, because it may be a pipe, as with
// `--kubeconfig <(command)`.
Result<std::string> ReadToEnd(int descriptor, const std::string& name, size_t limit) {
  std::string content;
  std::array<char, 4096> block{};
  while (content.size() <= limit) {
    const ssize_t count = read(descriptor, block.data(), block.size());
    if (count == 0) return content;
    if (count < 0 && errno != EINTR) return FileFailure(name, errno);
    if (count > 0) content.append(block.data(), static_cast<size_t>(count));
  }
  return Error{ErrorCode::kInvalid,
               Printable(name) + ": the file is larger than the limit of " + InMebibytes(limit)};
}

}  // namespace

Result<std::string> ReadFile(const std::string& path, size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.number() < 0) return FileFailure(path, errno);
  return ReadToEnd(file.number(), path, limit);
}

Result<std::string> ReadStandardInput(size_t limit) {
  return ReadToEnd(STDIN_FILENO, "standard input", limit);
}

}  // namespace kube::io
