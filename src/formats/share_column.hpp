#pragma once

#include "formats/size_shares.hpp"

namespace carom {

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

}  // namespace carom
