#pragma once

#include <array>
#include <string>

#include "formats/account.hpp"
#include "formats/column_names.hpp"
#include "formats/line_reader.hpp"

namespace carom {

/// Where in a row each kind of value stands, and what becomes of every other column.
class Columns {
 public:
  struct Column {
    std::string name;
    Meaning meaning;
    /// What it became, if its role does not say.
    std::string use = {};
  };
  /// A column that is not read, since the one that has `role` should hold the same.
  struct Repeat {
    std::size_t field;
    Role role;
    bool same_name;
  };

  Columns() { places_.fill(-1); }
  explicit Columns(std::vector<Column> columns);
  /// From names in any letter case, with or without units.
  static Columns named(const Fields& names, Naming naming = Naming::table);

  /// Whether the row gives units of length, as one below the header may.
  bool take_units(const Fields& row);
  /// Adds nameless columns, to make `count` in all.
  void extend(std::size_t count);
  /// Takes a column's role away, and says what it became instead, if anything.
  void assign(std::size_t field, std::string use);

  [[nodiscard]] bool has(Role role) const { return places_[static_cast<int>(role)] >= 0; }
  /// The role must be filled.
  [[nodiscard]] std::size_t field_of(Role role) const { return places_[static_cast<int>(role)]; }
  /// Empty if the row is too short.
  [[nodiscard]] std::string_view in(const Fields& row, Role role) const;
  /// The least number of fields in a row.
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] const std::vector<Column>& all() const { return columns_; }
  [[nodiscard]] const std::vector<Repeat>& repeats() const { return repeats_; }
  /// In quotes, or "column 5" if it has no name.
  [[nodiscard]] std::string title(std::size_t field) const;

  /// Refuses a header that mixes units of length, or has only part of a vector.
  void check(const LineReader& lines) const;
  /// Adds what each column became, and warns of those that may hold physics but are not used.
  void describe(Account& account) const;

 private:
  void set_aside_misnomers();
  void place_roles();
  void note_unit(const std::string& unit);
  /// The column that is read in place of this one, which may be itself.
  [[nodiscard]] std::size_t read_for(Role role) const;

  std::vector<Column> columns_;
  std::array<int, role_count> places_{};
  std::vector<Repeat> repeats_;
  std::size_t width_ = 0;
  std::string unit_;
  std::string fault_;
  std::vector<std::string> warnings_;
};

}  // namespace carom
