#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <ostream>
#include <sstream>
#include <system_error>

#include "convert/convert.h"
#include "kube/io/byte_size.h"
#include "kube/io/file.h"
#include "kube/util/text.h"

namespace deployment_controller::convert {
namespace {

constexpr size_t kMostInput = 32 * kube::io::kMebibyte;

bool IsStandardOutput(const std::string& file) {
  struct stat input = {};
  struct stat output = {};
  const int status = file == "-" ? fstat(STDIN_FILENO, &input) : stat(file.c_str(), &input);
  return status == 0 && fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(output.st_mode) &&
         input.st_dev == output.st_dev && input.st_ino == output.st_ino;
}

kube::Result<std::vector<Source>> ReadSources(const std::vector<std::string>& files) {
  std::vector<Source> sources;
  size_t total = 0;
  for (const std::string& file : files) {
    const bool is_standard_input = file == "-";
    const std::string name = is_standard_input ? "standard input" : file;
    if (std::error_code ignored;
        !is_standard_input && std::filesystem::is_directory(file, ignored)) {
      return kube::Error{.message = file + " is a folder. Name its files, as in -f " +
                                    (std::filesystem::path(file) / "*.yaml").string() +
                                    ", or pipe kustomize build into -f -"};
    }
    if (IsStandardOutput(file)) {
      return kube::Error{
          .message = name +
                     " is both an input and standard output, so the shell may have emptied it. "
                     "Restore it if you need it, and send the output to another folder"};
    }
    kube::Result<std::string> text = is_standard_input ? kube::io::ReadStandardInput(kMostInput)
                                                       : kube::io::ReadFile(file, kMostInput);
    if (!text) return text.error();
    total += text->size();
    if (total > kMostInput) {
      return kube::Error{.message = name + ": together, the files are larger than the limit of " +
                                    kube::io::InMebibytes(kMostInput)};
    }
    sources.push_back({name, *std::move(text)});
  }
  return sources;
}

// It never replaces a file, which could be the daemon's own checks file.
kube::Result<void> WriteNewFile(const std::string& path, const std::string& text) {
  if (std::FILE* const file = std::fopen(path.c_str(), "wx")) {
    const bool is_written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
    if (std::fclose(file) == 0 && is_written) return {};
  }
  if (errno == EEXIST) {
    return kube::Error{.message = path +
                                  " exists, and convert replaces no file. Remove it, or give "
                                  "--checks-output another name"};
  }
  return kube::Error{.message =
                         "cannot create " + path + ": " + std::generic_category().message(errno)};
}

std::string AsComment(const std::string& checks_file) {
  std::string comment = "# Add these checks to the daemon's checks file:\n#\n";
  std::istringstream lines(checks_file);
  for (std::string line; std::getline(lines, line);) comment += "#   " + line + '\n';
  return comment;
}

}  // namespace

kube::Result<void> Run(const std::vector<std::string>& files, const std::string& checks_output,
                       std::ostream& out, std::ostream& notes) {
  const kube::Result<std::vector<Source>> sources = ReadSources(files);
  if (!sources) return sources.error();
  kube::Result<Converted> converted = Convert(*sources);
  if (!converted) return converted.error();

  if (!converted->checks_file.empty()) {
    if (checks_output.empty()) {
      out << AsComment(converted->checks_file);
    } else if (const auto written = WriteNewFile(checks_output, converted->checks_file); !written) {
      return written.error();
    }
    converted->notes.push_back(
        "the daemon needs the checks that are in " +
        (checks_output.empty() ? "the comment before the manifests"
                               : kube::Printable(checks_output)) +
        ". Until its checks file has them, it releases nothing that names them");
  }
  out << converted->manifests;
  for (const std::string& note : converted->notes) notes << "note: " + note + '\n';
  return {};
}

}  // namespace deployment_controller::convert
