#pragma once

#include <string>

namespace kube::test {

// Both in PEM.
struct KeyPair {
  std::string certificate;
  std::string key;
};

KeyPair MakeAuthority(const std::string& name);

// `alternative_names` reads as "DNS:localhost,IP:127.0.0.1".
KeyPair Issue(const KeyPair& authority, const std::string& name,
              const std::string& alternative_names = {});

// An authority, and a server certificate from it for loopback and "cluster.test". Made once.
const KeyPair& ClusterAuthority();
const KeyPair& ClusterServerKeys();

}  // namespace kube::test
