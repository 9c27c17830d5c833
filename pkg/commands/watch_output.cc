#include "commands/watch_output.h"

#include <algorithm>
#include <iostream>
#include <utility>

#include <map>
#include "commands/terminal.h"
#include "explain/layout.h"
#include "explain/render.h"
#include "kube/util/text.h"

namespace deployment_controller::commands {
namespace {

std::string TroubleLine(const std::string& trouble) {
  return "Cannot read the cluster, and will try again: " + kube::Printable(trouble);
}

class TerminalOutput final : public WatchOutput {
 public:
  explicit TerminalOutput(WatchRenderer render) : render_(std::move(render)) {}

  void Show(const Explanations& explanations, const std::string& trouble) override {
    const WindowSize window = OutputWindow().value_or(WindowSize());
    std::string text;
    if (!trouble.empty()) text = explain::Wrap(TroubleLine(trouble), window.columns, 0) + "\n\n";
    // The cursor needs a row of its own.
    const size_t taken = explain::Height(text, window.columns) + 1;
    text += Render(explanations, std::max(window.rows, taken + 1) - taken);
    // A text that stays as it is can be selected with the mouse.
    if (std::exchange(shown_, text) != text)
      std::cout << redrawer_.Draw(text, window) << std::flush;
  }

  // The last text stays in the scrollback, so it is not cut to the window.
  void Finish(const Explanations& explanations) override {
    std::cout << redrawer_.Erase(OutputWindow().value_or(WindowSize())) << Render(explanations)
              << std::flush;
  }

 private:
  std::string Render(const Explanations& explanations, size_t rows = 0) const {
    explain::Style style = StyleOfOutput();
    style.brief = true;
    style.rows = rows;
    return render_(explanations, style);
  }

  const WatchRenderer render_;
  Redrawer redrawer_;
  std::string shown_;
};

class LineOutput final : public WatchOutput {
 public:
  LineOutput(std::ostream& out, std::ostream& err, bool json, const kube::Clock& clock)
      : out_(out), err_(err), json_(json), clock_(clock) {}

  void Show(const Explanations& explanations, const std::string& trouble) override {
    const std::string time = kube::api::FormatTimestamp(kube::api::ToTimestamp(clock_.Wall()));
    const bool had_trouble = std::exchange(in_trouble_, !trouble.empty());
    if (in_trouble_ != had_trouble) {
      err_ << time << ' ' << (in_trouble_ ? TroubleLine(trouble) : "The cluster can be read again")
           << std::endl;
    }
    auto earlier = std::exchange(shown_, {});
    for (const explain::Explanation& each : explanations) {
      const std::pair shown(RenderSummary(each), each.verdict.kind);
      const std::string key = each.ns + '/' + each.name;
      const auto& before = earlier[key];
      shown_[key] = shown;
      // A script must get the verdict, even if it comes with no other change.
      if (json_ ? before == shown : before.first == shown.first) continue;
      out_ << (json_ ? RenderJsonLine(each) : time + ' ' + shown.first + '\n') << std::flush;
    }
  }

  void Finish(const Explanations&) override {}

 private:
  std::ostream& out_;
  std::ostream& err_;
  const bool json_;
  const kube::Clock& clock_;
  // The summary and the verdict of each Deployment, as they were last written.
  std::map<std::string, std::pair<std::string, explain::Verdict::Kind>> shown_;
  bool in_trouble_ = false;
};

}  // namespace

std::unique_ptr<WatchOutput> RedrawOnTerminal(WatchRenderer render) {
  return std::make_unique<TerminalOutput>(std::move(render));
}

std::unique_ptr<WatchOutput> PrintChanges(std::ostream& out, std::ostream& err, bool json,
                                          const kube::Clock& clock) {
  return std::make_unique<LineOutput>(out, err, json, clock);
}

}  // namespace deployment_controller::commands
