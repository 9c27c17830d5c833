#include "cli/completion.h"

#include <algorithm>

#include "cli/command_line.h"
#include "cli/flags.h"
#include "cli/help.h"
#include "cli/rewrite.h"

namespace deployment_controller::cli {
namespace {

using Source = Completion::Source;

Options ConnectionIn(const std::vector<std::string>& rewritten) {
  const auto last = [&](std::string_view flag) {
    const std::vector<std::string> values = ValuesIn(rewritten, flag);
    return values.empty() ? std::string() : values.back();
  };
  // Nobody attends: a login plugin must not start asking questions in the middle of a line.
  return {.program = Program::kPlugin,
          .connection = {.kubeconfig = last("kubeconfig"),
                         .context = last("context"),
                         .server = last("server"),
                         .cluster = last("cluster"),
                         .user = last("user"),
                         .home_before_pod = true},
          .credentials = {.token = last("token"),
                          .certificate_file = last("client-certificate"),
                          .key_file = last("client-key"),
                          .tls_server_name = last("tls-server-name"),
                          .ca_file = last("certificate-authority"),
                          .as_user = last("as"),
                          .as_uid = last("as-uid"),
                          .as_groups = ValuesIn(rewritten, "as-group")},
          .ns = last("namespace")};
}

void OfferValues(const Flag& flag, Completion& completion) {
  if (flag.name == "namespace") completion.source = Source::kNamespaces;
  if (flag.name == "context") completion.source = Source::kContexts;
  if (flag.placeholder == "FILE") completion.source = Source::kFiles;
  if (flag.name == "output") completion.candidates = {{"json"}};
}

void OfferFlags(Command command, Completion& completion) {
  for (const Flag& flag : OfferedFlags(Program::kPlugin, command)) {
    completion.candidates.push_back({"--" + flag.name, flag.help.substr(0, flag.help.find(". "))});
  }
  completion.candidates.push_back({"--help", "Show the usage and examples."});
}

// `words` are the earlier arguments that are not flags.
void OfferWords(Command command, const std::vector<std::string>& words, Completion& completion) {
  if (words.empty() || words == std::vector<std::string>{"help"}) {
    for (const Command each : SubcommandsOf(Program::kPlugin)) {
      completion.candidates.push_back({std::string(CommandWord(each)), std::string(Summary(each))});
    }
  } else if (command == Command::kCompletion && words.size() == 1) {
    completion.candidates = {{"bash"}, {"zsh"}};
  } else if (IsAboutDeployments(command) &&
             (words.size() == 1 || (words.size() == 2 && MeansDeployments(words[1])))) {
    completion.source = Source::kDeployments;
    const size_t slash = completion.typed.find('/');
    if (slash != std::string::npos && MeansDeployments(completion.typed.substr(0, slash))) {
      completion.prefix = completion.typed.substr(0, slash + 1);
    }
  }
}

Command CommandIn(const std::vector<std::string>& words) {
  for (const Command each : SubcommandsOf(Program::kPlugin)) {
    if (!words.empty() && words.front() == CommandWord(each)) return each;
  }
  return Command::kOverview;
}

}  // namespace

Completion Complete(std::span<const std::string_view> arguments) {
  Completion completion;
  if (!arguments.empty()) {
    completion.typed = arguments.back();
    arguments = arguments.first(arguments.size() - 1);
  }
  std::optional<Flag> awaiting;
  if (!arguments.empty()) awaiting = FlagAwaitingValue(std::string(arguments.back()));
  if (awaiting) {
    arguments = arguments.first(arguments.size() - 1);
  } else if (const size_t equals = completion.typed.find('='); equals != std::string::npos) {
    // For --flag=value, the scripts of kubectl expect the values alone.
    awaiting = FlagAwaitingValue(completion.typed.substr(0, equals));
    if (awaiting) completion.typed.erase(0, equals + 1);
  }

  const kube::Result<std::vector<std::string>> rewritten = RewriteForGflags(arguments);
  if (!rewritten) return completion;
  completion.options = ConnectionIn(*rewritten);
  std::vector<std::string> words = *rewritten;
  std::erase_if(words, [](const std::string& each) { return each.starts_with('-'); });

  if (awaiting) {
    OfferValues(*awaiting, completion);
  } else if (completion.typed.starts_with('-')) {
    OfferFlags(CommandIn(words), completion);
  } else {
    OfferWords(CommandIn(words), words, completion);
  }
  return completion;
}

}  // namespace deployment_controller::cli
