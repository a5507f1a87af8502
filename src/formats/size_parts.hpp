#pragma once

#include <optional>

#include "formats/line_reader.hpp"
#include "formats/size_table.hpp"

// The parts of reading a size table.

namespace carom {

// The column that says how much there is of each size: its name, and its numbers.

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

inline constexpr std::string_view reading_advice =
    R"(set sizes.reading, or --reading, to "number" or "volume" for a histogram, or to "passing", "retained" )"
    R"(or "oversize" for sieves)";

/// As the sizes of a histogram do.
bool rise_or_fall(const std::vector<double>& sizes);

/// Finds the column of a size table that says how much there is of each size.
class ShareSearch {
 public:
  /// The columns must outlive this.
  ShareSearch(const Columns& columns, Role sizes) : columns_(columns), size_role_(sizes) {}

  void add(const Fields& row);
  /// None if each row is one particle. Refuses, at the line of the header, a table that leaves it in doubt.
  [[nodiscard]] std::optional<std::size_t> choose(std::optional<Reading> asked, const LineReader& lines,
                                                  std::int64_t header) const;

  [[nodiscard]] ShareName name_of(std::size_t field) const;
  /// Whether a column is 0, 1, 2, ... or 1, 2, 3, ...
  [[nodiscard]] bool numbers_rows(std::size_t field) const;
  /// Of the rows so far, without any unit; 0 where there is no number.
  [[nodiscard]] const std::vector<double>& sizes() const { return sizes_; }

 private:
  struct Tally {
    std::size_t numbers = 0;
    /// How often a cell was its row's number, from 0 and from 1.
    std::array<std::size_t, 2> row_numbers{};
  };

  const Columns& columns_;
  Role size_role_;
  std::vector<double> sizes_;
  std::vector<Tally> tallies_;
};

/// "12.5" for "12.5 %".
std::string_view without_percent(std::string_view cell);

// Files of sizes that have no header.

/// Reads one diameter a line. Unless the caller `knows` that it is such a list, it refuses one whose decimal
/// commas may as well separate two columns.
void read_bare_list(LineReader& lines, bool knows, SizeTable& table);

/// Adds a diameter to a list, within the limit.
void append_diameter(SizeTable& table, const LineReader& lines, double diameter);

// Scales on which sieves are named by something other than a length.

/// Krumbein's scale: 2^-phi millimetres.
double opening_of_phi(double phi);

/// In millimetres, of the sieve with this number in ASTM E11, if there is one.
std::optional<double> opening_of_us_mesh(double number);

}  // namespace carom
