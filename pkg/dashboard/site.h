#pragma once

#include <stop_token>
#include <string>
#include "commands/connection.h"
#include "dashboard/feed.h"
#include "dashboard/http.h"

namespace deployment_controller::dashboard {

// What the dashboard answers at each path.
struct Site {
  // It returns at once. What needs the cluster is left to Response::later.
  Response Answer(const Request& request) const;

  commands::Connection connection;  // Its namespace is empty if all are shown.
  const Feed& feed;
  std::string token;
  bool read_only = false;
  std::string label_selector;
  std::string
      narrowing;  // Why only one namespace is shown although none was named, or an empty text.
  std::stop_token stop;

 private:
  Response AnswerAboutDeployment(const Request& request) const;
};

}  // namespace deployment_controller::dashboard
