#pragma once

#include "convert/check_catalog.h"
#include "convert/inventory.h"
#include "convert/neighbours.h"

namespace deployment_controller::convert {

// Puts a Deployment in the Rollout's place, or annotates the one that its workloadRef names.
// Throws InputError.
void ConvertRollout(Object& rollout, Inventory& inventory, CheckCatalog& catalog,
                    Neighbours& neighbours);

}  // namespace deployment_controller::convert
