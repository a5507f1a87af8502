#pragma once

// What a caller of the library may hand to an engine. Each check throws `InputError` with the cause.

#include "engine/engine.hpp"

namespace carom {

void check_arrays(const System& system);
/// The box, the physics and the bodies: all that the first lap's length is worked out from.
void check_setting(const State& state);
void check_state(const State& state);
void check_bins(const EngineOptions& options, const Box& box);

void check_stop(const Stop& stop);

}  // namespace carom
