#include "kube/io/file.h"

#include <fcntl.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "kube/io/byte_size.h"
#include "kube/util/text.h"

namespace kube::io {

Result<std::string> ReadFile(const std::string& path, size_t limit) {
  const auto failure = [&path](int number) {
    return Error{number == ENOENT ? ErrorCode::kNotFound : ErrorCode::kInvalid,
                 Printable(path) + ": " + std::generic_category().message(number)};
  };
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.number() < 0) return failure(errno);

  // The file is read to its end without asking for its size, because it may be a pipe, as with
  // `--kubeconfig <(command)`.
  std::string content;
  std::array<char, 4096> block{};
  while (content.size() <= limit) {
    const ssize_t count = read(file.number(), block.data(), block.size());
    if (count == 0) return content;
    if (count < 0 && errno != EINTR) return failure(errno);
    if (count > 0) content.append(block.data(), static_cast<size_t>(count));
  }
  return Error{ErrorCode::kInvalid,
               Printable(path) + ": the file is larger than the limit of " + InMebibytes(limit)};
}

}  // namespace kube::io
