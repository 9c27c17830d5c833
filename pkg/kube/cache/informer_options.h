#pragma once

#include <chrono>
#include <string>

#include "kube/util/clock.h"

namespace kube::cache {

struct InformerOptions {
  // These three choose the objects to watch. An empty value does not narrow the choice.
  std::string ns;
  std::string label_selector;
  std::string field_selector;

  // Lets the server answer lists from its cache. That costs the server far less, but the answer may
  // be out of date. The informer discards such a list if it is older than the store, so the store
  // goes back in time only if the server itself did.
  bool allow_stale = false;

  // How often the handlers get an on_update for every object, give or take a second. Zero turns
  // this off.
  Duration resync_period{0};

  // A watch that stays silent this long is opened anew.
  Duration watch_idle_timeout = std::chrono::seconds(90);

  // For a resource that the program can do without. If the server answers a list with 403 or 404,
  // that is no failure: the store keeps what it has, counts as filled, and the informer asks again
  // after `ask_again_after`, or at RequestRelist.
  bool optional = false;
  Duration ask_again_after = std::chrono::seconds(10);

  // While events come more often than this, they are read in batches, which takes far less CPU. An
  // event then waits for up to this long, or a second if that is less. A short burst does not wait.
  Duration batch_interval{0};
  // The objects in one page of a list. A smaller page spares the server where objects are large.
  int page_size = 500;
  // For a user who may list but not watch. If the server answers a watch with 403, that is no
  // failure: the informer lists again after this time. Zero turns this off.
  Duration poll_period{0};

  // Calls the handlers on the thread that reads the watch, which saves waking another thread for
  // each event. They must be quick and never wait for the informer, since it waits for them.
  bool inline_handlers = false;

  bool operator==(const InformerOptions&) const = default;
};

}  // namespace kube::cache
