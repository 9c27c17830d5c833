#pragma once

#include <string>
#include <vector>

#include "kube/io/yaml_document.h"
#include "kube/util/result.h"
#include "kube/util/text.h"

// Reads the YAML files that the operator gives to the daemon. An error names the file, the line and
// the key, and never quotes a value.
namespace deployment_controller::settings {

// One mapping of a file. A key that is given must have a value, since an empty one is often a
// variable that was not filled in. Mistakes are thrown as kube::io::YamlError.
class Section {
 public:
  // If `known` is empty, any key is allowed.
  Section(kube::io::YamlValue mapping, const std::vector<std::string>& known);

  const std::vector<std::string>& keys() const { return keys_; }
  bool Has(const std::string& key) const;
  kube::io::YamlValue operator[](const std::string& key) const { return mapping_[key]; }
  std::string Text(const std::string& key) const;
  [[noreturn]] void Refuse(const std::string& key, const std::string& problem) const;

  // The path that `key` gives. A relative one starts at the folder of `own_path`.
  std::string Path(const std::string& key, const std::string& own_path) const;
  // The content of the secret's file at that path.
  std::string Secret(const std::string& key, const std::string& own_path) const;

 private:
  kube::io::YamlValue mapping_;
  std::vector<std::string> keys_;
};

// Reads a whole file, within the limit for its size.
kube::Result<std::string> ReadText(const std::string& path);

// Returns what `read` makes of the document in `text`, which is the content of `path`.
template <typename File, typename Read>
kube::Result<File> Parse(const std::string& path, const std::string& text, const Read& read) {
  try {
    return read(kube::io::YamlValue::Parse(text, /*alone=*/true));
  } catch (const kube::io::YamlError& error) {
    return kube::Error{.message = error.what()}.Wrap(kube::Printable(path));
  }
}

}  // namespace deployment_controller::settings
