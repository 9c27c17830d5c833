#pragma once

#include "convert/flagger_metrics.h"
#include "convert/inventory.h"
#include "convert/release.h"

namespace deployment_controller::convert {

// The labels by which Flagger finds the target's pods. The primary's have -primary after the value.
Node SelectorOf(const Object& target);

// Flagger makes a Canary's Service and its route itself. This gives the user manifests for them,
// from the input if it has them, and otherwise from `spec.service`. Throws InputError.
void ConvertFlaggerNetwork(const FlaggerCanary& canary, const Object& target, Inventory& inventory,
                           Release& release);

}  // namespace deployment_controller::convert
