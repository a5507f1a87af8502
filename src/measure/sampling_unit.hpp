#pragma once

#include "carom/config.hpp"
#include "engine/stage_kind.hpp"

namespace carom::measure {

/// Above this size, defaults sample sparsely: each sample already averages over many particles.
inline constexpr std::size_t large_system = 100'000;

/// The interval that default schedules are multiples of: a few mean free times, or a few tens in a large
/// system, by Enskog's theory. `system` has the fixed particles too.
///
/// It is a power of two, unless the stage has a period: then it is an interval near that which visits every
/// phase.
double sampling_unit(const System& system, const StageConfig& stage, const StageKind& kind);

/// An interval near `wanted` whose small multiples are far from any simple fraction of the stage's periods.
double out_of_step(double wanted, const StageKind& kind);

}  // namespace carom::measure
