#pragma once

#include "formats/line_reader.hpp"
#include "formats/size_table.hpp"

// The column of a size table that says how much there is of each size: its name, and its numbers.

namespace carom {

struct ShareName {
  /// Whether the name speaks of a share at all, such as "Frequency" or "Volume (%)".
  bool is_share = false;
  /// Absent if it does not say of what.
  std::optional<Reading> reading;
  bool in_percent = false;
  /// Neither in percent nor a fraction: counts, or grams.
  bool is_absolute = true;
};

ShareName share_name(std::string_view name);

struct ShareRow {
  /// 0 for the pan below a stack of sieves.
  double diameter = 0;
  double share = 0;
  std::int64_t line = 0;
  /// It has no share, and only bounds a class.
  bool is_bound = false;
  /// If the row gives a range of sizes, its upper end.
  double up_to = 0;
};

/// Fills in the table's classes, count and warnings, by its reading. The rows may be in any order.
void make_classes(std::vector<ShareRow> rows, const ShareName& name, const LineReader& lines,
                  SizeTable& table);

}  // namespace carom
