#pragma once

#include <optional>
#include <string>
#include <string_view>

// What a column's name means, taken by itself. `Columns` weighs the names of a header against each other.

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
  spin_x,
  spin_y,
  spin_z,
  box_x,
  box_y,
  box_z,
  radius,
  diameter,
  /// The opening of a sieve.
  sieve,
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
  tilt_xy,
  tilt_xz,
  tilt_yz,
  boundary,
};

inline constexpr int role_count = static_cast<int>(Role::boundary) + 1;

inline Role operator+(Role first, int axis) { return static_cast<Role>(static_cast<int>(first) + axis); }

/// Such as "vx" or "mass density".
std::string_view role_word(Role role);

/// Whose rules a name follows. A table has none, so any common spelling counts.
enum class Naming { table, xyz, lammps };

struct Meaning {
  std::optional<Role> role;
  /// Of two columns with one role, the lower rank is read.
  int rank = 0;
  /// The name is a common one for the role, but not one that the format or its programs define.
  bool unofficial = false;
  /// The name is known, and no start depends on what it holds: a force, a colour, a remark.
  bool inert = false;
  /// The name in lower case, without its unit and punctuation.
  std::string plain;
  /// Of length, if the name has one.
  std::string unit;
};

/// The name that stands for extended XYZ's integer property Z, which must not pass for the coordinate.
inline constexpr std::string_view atomic_number_name = "atomic number Z";

Meaning meaning_of(std::string_view name, Naming naming);

/// One spelling for each unit of length, with or without brackets; empty for any other text.
std::string length_unit(std::string_view text);

}  // namespace carom
