#pragma once

#include <array>

#include "carom/config/system.hpp"
#include "formats/column_names.hpp"
#include "formats/line_reader.hpp"

namespace carom {

using ColumnChoices = std::vector<ColumnChoice>;

/// What a user says of a file that does not say it itself.
struct FileKeys {
  ColumnChoices columns = {};
  std::string atom_style = {};
};

/// Shows how to say that a column holds a quantity. `column` is a number, or stands for a name.
std::string choice_advice(std::string_view quantity, std::string_view column = "\"NAME\"");

/// Where in a row each kind of value stands, and what becomes of every other column.
class Columns {
 public:
  struct Column {
    std::string name;
    Meaning meaning;
    /// What it became, if its role does not say.
    std::string use = {};
    /// What further rows of the header add to the name, such as a unit.
    std::string below = {};
  };

  explicit Columns(std::vector<Column> columns = {}, const ColumnChoices& choices = {});
  /// From names in any letter case, with or without units.
  static Columns named(const Fields& names, Naming naming, const ColumnChoices& choices);

  /// Takes a further row of the header. True if it gives units of length.
  bool continue_names(const Fields& row);
  /// Adds nameless columns, to make `count` in all.
  void extend(std::size_t count) { columns_.resize(std::max(count, columns_.size())); }
  /// Takes a column's role away, and says what it became instead, if anything.
  void assign(std::size_t field, std::string use);

  [[nodiscard]] bool has(Role role) const { return places_[static_cast<int>(role)] >= 0; }
  /// The role must be filled.
  [[nodiscard]] std::size_t field_of(Role role) const { return places_[static_cast<int>(role)]; }
  [[nodiscard]] const Meaning& meaning(Role role) const { return columns_[field_of(role)].meaning; }
  /// Empty if the row is too short.
  [[nodiscard]] std::string_view in(const Fields& row, Role role) const {
    return field_of(role) < row.size() ? row[field_of(role)] : std::string_view{};
  }
  /// The least number of fields in a row.
  [[nodiscard]] std::size_t width() const { return std::ranges::max(places_) + 1; }
  [[nodiscard]] const std::vector<Column>& all() const { return columns_; }
  /// The columns that are not read, since the one that has their role should hold the same.
  [[nodiscard]] const std::vector<std::size_t>& repeats() const { return repeats_; }
  /// In quotes, or "column 5" if it has no name.
  [[nodiscard]] std::string title(std::size_t field) const;
  [[nodiscard]] std::string titles() const;

  [[nodiscard]] bool is_sound() const { return fault_.empty(); }
  /// Refuses a header that lacks a chosen column, mixes units of length, or has only part of a vector.
  void check(const LineReader& lines) const;
  /// Adds what each column became, and warns of those that may hold physics but are not used.
  void describe(Account& account) const;

 private:
  void choose(const ColumnChoice& choice);
  void set_aside_misnomers();
  void place_roles();
  void note_unit(const std::string& unit);
  /// The column that is read in place of this one, which may be itself.
  [[nodiscard]] std::size_t read_for(Role role) const;

  std::vector<Column> columns_;
  std::array<int, role_count> places_{};
  std::vector<std::size_t> repeats_;
  std::string unit_;
  std::string fault_;
};

}  // namespace carom
