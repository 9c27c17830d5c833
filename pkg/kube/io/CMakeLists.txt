# Files, programs, URLs and PEM, for the client and for our programs. The headers are not installed,
# so they may change in any release.
kube_package(io PUBLIC kube::util PRIVATE kube::abseil OpenSSL::Crypto)
