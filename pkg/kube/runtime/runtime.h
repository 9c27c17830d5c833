#pragma once

// All that a controller program needs. docs/library/README.md starts with a tutorial.

#include "kube/runtime/apply.h"
#include "kube/runtime/builder.h"
#include "kube/runtime/main.h"
#include "kube/runtime/manager.h"
#include "kube/runtime/object.h"
#include "kube/runtime/shutdown_signal.h"
