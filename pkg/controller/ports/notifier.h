#pragma once

#include <functional>
#include <string>
#include "rollout/records/news.h"

namespace deployment_controller::controller {

// Tells news to the sinks that the operator has named. No call waits for a sink.
//
// Implementations are thread-safe.
class Notifier {
 public:
  enum class Delivery {
    kUnknown,
    kQueued,
    kOver,  // The sink has taken it, or it has been given up.
  };

  virtual ~Notifier() = default;

  // It calls `wake` with the "namespace/name" of a Deployment when a delivery for it is over, and
  // `wake_all` when the answers of ProblemOf may have changed. It calls neither under a lock.
  virtual void Start(std::function<void(const std::string& key)> wake,
                     std::function<void()> wake_all) = 0;

  // Why a Deployment in `ns` cannot use the sink, or an empty text. It completes the words
  // "Nothing is sent to NAME, because".
  virtual std::string ProblemOf(const std::string& sink, const std::string& ns) const = 0;

  // Returns false if there is no room for it now. The caller may try again later.
  virtual bool Send(const std::string& sink, const rollout::News& news) = 0;
  virtual Delivery DeliveryOf(const std::string& sink, const std::string& id) const = 0;
  // The caller has stored that the delivery is over. Without this call, that is remembered only for
  // a while.
  virtual void Forget(const std::string& sink, const std::string& id) = 0;
};

}  // namespace deployment_controller::controller
