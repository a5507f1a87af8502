#pragma once

#include <ostream>

#include "io/result_reader.hpp"

namespace carom {

/// A header, then a line a row. A column with a species axis becomes NAME_all, NAME_A, ...; NaN stays empty.
/// No two columns have the same name.
void write_csv(std::ostream& out, const Table& table);

/// The stage's collision log, a line an event.
void write_events_csv(std::ostream& out, const ResultReader& result, const std::string& stage);

}  // namespace carom
