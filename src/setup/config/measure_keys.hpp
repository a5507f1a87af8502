#pragma once

#include "setup/config/entries.hpp"
#include "setup/config/value.hpp"

// Reads and writes `measure.*`, and the keys that `frames` and `stop` share with it.

namespace carom {

inline const Fields schedule_keys{"every", "first", "factor", "at", "repeat"};

std::optional<Schedule> read_schedule(const Value& table);
/// From a table that may have these other keys too.
CrystalOptions read_criterion(const Value& table, const Fields& other_keys);
MeasureConfig read_measure(const Value& table);

Entries schedule_entries(const Schedule& schedule);
Entries criterion_entries(const CrystalOptions& criterion);
/// A line for each measurement.
void write_measure(Entries& entries, const StageConfig& stage);

}  // namespace carom
