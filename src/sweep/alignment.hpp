#pragma once

#include <vector>

#include "carom/measure/table.hpp"

namespace carom::sweep {

/// Gives the replicas' tables of one measurement the same rows, so that they can be averaged row by row. A
/// held pressure leaves each replica a box and default schedules of its own, and a `stop` a duration of its
/// own. The rows are those of the coarsest table, over the range that all cover.
void align(std::vector<Table>& tables);

}  // namespace carom::sweep
