#pragma once

#include "engine/stage_kind.hpp"

namespace carom::measure {

/// The mean flow that stands out from the heat of these particles: a drift, and a flow that varies along one
/// coordinate. Eddies, which vary along several, are left to count as heat.
StartFlow find_flow(const System& system);

}  // namespace carom::measure
