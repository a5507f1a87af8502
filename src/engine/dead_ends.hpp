#pragma once

// What ends a stage that could not otherwise end. None of it changes an event.

#include "dynamics/laps.hpp"
#include "dynamics/state.hpp"
#include "engine/body_statistics.hpp"
#include "engine/lap_sums.hpp"
#include "engine/stage_kind.hpp"
#include "engine/stage_rules.hpp"

namespace carom {

/// When in this lap the largest particle comes to span the box, or a pair's shell nearly half a period; or
/// `never`.
double crowded_clock(const Rules<>& rules, const BodyStatistics& statistics);

/// Notes what a lap that is ending says of the stage's prospects. `speed` is the thermal one at its end.
void judge_lap(const Rules<>& rules, const StageKind& kind, const BodyStatistics& statistics,
               const Observation& seen, const LapChange& change, double speed, Progress& progress);

/// Whether the particles have flown a thousand mean free paths without a collision, or cannot move at all.
bool is_idle(const Rules<>& rules, const BodyStatistics& statistics, const Progress& progress);

}  // namespace carom
