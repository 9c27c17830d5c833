#pragma once

#include <functional>
#include <memory>
#include "dashboard/http.h"
#include "kube/metrics/listener.h"

namespace deployment_controller::dashboard {

// Serves HTTP until it is destroyed, which waits for the responses that are under way. The process
// must ignore SIGPIPE.
class HttpServer {
 public:
  // It is called on the server's one thread, so what takes time belongs in Response::later.
  using Handler = std::function<Response(const Request&)>;

  HttpServer(kube::metrics::Listener listener, Handler handler);
  ~HttpServer();

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace deployment_controller::dashboard
