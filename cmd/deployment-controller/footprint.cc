#include "cmd/deployment-controller/footprint.h"

#include <malloc.h>

// libcurl brings in GnuTLS for LDAP and RTMP, and GnuTLS sets itself up as it is loaded, unless the
// program exports this: it is what GNUTLS_SKIP_GLOBAL_INIT expands to. A libcurl that does use
// GnuTLS calls gnutls_global_init itself.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int _gnutls_global_init_skip() { return 1; }

namespace deployment_controller {

void KeepHeapSmall() {
  // By default each thread gets an arena, and each arena keeps the most that it ever held. With
  // one, an informer's list reuses what another's has freed.
  mallopt(M_ARENA_MAX, 1);
  // Left alone, both thresholds grow with the largest block freed, so that the buffers for one
  // large object would stay in the heap for good.
  mallopt(M_MMAP_THRESHOLD, 128 * 1024);
  mallopt(M_TRIM_THRESHOLD, 256 * 1024);
}

}  // namespace deployment_controller
