#pragma once

#include <array>
#include <string>

#include "formats/line_reader.hpp"

namespace carom {

/// What a column holds. The three parts of a vector follow one another.
enum class Role {
  x,
  y,
  z,
  vx,
  vy,
  vz,
  px,
  py,
  pz,
  box_x,
  box_y,
  box_z,
  radius,
  diameter,
  /// A radius or a diameter: the name does not say which.
  size,
  mass,
  mass_density,
  id,
  /// Species, by number, by name or by chemical element.
  type,
  name,
  element,
  frame,
  time,
  boundary,
  /// How often a row occurs, as in a histogram.
  weight,
};

inline Role operator+(Role first, int axis) { return static_cast<Role>(static_cast<int>(first) + axis); }

/// Where in a row each kind of value stands.
class Columns {
 public:
  Columns() { places_.fill(-1); }
  Columns(std::initializer_list<Role> in_order);

  /// From column names in any letter case and spelling, with or without units. Unknown ones are ignored.
  static Columns named(const Fields& names);

  /// Whether the row gives units of length, as one below the header may.
  bool take_units(const Fields& row);
  void place(Role column, int field);
  [[nodiscard]] bool has(Role column) const { return places_[static_cast<int>(column)] >= 0; }
  /// Empty if the row is too short.
  [[nodiscard]] std::string_view in(const Fields& row, Role column) const;
  /// The least number of fields in a row.
  [[nodiscard]] std::size_t width() const { return width_; }

  /// Refuses a header that names a column twice, mixes units of length, or has only part of a vector.
  void check(const LineReader& lines) const;

 private:
  void note_unit(const std::string& unit);

  std::array<int, static_cast<int>(Role::weight) + 1> places_{};
  std::size_t width_ = 0;
  std::string unit_;
  std::string fault_;
};

}  // namespace carom
