#include "kube/client/internal/plugin_runner.h"

#include "kube/client/internal/ascii.h"
#include "kube/client/internal/subprocess.h"
#include "kube/util/text.h"

namespace kube::client::internal {
namespace {

// The last line that a failed plugin printed usually says what to do. It might also quote a
// secret, so words as long as a token, and the values of its own variables, are left out.
std::string Complaint(std::string_view err, const ExecPlugin& plugin) {
  constexpr size_t kShortestToken = 20;
  constexpr size_t kShortestSecret = 6;
  const auto is_secret = [&plugin](std::string_view word) {
    return word.size() >= kShortestToken ||
           std::ranges::any_of(plugin.env, [word](const auto& entry) {
             return entry.second.size() >= kShortestSecret &&
                    word.find(entry.second) != std::string_view::npos;
           });
  };

  err = Trim(err);
  std::string complaint;
  for (const std::string_view word : Split(err.substr(err.rfind('\n') + 1), ' ')) {
    complaint.append(complaint.empty() ? ": " : " ").append(is_secret(word) ? "[hidden]" : word);
  }
  return Printable(complaint, 256);
}

}  // namespace

Result<PluginRunner::Credential> PluginRunner::Get(const Patience& patience,
                                                   const std::function<std::string()>& exec_info) {
  std::unique_lock lock(mutex_);
  if (!running_ && NeedsRun()) {
    thread_ = std::jthread([this, info = exec_info()](const std::stop_token& stop) {
      Result<Credential> result = Run(info, stop);
      const std::lock_guard finishing(mutex_);
      latest_ = std::move(result);
      running_ = discarded_ = false;
      finished_at_ = clock_.Steady();
      finished_.notify_all();
    });
    running_ = true;
  }
  if (finished_.wait_until(lock, patience.stop, patience.deadline, [this] { return !running_; })) {
    return latest_;
  }
  if (patience.stop.stop_requested()) return StoppedError();
  return Error{ErrorCode::kUnavailable,
               "the credential plugin " + Printable(plugin_.command) + " is still running"};
}

void PluginRunner::Discard(const Credential& credential) {
  const std::lock_guard lock(mutex_);
  if (latest_ && *latest_ == credential) discarded_ = true;
}

bool PluginRunner::NeedsRun() const {
  if (discarded_) return true;
  // A plugin that fails, or hands out what has expired, is not run for every request.
  if (clock_.Steady() - finished_at_ < std::chrono::seconds(1)) return false;
  if (!latest_) return true;
  const std::optional<api::Timestamp>& expiry = (*latest_)->expiry;
  return expiry && api::ToTimestamp(clock_.Wall()) >= *expiry;
}

Result<PluginRunner::Credential> PluginRunner::Run(std::string exec_info,
                                                   const std::stop_token& stop) const {
  const auto failure = [this](const std::string& how) {
    return Error{ErrorCode::kUnavailable,
                 "the credential plugin " + Printable(plugin_.command) + ' ' + how};
  };
  Command command{plugin_.command, plugin_.args, plugin_.env, time_limit_, kMaxCredentialBytes};
  command.env.emplace_back("KUBERNETES_EXEC_INFO", std::move(exec_info));

  const Result<CommandOutput> output = RunCommand(command, stop);
  if (!output) return failure(output.error().message);
  if (!output->failure.empty()) return failure(output->failure + Complaint(output->err, plugin_));
  Result<ExecCredential> credential = DecodeExecCredential(output->out, plugin_.api_version);
  if (!credential) return failure(credential.error().message);
  return std::make_shared<const ExecCredential>(*std::move(credential));
}

}  // namespace kube::client::internal
