#include "controller/pass/kept_hints.h"

#include <utility>

namespace deployment_controller::controller {

KeptHints::KeptHints(rollout::Hints hints) {
  // The comparison covers every field, so one that Settled does not know cannot get lost.
  if (Settled settled = Settled::From(hints); settled.Expand() == hints) {
    kept_ = std::move(settled);
  } else {
    kept_ = std::make_unique<const rollout::Hints>(std::move(hints));
  }
}

rollout::Hints KeptHints::Get() const {
  if (const Settled* settled = std::get_if<Settled>(&kept_)) return settled->Expand();
  const auto& whole = std::get<std::unique_ptr<const rollout::Hints>>(kept_);
  return whole ? *whole : rollout::Hints();
}

KeptHints::Settled KeptHints::Settled::From(const rollout::Hints& hints) {
  return {.current = hints.match.replica_set,
          .previous_good = hints.good.previous,
          .digest = hints.match.digests.front(),
          .replica_set_generation = hints.match.replica_set_generation,
          .deployment_generation = hints.match.deployment_generation,
          .ending = hints.ending,
          .clock_offset = hints.clock_offset.value_or(kube::Duration()),
          .last_resize = hints.last_resize,
          .current_is_good = !hints.good.last.empty()};
}

rollout::Hints KeptHints::Settled::Expand() const {
  return {.match = {.replica_set = current,
                    .replica_set_generation = replica_set_generation,
                    .deployment_generation = deployment_generation,
                    .digests = {digest, digest},
                    .proved = true},
          .good = {.last = current_is_good ? current : kube::api::Uid(), .previous = previous_good},
          .ending = ending,
          .clock_offset = clock_offset,
          .cause_is_of = current,
          .cause_is_of_attempt = {ending.revision, 0},
          .progressing_template = digest,
          .progressing_replica_set = current,
          .progressing_generation = deployment_generation,
          .last_resize = last_resize};
}

}  // namespace deployment_controller::controller
