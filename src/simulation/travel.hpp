#pragma once

#include "carom/config.hpp"
#include "engine/engine.hpp"
#include "io/checkpoint.hpp"

namespace carom {

/// Whether `mark_travel` looks at the particles.
bool follows_travel(const StageConfig& stage, const StageKind& kind);

/// Adds to a mark what the drift velocities and the swim pressure come from, if the stage has them.
void mark_travel(const StageConfig& stage, const StageKind& kind, const System& start, Engine& engine,
                 BlockMark& mark);

/// Where pistons have moved the box's low corner to. A snapshot's positions count from it.
Vec3 corner_at(const StageConfig& stage, double time);

}  // namespace carom
