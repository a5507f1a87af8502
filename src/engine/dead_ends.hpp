#pragma once

// What ends a stage that could not otherwise end. None of it changes an event.

#include "carom/state.hpp"
#include "engine/body_statistics.hpp"
#include "engine/stage_rules.hpp"

namespace carom {

/// When in this lap the largest particle comes to span the box, or a pair's shell nearly half a period; or
/// `never`.
double crowded_clock(const Rules<>& rules, const BodyStatistics& statistics);

/// Whether a moving wall has squeezed the particles until its pressure is a thousand times an ideal gas's.
/// Further on, it would heat them faster than time can advance.
bool is_crushed(const Rules<>& rules, const BodyStatistics& statistics, const Integrals& lap,
                double duration);

/// Whether a compression's progress in a lap has been lost in rounding.
bool is_growth_lost(const Rules<>& rules, const BodyStatistics& statistics, double end, double speed);

/// Particles at rest on a floor, or growing, count as moving: they too may never meet.
double travel_speed(const Rules<>& rules, const BodyStatistics& statistics, double speed);

/// Whether the particles have flown a thousand mean free paths without a collision, or cannot move at all.
bool is_idle(const Rules<>& rules, const BodyStatistics& statistics, const Progress& progress);

}  // namespace carom
