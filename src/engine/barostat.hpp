#pragma once

#include "carom/state.hpp"
#include "engine/body_statistics.hpp"
#include "engine/stage_rules.hpp"

namespace carom {

/// Adds a lap that is ending to the barostat's window. Returns the next lap's stretching, which changes only
/// if the window ends too.
Vec3 follow_barostat(const Rules<>& rules, const BodyStatistics& statistics, const Integrals& lap,
                     Progress& progress);

}  // namespace carom
