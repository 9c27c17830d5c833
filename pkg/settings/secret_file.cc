#include "settings/secret_file.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "kube/io/credentials.h"
#include "kube/util/text.h"

namespace deployment_controller::settings {

kube::Result<std::string> ReadSecretFile(const std::string& path) {
  const kube::Result<std::string> content = kube::io::ReadCredentialFile(path);
  if (!content) return content.error();
  std::string secret(absl::StripAsciiWhitespace(absl::StripPrefix(*content, "\xEF\xBB\xBF")));
  if (secret.empty()) return kube::Error{.message = kube::Printable(path) + ": the file is empty"};
  if (std::ranges::any_of(secret, absl::ascii_iscntrl)) {
    return kube::Error{.message = kube::Printable(path) +
                                  " has a line break or control character in it. It must be one "
                                  "line of UTF-8"};
  }
  return secret;
}

}  // namespace deployment_controller::settings
