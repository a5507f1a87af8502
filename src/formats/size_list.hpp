#pragma once

#include "formats/line_reader.hpp"
#include "formats/size_table.hpp"

// Files of sizes that have no header.

namespace carom {

/// Reads one diameter a line. Unless the caller `knows` that it is such a list, it refuses one whose decimal
/// commas may as well separate two columns.
void read_bare_list(LineReader& lines, bool knows, SizeTable& table);

/// Adds a diameter to a list, within the limit.
void append_diameter(SizeTable& table, const LineReader& lines, double diameter);

}  // namespace carom
