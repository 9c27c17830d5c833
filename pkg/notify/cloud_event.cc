#include "notify/cloud_event.h"

#include <nlohmann/json.hpp>

#include "kube/api/timestamp.h"

namespace deployment_controller::notify {

Message CloudEvent(const rollout::News& news) {
  const std::string kind(rollout::News::kKindNames[static_cast<size_t>(news.kind)]);
  const nlohmann::json event{{"specversion", "1.0"},
                             {"id", news.id},
                             {"source", "/deployment-controller"},
                             {"type", "io.deployment-controller.release." + kind},
                             {"subject", news.ns + '/' + news.deployment},
                             {"time", kube::api::FormatTimestamp(news.time)},
                             {"datacontenttype", "application/json"},
                             {"data",
                              {{"kind", kind},
                               {"namespace", news.ns},
                               {"deployment", news.deployment},
                               {"group", news.group},
                               {"revision", news.revision},
                               {"images", news.images},
                               {"step", news.step},
                               {"steps", news.steps},
                               {"reason", news.reason},
                               {"cause", news.cause},
                               {"user", news.user},
                               {"command", news.command}}}};
  return {"application/cloudevents+json; charset=utf-8",
          event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)};
}

}  // namespace deployment_controller::notify
