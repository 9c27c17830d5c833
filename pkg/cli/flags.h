#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/options.h"

// What the program knows about each flag besides its value: how --help shows it, and which
// subcommands take it. The flags themselves are defined in flag_values.cc, and by glog.
namespace deployment_controller::cli {

// The sections of --help, in their order. A subcommand takes all the flags of a group, or none.
enum class Group {
  kList,
  kWatch,
  kOutput,
  kDashboard,
  kConvert,
  kPromote,
  kRevision,
  kConnection,
  kCredentials,
  kController,
  kLeaderElection,
  kLeave,
  kNode,
  kLogging
};

// The placeholder of the flags that take INFO, WARNING, ERROR or FATAL.
inline constexpr char kSeverity[] = "SEVERITY";

// What gflags does not record about a flag.
struct Listing {
  const char* name;
  Group group;
  const char* placeholder = "";  // What --help shows for the value. Empty for a switch.
  char letter = 0;               // The short form, if there is one.
  const char* help = nullptr;    // For glog's flags: replaces the text that gflags has.
};

// Adds one of our flags to AllFlags. DEFINE_FLAG makes these before main starts.
struct RegisterListing {
  explicit RegisterListing(const Listing& listing);
};

struct Flag {
  std::string name;  // As --help spells it: ours with dashes, and glog's with underscores.
  Group group = Group::kLogging;
  std::string placeholder;
  char letter = 0;
  std::string help;  // Empty for glog's rarer flags, which --help only names.
  std::string type;  // gflags' name for the type, such as "int32".
  std::string default_value;
  bool given = false;  // Whether the command line has set the flag.

  bool IsSwitch() const { return type == "bool"; }
};

// Returns our flags in the order of their definitions, and then glog's.
std::vector<Flag> AllFlags();

// Finds one of AllFlags. Dashes and underscores in `name` mean the same.
std::optional<Flag> FindFlag(const std::string& name);

// Whether `name` is a flag of gflags itself that this program does not offer, such as --flagfile.
bool IsHiddenFlag(const std::string& name);

bool Accepts(Command command, Group group);

// The flags that --help and the completion offer for `command`. The plugin offers only those that
// kubectl's users know.
std::vector<Flag> OfferedFlags(Program program, Command command);

// Whether any subcommand of `program` takes the flag, offered or not.
bool Knows(Program program, const Flag& flag);

// The subcommands of `program`, in the order of its --help.
std::vector<Command> SubcommandsOf(Program program);

// Whether `command` is explain, promote, abort, retry or history, which people run on their
// Deployments.
bool IsAboutDeployments(Command command);

// The word that selects `command`. Empty if it is no subcommand.
std::string_view CommandWord(Command command);

}  // namespace deployment_controller::cli
