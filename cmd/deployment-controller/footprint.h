#pragma once

namespace deployment_controller {

// Has malloc give freed memory back. Call it before the first thread starts.
void KeepHeapSmall();

}  // namespace deployment_controller
