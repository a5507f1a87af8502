#pragma once

#include "formats/text.hpp"

// What a column's name means, taken by itself. `Columns` weighs the names of a header against each other.

namespace carom {

/// What a column holds. A vector takes three places, one for each axis.
enum class Role {
  x,
  y,
  z,
  unwrapped,
  image = unwrapped + 3,
  velocity = image + 3,
  momentum = velocity + 3,
  spin = momentum + 3,
  box = spin + 3,
  /// The ways to give a size, from the plainest on. `size` and `sieve` do not say what they measure.
  diameter = box + 3,
  radius,
  size,
  sieve,
  phi,
  us_mesh,
  area,
  mesh,
  mass,
  mass_density,
  share,
  /// An axis of an ellipsoid.
  shape,
  id,
  /// Species, by number, by name or by chemical element.
  type,
  name,
  element,
  frame,
  time,
  tilt,
  boundary = tilt + 3,
};

inline constexpr int role_count = static_cast<int>(Role::boundary) + 1;

constexpr Role operator+(Role first, int axis) { return static_cast<Role>(static_cast<int>(first) + axis); }

/// Such as "vx" or "mass density".
std::string role_word(Role role);

/// The keys of `columns`, for a start file and for a size table. Each but `sample` is the name of a role.
inline const Fields particle_quantities = words_of(
    "x y z xu yu zu ix iy iz vx vy vz momentum_x momentum_y momentum_z omega_x omega_y omega_z radius "
    "diameter "
    "area mass density shape id species frame time box_x box_y box_z tilt_xy tilt_xz tilt_yz boundary");
inline const Fields size_quantities = words_of("diameter radius area phi us_mesh share sample species");

/// Whose rules a name follows. Tables of particles and of sizes have none, so any common spelling counts.
enum class Naming { table, sizes, xyz, lammps };

struct Meaning {
  std::optional<Role> role;
  /// Of two columns with one role, the lower rank is read. The user's choice is below 0.
  int rank = 0;
  /// The name is a common one for the role, but not one that the format or its programs define.
  bool unofficial = false;
  /// The name is known, and no start depends on what it holds: a force, a colour, a remark.
  bool inert = false;
  /// LAMMPS's positions in parts of the box.
  bool scaled = false;
  /// The name in lower case, without its unit and punctuation.
  std::string plain;
  /// Of length, if the name has one.
  std::string unit;
};

Meaning meaning_of(std::string_view name, Naming naming);

/// The role of a key of `columns`.
Role role_of_quantity(std::string_view quantity);

/// One spelling for each unit of length, with or without brackets; empty for any other text.
std::string length_unit(std::string_view text);

}  // namespace carom
