#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "convert/convert.h"
#include "convert/reader.h"
#include "convert/writer.h"

namespace deployment_controller::convert {

using ::testing::HasSubstr;
using ::testing::Not;

// A conversion that must succeed, with its manifests read back.
struct Conversion {
  explicit Conversion(const std::string& input) {
    const kube::Result<Converted> result = Convert({{"in.yaml", input}});
    if (!result) throw std::runtime_error(result.error().message);
    text = result->manifests;
    checks = result->checks_file;
    for (const std::string& note : result->notes) notes += note + '\n';
    Budget budget;
    objects = ReadDocuments("out.yaml", text, budget);
  }

  // Each as "Kind/name".
  std::vector<std::string> Names() const {
    std::vector<std::string> names;
    for (const Node& object : objects)
      names.push_back(object["kind"].text + '/' + object["metadata"]["name"].text);
    return names;
  }

  const Node& First(const std::string& kind) const {
    for (const Node& object : objects) {
      if (object["kind"].text == kind) return object;
    }
    throw std::runtime_error("no " + kind + " is in\n" + text);
  }

  std::string Setting(const std::string& key) const {
    return First("Deployment")["metadata"]["annotations"]["deployment-controller.io/" + key].text;
  }

  std::string text;
  std::string checks;
  std::string notes;
  std::vector<Node> objects;
};

inline std::string ErrorOf(const std::string& input) {
  const kube::Result<Converted> result = Convert({{"in.yaml", input}});
  return result ? "no error" : result.error().message;
}

// One document. `spec` and `metadata` are the members of a mapping on one line.
inline std::string Manifest(const std::string& version, const std::string& kind,
                            const std::string& metadata, const std::string& spec) {
  return "---\napiVersion: " + version + "\nkind: " + kind + "\nmetadata: {name: " + metadata +
         "}\nspec: {" + spec + "}\n";
}

inline const std::string kPods =
    "selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: "
    "{containers: [{name: main, image: web, ports: [{containerPort: 8080}, {name: admin, "
    "containerPort: 9090}]}]}}";

inline std::string RolloutWith(const std::string& strategy) {
  return Manifest("argoproj.io/v1alpha1", "Rollout", "web",
                  "replicas: 1, " + kPods + ", strategy: {" + strategy + '}');
}

inline std::string ServiceNamed(const std::string& name) {
  return Manifest("v1", "Service", name, "selector: {app: web}, ports: [{port: 80}]");
}

inline std::string RouteWith(const std::string& rules) {
  return Manifest("gateway.networking.k8s.io/v1", "HTTPRoute", "web", "rules: [" + rules + ']');
}

}  // namespace deployment_controller::convert
