#pragma once

#include <set>

#include "formats/size_shares.hpp"
#include "formats/table_reader.hpp"

namespace carom {

struct ShareColumn {
  std::size_t field = 0;
  ShareName name;
};

/// The column that says how much there is of each size; none if each row is one particle. It reads on through
/// the rows, and refuses a table that leaves it in doubt, unless a reading is `asked` for. Columns that only
/// number the rows are added to `row_numbers`.
std::optional<ShareColumn> find_shares(TableReader& rows, Role sizes, std::optional<Reading> asked,
                                       const LineReader& lines, std::set<std::size_t>& row_numbers);

/// "12.5" for "12.5 %".
std::string_view without_percent(std::string_view cell);

}  // namespace carom
