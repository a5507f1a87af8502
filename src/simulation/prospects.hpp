// Whether a stage can still reach its end. The tests are made at the ends of blocks, so they come out the
// same on every machine. Those that a lap can settle are in engine/dead_ends.hpp.
#pragma once

#include "carom/config.hpp"
#include "engine/engine.hpp"
#include "io/checkpoint.hpp"

namespace carom {

/// A running stage.
struct Outlook {
  const StageConfig& stage;
  const StageKind& kind;
  const System& start;
  const Stop& stop;
  const Progress& progress;
};

/// The cause if the end is out of reach, and else nothing. `halts` is as in `Prospects`.
std::string judge_block(const Outlook& outlook, std::int64_t halts, Prospects& prospects);

/// Whether the stage is of a kind whose end can go out of reach within a few blocks.
bool needs_every_block_judged(const StageKind& kind);

/// The cause, for a stage that the engine has found idle.
std::string why_idle(const StageKind& kind, const Progress& progress);

}  // namespace carom
