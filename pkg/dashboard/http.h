#pragma once

#include <functional>
#include <map>
#include <string>

namespace deployment_controller::dashboard {

struct Request {
  bool is_post = false;  // Otherwise it is a GET.
  std::string path;
  std::map<std::string, std::string> query;
  std::map<std::string, std::string> headers;  // The names are in lower case.
  std::string body;

  // These return an empty text for what is absent.
  std::string Parameter(const std::string& name) const { return Find(query, name); }
  std::string Header(const std::string& name) const { return Find(headers, name); }

 private:
  static std::string Find(const std::map<std::string, std::string>& map, const std::string& name) {
    const auto found = map.find(name);
    return found != map.end() ? found->second : "";
  }
};

struct Response {
  int status = 200;
  std::string type = "application/json";
  std::string body;
  // If it is set, it runs on a thread of its own, and its result is the response.
  std::function<Response()> later;
};

// The page shows `message` to the user as it is.
inline Response Refusal(int status, const std::string& message) {
  return {status, "text/plain; charset=utf-8", message};
}

}  // namespace deployment_controller::dashboard
