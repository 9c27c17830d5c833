#pragma once

#include "convert/field.h"
#include "convert/inventory.h"
#include "convert/neighbours.h"
#include "convert/node.h"
#include "convert/release.h"

namespace deployment_controller::convert {

// Where the results of a conversion go.
struct Outputs {
  Inventory& inventory;
  Release& release;
  Neighbours& neighbours;
};

// Turns a Rollout's canary or blue-green strategy into steps and routes, and into the strategy of
// `deployment_spec`. Throws InputError.
void ConvertStrategy(Object& rollout, const Field& strategy, Node& deployment_spec,
                     const Outputs& outputs);

}  // namespace deployment_controller::convert
