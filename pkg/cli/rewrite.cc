#include "cli/rewrite.h"

#include <glog/logging.h>
#include <strings.h>

#include <algorithm>
#include <optional>

#include "cli/flag_reader.h"
#include "cli/flags.h"

namespace deployment_controller::cli {
namespace {

// The "name" in --name, -name or --name=value.
std::string NameIn(std::string_view argument) {
  return std::string(argument.substr(0, argument.find('=')).substr(argument[1] == '-' ? 2 : 1));
}

bool IsFlag(std::string_view argument) { return argument.size() > 1 && argument.front() == '-'; }

// gflags turns the switch --name off with --noname.
bool NegatesASwitch(const std::string& name) {
  const std::optional<Flag> flag = name.starts_with("no") ? FindFlag(name.substr(2)) : std::nullopt;
  return flag && flag->IsSwitch();
}

std::optional<Flag> FlagWithLetter(char letter) {
  const std::vector<Flag> flags = AllFlags();
  const auto found = std::ranges::find(flags, letter, &Flag::letter);
  return found != flags.end() ? std::optional(*found) : std::nullopt;
}

// gflags also takes a long name after one dash, so -node and -vmodule are no short forms.
std::string ExpandShortForm(const std::string& argument) {
  if (argument == "-h") return "--help";
  const std::string name = NameIn(argument);
  if (name == "version" || (name.size() > 1 && FindFlag(name)) || NegatesASwitch(name)) {
    return argument;
  }
  const std::optional<Flag> flag = FlagWithLetter(argument[1]);
  return flag ? "--" + flag->name + (name.size() > 1 ? "=" : "") + argument.substr(2) : argument;
}

// Whether a switch has another short form joined to it, as in -Al or -Aojson.
bool JoinsShortForms(const std::string& argument) {
  if (argument.size() < 3 || FindFlag(NameIn(argument))) return false;
  const std::optional<Flag> first = FlagWithLetter(argument[1]);
  return first && first->IsSwitch() && FlagWithLetter(argument[2]);
}

kube::Result<std::string> WithSeverityAsNumber(const Flag& flag, const std::string& argument) {
  const std::string value = argument.substr(argument.find('=') + 1);
  for (int severity = 0; severity < google::NUM_SEVERITIES; ++severity) {
    const std::string number = std::to_string(severity);
    if (value == number || strcasecmp(value.c_str(), google::GetLogSeverityName(severity)) == 0) {
      return "--" + flag.name + '=' + number;
    }
  }
  return BadValue(flag.name, value, "expected INFO, WARNING, ERROR, FATAL, or 0 to 3");
}

// Rewrites one flag. If its value is the first of the arguments in `rest`, takes that off.
kube::Result<std::string> RewriteFlag(std::string argument,
                                      std::span<const std::string_view>& rest) {
  argument = ExpandShortForm(argument);
  const std::string name = NameIn(argument);
  const bool has_value = argument.find('=') != std::string::npos;
  if (IsHiddenFlag(name)) return kube::Error{.message = "unknown flag --" + name + "; see --help"};
  if (has_value && NegatesASwitch(name))
    return kube::Error{.message = "--" + name + " takes no value"};

  const std::optional<Flag> flag = FindFlag(name);
  if (!flag) return argument;
  const std::string next(rest.empty() ? "" : rest.front());
  if (!has_value && flag->IsSwitch()) {
    if (next != "true" && next != "false" && next != "True" && next != "False") return argument;
    return kube::Error{.message = "unexpected word \"" + next + "\": write --" + flag->name + "=" +
                                  next + ", with the equals sign"};
  }
  if (!has_value) {
    // In `--images $EMPTY --dry-run`, gflags would take --dry-run for the list of images.
    if (rest.empty() || next.starts_with("--")) {
      return kube::Error{.message = argument + " needs a value"};
    }
    argument += '=' + next;
    rest = rest.subspan(1);
  }
  if (flag->placeholder == kSeverity) return WithSeverityAsNumber(*flag, argument);
  return argument;
}

}  // namespace

kube::Result<std::vector<std::string>> RewriteForGflags(
    std::span<const std::string_view> arguments) {
  std::vector<std::string> rewritten;
  while (!arguments.empty()) {
    std::string argument(arguments.front());
    arguments = arguments.subspan(1);
    for (; IsFlag(argument) && JoinsShortForms(argument); argument.erase(1, 1)) {
      rewritten.push_back(ExpandShortForm(argument.substr(0, 2)));
    }
    const kube::Result<std::string> each =
        IsFlag(argument) ? RewriteFlag(argument, arguments) : argument;
    if (!each) return each.error();
    rewritten.push_back(*each);
  }
  return rewritten;
}

std::vector<std::string> ValuesIn(const std::vector<std::string>& rewritten,
                                  std::string_view flag) {
  std::vector<std::string> values;
  for (const std::string& argument : rewritten) {
    const size_t equals = argument.find('=');
    if (!IsFlag(argument) || equals == std::string::npos) continue;
    const std::optional<Flag> named = FindFlag(NameIn(argument));
    if (named && named->name == flag) values.push_back(argument.substr(equals + 1));
  }
  return values;
}

std::optional<Flag> FlagAwaitingValue(const std::string& argument) {
  if (!IsFlag(argument)) return std::nullopt;
  const std::string expanded = ExpandShortForm(argument);
  if (expanded.find('=') != std::string::npos) return std::nullopt;
  std::optional<Flag> flag = FindFlag(NameIn(expanded));
  return flag && !flag->IsSwitch() ? flag : std::nullopt;
}

}  // namespace deployment_controller::cli
