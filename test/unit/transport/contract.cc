#include "test/unit/transport/contract.h"

namespace kube::client::internal {

Result<std::shared_ptr<Transport>> TransportContract::TryOpen(Config config) {
  if (config.ca.empty() && !config.insecure_skip_tls_verify) {
    config.ca.data = test::ClusterAuthority().certificate;
  }
  const Route route = *PlanRoute(config, {});
  const TlsMaterial material{config.ca.data, config.certificate.data, config.key.data};
  return GetParam().make(route,
                         route.secure() ? *TlsContext::Parse(material, route.verify) : nullptr);
}

Result<WholeReply> TransportContract::Fetch(Transport& transport, const HttpRequest& request) {
  WholeReply reply;
  Receiver receiver = OnBody([&reply](std::string_view bytes) {
    reply.body += bytes;
    return Result<void>();
  });
  receiver.on_head = [&reply](const ResponseHead& head) {
    reply.head = head;
    return Result<void>();
  };
  if (auto sent = transport.Send(request, receiver); !sent) return sent.error();
  return reply;
}

namespace {

std::vector<Implementation> Implementations() {
  std::vector<Implementation> all = {{"curl", MakeCurlTransport}};
#ifndef KUBE_TEST_WITHOUT_CPPREST
  all.push_back({"cpprest", MakeCpprestTransport});
#endif
  return all;
}

INSTANTIATE_TEST_SUITE_P(, TransportContract, testing::ValuesIn(Implementations()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace kube::client::internal
