#include "kube/io/yaml_document.h"

#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "kube/io/ascii.h"
#include "kube/io/byte_size.h"
#include "kube/util/text.h"

namespace kube::io {
namespace {

constexpr size_t kReadingBudget = 64 * kMebibyte;
constexpr size_t kMaxMergeDepth = 32;
constexpr size_t kCostOfVisit = 512;

std::string AtLine(const YAML::Mark& mark) {
  return mark.is_null() ? "" : "line " + std::to_string(mark.line + 1) + ": ";
}

// yaml-cpp uses hundreds of bytes for each token, and every token needs one of these characters.
// Counting them therefore bounds the memory before parsing starts.
bool IsYamlPunctuation(char c) {
  return std::string_view("[]{},:-?&*!\"'|>%#").find(c) != std::string_view::npos;
}

// Throws if a document after the first has any content, or if the parser makes no progress.
class LaterDocumentGuard final : public YAML::EventHandler {
 public:
  // yaml-cpp never consumes a stray comma or question mark between documents. It reports empty
  // documents at that place without end, which is why YAML::LoadAll cannot be used.
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (mark.pos == document_start_) throw YAML::ParserException(mark, "a stray character");
    document_start_ = mark.pos;
  }
  void OnDocumentEnd() override { past_first_ = true; }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                const std::string& /*value*/) override {
    OnContent(mark);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/,
                       YAML::anchor_t /*anchor*/, YAML::EmitterStyle::value /*style*/) override {
    OnContent(mark);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {
    OnContent(mark);
  }
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnAlias(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnSequenceEnd() override {}
  void OnMapEnd() override {}

 private:
  void OnContent(const YAML::Mark& mark) const {
    if (past_first_) throw YamlError(AtLine(mark) + "the file has a second YAML document");
  }

  int document_start_ = -1;
  bool past_first_ = false;
};

void RefuseLaterDocuments(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  LaterDocumentGuard guard;
  while (parser.HandleNextDocument(guard)) {
  }
}

}  // namespace

YamlValue YamlValue::Parse(const std::string& text, bool alone) {
  if (static_cast<size_t>(std::ranges::count_if(text, IsYamlPunctuation)) > kMaxYamlPunctuation) {
    throw YamlError("the file has more than the limit of " + std::to_string(kMaxYamlPunctuation) +
                    " punctuation marks");
  }
  YamlValue root;
  root.spent_ = std::make_shared<size_t>(0);
  try {
    if (alone) RefuseLaterDocuments(text);
    return root.Child(YAML::Load(text), "the file");
  } catch (const YAML::DeepRecursion& error) {
    throw YamlError(AtLine(error.mark) + "the YAML is nested too deeply");
  } catch (const YAML::Exception& error) {
    // yaml-cpp quotes from the file after a colon. That part could be a secret, so it is cut off.
    throw YamlError(AtLine(error.mark) +
                    "invalid YAML: " + error.msg.substr(0, error.msg.find(':')));
  }
}

bool YamlValue::is_null() const { return !node_ || node_->IsNull(); }

// Visits merged members first and the mapping's own members last, so the last visit of a name is
// the one that counts.
template <typename Visit>
void YamlValue::ForEachMember(const Visit& visit, size_t depth) const {
  if (is_null()) return;
  if (!node_->IsMap()) Refuse("must be a mapping of keys to values");
  if (depth > kMaxMergeDepth) Refuse("merges itself, or merges too deeply");

  for (const auto& member : *node_) {
    Spend(kCostOfVisit);
    if (member.first.Scalar() != "<<") continue;
    const YamlValue merged = Child(member.second, "<<");
    const std::vector<YamlValue> sources =
        member.second.IsSequence() ? merged.Items() : std::vector{merged};
    for (auto source = sources.rbegin(); source != sources.rend(); ++source) {
      source->ForEachMember(visit, depth + 1);
    }
  }
  for (const auto& member : *node_) {
    if (member.first.Scalar() != "<<") visit(member.first.Scalar(), member.second);
  }
}

YamlValue YamlValue::operator[](std::string_view key) const {
  YamlValue found;
  found.key_ = key;
  found.spent_ = spent_;
  ForEachMember([&](const std::string& name, const YAML::Node& value) {
    if (name == key) found = Child(value, key);
  });
  return found;
}

std::vector<std::string> YamlValue::Keys() const {
  std::set<std::string> keys;
  ForEachMember([&](const std::string& name, const YAML::Node& /*value*/) {
    Spend(name.size());
    keys.insert(name);
  });
  return {keys.begin(), keys.end()};
}

std::vector<YamlValue> YamlValue::Items() const {
  std::vector<YamlValue> items;
  if (is_null()) return items;
  if (!node_->IsSequence()) Refuse("must be a list");
  for (const YAML::Node& item : *node_) items.push_back(Child(item, "an entry of " + key_));
  return items;
}

std::string YamlValue::Text() const {
  if (is_null()) return {};
  if (!node_->IsScalar()) Refuse("must be a string");
  if (node_->Scalar().find('\0') != std::string::npos) Refuse("has a NUL character in it");
  Spend(node_->Scalar().size());
  return node_->Scalar();
}

std::vector<std::string> YamlValue::Texts() const {
  std::vector<std::string> texts;
  for (const YamlValue& item : Items()) texts.push_back(item.Text());
  return texts;
}

bool YamlValue::Flag() const {
  bool flag = false;
  if (!Text().empty() && !YAML::convert<bool>::decode(*node_, flag))
    Refuse("must be true or false");
  return flag;
}

std::string YamlValue::ToJson() const {
  return ToJsonValue(0).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

nlohmann::json YamlValue::ToJsonValue(size_t depth) const {
  if (is_null()) return nullptr;
  if (depth > kMaxMergeDepth) Refuse("is nested too deeply");
  if (node_->IsScalar()) {
    const std::string text = Text();
    const bool unquoted = node_->Tag() == "?";
    if (unquoted && (text == "true" || text == "false")) return text == "true";
    const std::optional<int64_t> number = ParseDecimal<int64_t>(text);
    if (unquoted && number && std::to_string(*number) == text) return *number;
    return text;
  }
  if (node_->IsSequence()) {
    nlohmann::json array = nlohmann::json::array();
    for (const YamlValue& item : Items()) array.push_back(item.ToJsonValue(depth + 1));
    return array;
  }
  nlohmann::json object = nlohmann::json::object();
  for (const std::string& key : Keys()) object[key] = (*this)[key].ToJsonValue(depth + 1);
  return object;
}

void YamlValue::Refuse(std::string_view problem) const {
  throw YamlError((node_ ? AtLine(node_->Mark()) : "") + key_ + ' ' + std::string(problem));
}

void YamlValue::RefuseKey(std::string_view key, std::string_view problem) const {
  // A key that was merged in is reported on the line of this mapping.
  YAML::Mark mark = node_->Mark();
  for (const auto& member : *node_) {
    if (member.first.Scalar() == key) mark = member.first.Mark();
  }
  throw YamlError(AtLine(mark) + Printable(key, 64) + ' ' + std::string(problem));
}

void YamlValue::RequireUniqueKeys() const {
  if (is_null() || !node_->IsMap()) return;
  std::set<std::string> keys;
  for (const auto& member : *node_) {
    Spend(kCostOfVisit);
    const std::string& key = member.first.Scalar();
    if (!keys.insert(key).second) RefuseKey(key, "is given twice");
  }
}

YamlValue YamlValue::Child(const YAML::Node& node, std::string_view key) const {
  Spend(kCostOfVisit);
  YamlValue child;
  child.node_ = std::make_shared<const YAML::Node>(node);
  child.key_ = Printable(key, 64);
  child.spent_ = spent_;
  return child;
}

void YamlValue::Spend(size_t bytes) const {
  *spent_ += bytes;
  if (*spent_ > kReadingBudget) {
    throw YamlError("reading it passes the limit of " + InMebibytes(kReadingBudget) +
                    ": it has too many entries, or aliases that expand too far");
  }
}

}  // namespace kube::io
