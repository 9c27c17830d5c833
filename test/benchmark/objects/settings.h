#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "test/benchmark/objects/message.h"

namespace deployment_controller::bench {

// The ConfigMaps that the pods of one Deployment name, and the copies that the daemon has made.
struct Settings {
  static constexpr int kOriginals = 3;

  enum class Use {
    kNone,      // The pods name no ConfigMap.
    kPlain,     // They name the originals, since the Deployment lacks the annotation `config`.
    kReleased,  // It has that annotation, and all its revisions share one copy of each.
    kEdited,    // The same, but each revision has other content in the first ConfigMap.
  };

  bool HasCopies() const { return use == Use::kReleased || use == Use::kEdited; }

  // `which` counts from 0, and `revision` from 1.
  std::string OriginalName(int which) const;
  std::string CopyName(int which, int revision) const;
  // The field `data` of a ConfigMap.
  Message Data(int which, int revision) const;

  // What the Deployment's template names, and what that of a ReplicaSet does.
  std::vector<std::string> InDeployment() const;
  std::vector<std::string> InRevision(int revision) const;

  std::string_view deployment;
  Use use = Use::kNone;
};

}  // namespace deployment_controller::bench
