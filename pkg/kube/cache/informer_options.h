#pragma once

#include <chrono>
#include <string>

#include "kube/util/clock.h"

namespace kube::cache {

struct InformerOptions {
  // The scope. Empty means everything.
  std::string ns;
  std::string label_selector;
  std::string field_selector;

  // Lets the server answer lists from its cache, which costs it far less and may be behind. Even
  // so, a list never takes the store back in time unless the server itself went back.
  bool allow_stale = false;

  // How often handlers get an on_update for every object, to about a second. Zero: never.
  Duration resync_period{0};

  // A watch that stays silent this long is opened anew.
  Duration watch_idle_timeout = std::chrono::seconds(90);
};

}  // namespace kube::cache
