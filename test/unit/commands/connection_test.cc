#include "commands/connection.h"

#include <gtest/gtest.h>

namespace deployment_controller::commands {
namespace {

TEST(Override, ReplacesOnlyWhatTheFlagsName) {
  const kube::client::Config original{.server = "s",
                                      .ca = {.data = "pem"},
                                      .token_file = "file",
                                      .impersonation = {.user = "ann", .groups = {"hers"}}};
  kube::client::Config config = original;
  Override(config, {});
  EXPECT_TRUE(config == original);

  Override(config, {.token = "t", .insecure_skip_tls_verify = true, .as_user = "bob"});
  EXPECT_TRUE(config == (kube::client::Config{.server = "s",
                                              .insecure_skip_tls_verify = true,
                                              .token = "t",
                                              .impersonation = {.user = "bob"}}));

  config = {.certificate = {.data = "old"}, .key = {.data = "old"}};
  Override(config, {.certificate_file = "crt",
                    .key_file = "key",
                    .tls_server_name = "api",
                    .as_user = "bob",
                    .as_uid = "7"});
  EXPECT_TRUE(config == (kube::client::Config{.tls_server_name = "api",
                                              .certificate = {.file = "crt"},
                                              .key = {.file = "key"},
                                              .impersonation = {.user = "bob", .uid = "7"}}));
}

}  // namespace
}  // namespace deployment_controller::commands
