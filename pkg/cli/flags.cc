#include "cli/flags.h"

#include <gflags/gflags.h>

#include <algorithm>
#include <filesystem>
#include <iterator>

namespace deployment_controller::cli {
namespace {

// glog defines these flags. Its own help texts describe defaults that this program changes.
constexpr Listing kGlogListings[] = {
    {"v", Group::kLogging, "LEVEL", 'v', "Log more detail: the higher, the more."},
    {"vmodule", Group::kLogging, "PATTERN=LEVEL,...", 0,
     "A level of its own for each source file that matches, such as reflector=4."},
    {"log_dir", Group::kLogging, "FOLDER", 0, "Log to files there, and not to standard error."},
    {"logtostderr", Group::kLogging, "", 0, "Log to standard error only, even with --log_dir."},
    {"alsologtostderr", Group::kLogging, "", 0, "Log to standard error as well as to files."},
    {"stderrthreshold", Group::kLogging, kSeverity, 0,
     "With files, copy lines this severe to standard error: INFO, WARNING, ERROR, FATAL, or 0 to "
     "3."},
    {"minloglevel", Group::kLogging, kSeverity, 0, "Drop lines that are less severe."},
    {"log_backtrace_at", Group::kLogging, "FILE:LINE", 0,
     "Add a stack trace to what that line logs."},
};

std::vector<Listing>& OurListings() {
  static std::vector<Listing> listings;
  return listings;
}

bool BelongsToGflags(const gflags::CommandLineFlagInfo& info) {
  return std::filesystem::path(info.filename).filename().string().starts_with("gflags");
}

std::string WithDashes(std::string name) {
  std::ranges::replace(name, '_', '-');
  return name;
}

Flag FlagOf(const Listing& listing) {
  const gflags::CommandLineFlagInfo info = gflags::GetCommandLineFlagInfoOrDie(listing.name);
  // Only glog's flags have their help in the listing.
  return {.name = listing.help != nullptr ? info.name : WithDashes(info.name),
          .group = listing.group,
          .placeholder = listing.placeholder,
          .letter = listing.letter,
          .help = listing.help != nullptr ? listing.help : info.description,
          .type = info.type,
          .default_value = info.default_value,
          .given = !info.is_default};
}

}  // namespace

RegisterListing::RegisterListing(const Listing& listing) { OurListings().push_back(listing); }

std::vector<Flag> AllFlags() {
  std::vector<Listing> listings = OurListings();
  listings.insert(listings.end(), std::begin(kGlogListings), std::end(kGlogListings));

  std::vector<gflags::CommandLineFlagInfo> known;
  gflags::GetAllFlags(&known);
  for (const gflags::CommandLineFlagInfo& info : known) {
    const bool listed = std::ranges::find(listings, info.name, &Listing::name) != listings.end();
    if (listed || BelongsToGflags(info)) continue;
    listings.push_back({.name = info.name.c_str(), .group = Group::kLogging, .help = ""});
  }

  std::vector<Flag> flags;
  std::ranges::transform(listings, std::back_inserter(flags), FlagOf);
  return flags;
}

std::optional<Flag> FindFlag(const std::string& name) {
  for (const Flag& flag : AllFlags()) {
    if (WithDashes(flag.name) == WithDashes(name)) return flag;
  }
  return std::nullopt;
}

bool IsHiddenFlag(const std::string& name) {
  gflags::CommandLineFlagInfo info;
  return gflags::GetCommandLineFlagInfo(name.c_str(), &info) && BelongsToGflags(info) &&
         name != "help" && name != "version";
}

bool Accepts(Command command, Group group) {
  switch (group) {
    case Group::kLogging:
      return true;
    case Group::kConnection:
      return command != Command::kConvert;
    case Group::kCredentials:
      return IsAboutDeployments(command) || command == Command::kDashboard;
    case Group::kRevision:
      return IsAboutDeployments(command) && command != Command::kHistory;
    case Group::kOutput:
      return command == Command::kExplain || command == Command::kHistory;
    // Preflight takes the daemon's own command line, to check exactly what would run.
    case Group::kController:
    case Group::kLeaderElection:
      return command == Command::kDaemon || command == Command::kPreflight;
    case Group::kLeave:
    case Group::kNode:
      return command == Command::kPreflight;
    case Group::kList:
      return command == Command::kExplain || command == Command::kDashboard;
    case Group::kWatch:
      return command == Command::kExplain;
    case Group::kDashboard:
      return command == Command::kDashboard;
    case Group::kConvert:
      return command == Command::kConvert;
    case Group::kPromote:
      return command == Command::kPromote;
  }
  return false;
}

std::vector<Flag> OfferedFlags(Program program, Command command) {
  if (command == Command::kVersion || command == Command::kCompletion ||
      command == Command::kOverview) {
    return {};
  }
  std::vector<Flag> flags = AllFlags();
  std::erase_if(flags, [&](const Flag& flag) {
    const bool unlike_kubectl = flag.group == Group::kLogging || flag.name == "master";
    return !Accepts(command, flag.group) || (program == Program::kPlugin && unlike_kubectl);
  });
  return flags;
}

bool Knows(Program program, const Flag& flag) {
  if (flag.group == Group::kLogging && program == Program::kPlugin)
    return flag.name == "v";  // kubectl has this one too.
  return std::ranges::any_of(SubcommandsOf(program),
                             [&](Command command) { return Accepts(command, flag.group); });
}

std::vector<Command> SubcommandsOf(Program program) {
  using enum Command;
  if (program == Program::kDaemon)
    return {kExplain, kPromote, kAbort, kRetry, kHistory, kPreflight, kVersion};
  return {kExplain,   kPromote, kAbort,      kRetry,  kHistory,
          kDashboard, kConvert, kCompletion, kVersion};
}

bool IsAboutDeployments(Command command) {
  return command == Command::kExplain || command == Command::kPromote ||
         command == Command::kAbort || command == Command::kRetry || command == Command::kHistory;
}

std::string_view CommandWord(Command command) {
  switch (command) {
    case Command::kDaemon:
    case Command::kOverview:
      return "";
    case Command::kPreflight:
      return "preflight";
    case Command::kExplain:
      return "explain";
    case Command::kPromote:
      return "promote";
    case Command::kAbort:
      return "abort";
    case Command::kRetry:
      return "retry";
    case Command::kHistory:
      return "history";
    case Command::kDashboard:
      return "dashboard";
    case Command::kConvert:
      return "convert";
    case Command::kCompletion:
      return "completion";
    case Command::kVersion:
      return "version";
  }
  return "";
}

}  // namespace deployment_controller::cli
