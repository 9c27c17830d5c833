#include "cli/arguments.h"

#include <gflags/gflags.h>
#include <glog/logging.h>
#include <strings.h>

#include <algorithm>
#include <optional>

namespace deployment_controller::cli {
namespace {

// A flag, and its value if the same argument holds it.
struct Mention {
  const Flag* flag = nullptr;
  std::optional<std::string> value;
};

const Flag* FindFlag(const std::vector<Flag>& flags, std::string_view name) {
  const auto same = [](char a, char b) { return (a == '_' ? '-' : a) == (b == '_' ? '-' : b); };
  const auto found = std::ranges::find_if(
      flags, [&](const Flag& flag) { return std::ranges::equal(flag.name, name, same); });
  return found == flags.end() ? nullptr : &*found;
}

kube::Result<Mention> ReadMention(const std::vector<Flag>& flags, std::string_view argument) {
  const size_t dashes = argument.starts_with("--") ? 2 : 1;
  const size_t equals = argument.find('=');
  const std::string_view name = argument.substr(0, equals).substr(dashes);
  std::optional<std::string> value;
  if (equals != std::string_view::npos) value = argument.substr(equals + 1);

  if (const Flag* flag = FindFlag(flags, name)) return Mention{flag, value};
  if (name == "help" || name == "version") {
    return kube::Error{.message = "--" + std::string(name) + " takes no value"};
  }
  if (name.starts_with("no") && !value) {
    const Flag* flag = FindFlag(flags, name.substr(2));
    if (flag != nullptr && flag->IsSwitch()) return Mention{flag, "false"};
  }
  if (dashes == 1 && !name.empty()) {
    const auto flag = std::ranges::find(flags, name.front(), &Flag::letter);
    if (flag != flags.end()) {
      return Mention{&*flag, name.size() == 1 ? value : std::string(argument.substr(2))};
    }
  }
  // Without the value: it may be a secret meant for another program's flag.
  return kube::Error{.message = "unknown flag " + std::string(argument.substr(0, equals)) +
                                "; see --help"};
}

bool IsTruthValue(std::string_view word) {
  return word == "true" || word == "false" || word == "True" || word == "False";
}

kube::Result<std::string> SeverityNumber(const Assignment& assignment) {
  for (int severity = 0; severity < google::NUM_SEVERITIES; ++severity) {
    std::string number = std::to_string(severity);
    if (assignment.value == number ||
        strcasecmp(assignment.value.c_str(), google::GetLogSeverityName(severity)) == 0) {
      return number;
    }
  }
  return BadValue(assignment.flag.name, assignment.value,
                  "expected INFO, WARNING, ERROR, FATAL, or 0 to 3");
}

}  // namespace

kube::Result<Arguments> SplitArguments(std::span<const std::string_view> arguments) {
  const std::vector<Flag> flags = AllFlags();
  Arguments split;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string_view argument = *next++;
    if (argument == "--") {
      split.words.insert(split.words.end(), next, arguments.end());
      break;
    }
    if (argument == "--help" || argument == "-help" || argument == "-h") {
      split.help = true;
    } else if (argument == "--version" || argument == "-version") {
      split.version = true;
    } else if (argument.size() < 2 || argument.front() != '-') {
      split.words.emplace_back(argument);
    } else {
      kube::Result<Mention> mention = ReadMention(flags, argument);
      if (!mention) return mention.error();
      auto& [flag, value] = *mention;
      if (!value && flag->IsSwitch()) {
        if (next != arguments.end() && IsTruthValue(*next)) {
          const std::string word(*next);
          return kube::Error{.message = "unexpected word \"" + word + "\": write --" + flag->name +
                                        "=" + word + ", with the equals sign"};
        }
        value = "true";
      } else if (!value) {
        // An empty shell variable must not turn the next flag, such as --dry-run, into a value.
        if (next == arguments.end() || next->starts_with("--")) {
          return kube::Error{.message = std::string(argument) + " needs a value"};
        }
        value = *next++;
      }
      split.assignments.push_back({*flag, *value});
    }
  }
  return split;
}

kube::Result<void> Assign(const Assignment& assignment) {
  const Flag& flag = assignment.flag;
  const kube::Result<std::string> value =
      flag.placeholder == "SEVERITY" ? SeverityNumber(assignment) : assignment.value;
  if (!value) return value.error();
  if (!gflags::SetCommandLineOption(flag.name.c_str(), value->c_str()).empty()) return {};

  if (flag.IsSwitch()) return BadValue(flag.name, *value, "expected true or false");
  return BadValue(flag.name, *value,
                  flag.type == "double" ? "expected a number" : "expected a whole number");
}

kube::Error BadValue(std::string_view flag, std::string_view value, std::string_view expectation) {
  return kube::Error{.message = "invalid value \"" + std::string(value) + "\" for --" +
                                std::string(flag) + ": " + std::string(expectation)};
}

}  // namespace deployment_controller::cli
