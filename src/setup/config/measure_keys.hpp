#pragma once

#include "carom/config/measure.hpp"
#include "setup/config/value.hpp"

// Reads and writes `measure.*`, and the keys that `frames` and `stop` share with it.

namespace carom {

inline const Fields schedule_keys{"every", "first", "factor", "at", "repeat"};

std::optional<Schedule> read_schedule(const Value& table);
/// From a table that may have these other keys too.
CrystalOptions read_criterion(const Value& table, const Fields& other_keys);
MeasureConfig read_measure(const Value& table);

/// Each entry is "key = value".
std::vector<std::string> schedule_entries(const std::optional<Schedule>& schedule);
std::vector<std::string> criterion_entries(const CrystalOptions& criterion);
std::string measure_lines(const MeasureConfig& measure);

}  // namespace carom
