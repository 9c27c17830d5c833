#pragma once

#include <memory>
#include <ostream>
#include <string>

#include <functional>
#include <vector>
#include "explain/explanation.h"
#include "explain/render.h"

namespace deployment_controller::commands {

// There is one, or one for each member of a group or of a list.
using Explanations = std::vector<explain::Explanation>;

// Where `explain --watch` shows a rollout.
class WatchOutput {
 public:
  virtual ~WatchOutput() = default;

  // Called at least once a second, whether or not anything has changed. `trouble` is why the
  // cluster cannot be read just now, or empty.
  virtual void Show(const Explanations& explanations, const std::string& trouble) = 0;

  // Called once at the end, with what was shown last.
  virtual void Finish(const Explanations& explanations) = 0;
};

using WatchRenderer = std::function<std::string(const Explanations&, const explain::Style&)>;

// Redraws what `render` returns in place, on the terminal of standard output.
std::unique_ptr<WatchOutput> RedrawOnTerminal(WatchRenderer render);

// Writes one line to `out` for each change, as text or as JSON, and troubles to `err`.
std::unique_ptr<WatchOutput> PrintChanges(std::ostream& out, std::ostream& err, bool json,
                                          const kube::Clock& clock = kube::SystemClock());

}  // namespace deployment_controller::commands
