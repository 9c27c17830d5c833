#pragma once

namespace kube {

// Has malloc give freed memory back. Call it before the first thread starts.
void KeepHeapSmall();

}  // namespace kube
