#pragma once

// When the blocks of a stage's averages end.

#include "io/checkpoint.hpp"

namespace carom {

/// The stage's time at which the current block ends.
double next_block_time(const StageLedger& ledger);

/// The ends of that block and of those after it, up to the next whose number is a multiple of 32.
std::vector<double> coming_block_times(const StageLedger& ledger);

/// Ends the current block. When there are too many, pairs are merged and later ones are twice as long, so the
/// boundaries depend neither on the stage's length nor on the engine.
void end_block(StageLedger& ledger, const BlockMark& mark);

}  // namespace carom
