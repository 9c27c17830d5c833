#pragma once

#include "convert/check_catalog.h"
#include "convert/inventory.h"
#include "convert/neighbours.h"

namespace deployment_controller::convert {

// Annotates the Canary's target, and puts its Service and its route in the Canary's place. A Canary
// of anything but a Deployment stays as it is. Throws InputError.
void ConvertCanary(Object& object, Inventory& inventory, CheckCatalog& catalog,
                   Neighbours& neighbours);

}  // namespace deployment_controller::convert
