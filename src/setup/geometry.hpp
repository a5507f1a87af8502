#pragma once

#include <functional>

#include <cstdint>
#include <vector>

#include "carom/system.hpp"

// What can be said of a system from its positions and radii. None of it uses an engine.

namespace carom {

/// The volume of a sphere, or the area of a disk.
double particle_volume(int dimensions, double radius);

/// Has the same bits on every machine.
double packing_fraction(const System& system);

double kinetic_energy(const System& system);

/// x^dimensions: the factor on volumes for a factor x on lengths.
inline double dimension_power(int dimensions, double x) { return x * x * (dimensions == 3 ? x : 1); }

/// x^(1 / dimensions), with the same bits on every machine: the factor on lengths for a factor x on volumes.
double dimension_root(int dimensions, double x);

/// An offset to the nearest image. In a tilted box that is sure only within half the least width.
Vec3 shortest_way(const Box& box, Vec3 way);

/// From one particle to the nearest image of another.
Vec3 shortest_way(const System& system, std::size_t from, std::size_t to);

/// Calls `visit(code, distance)` with the distance from a point to each wall, the container and each
/// obstacle. The codes are those of `EventRecord::second`.
void for_each_surface(const System& system, Vec3 position, const std::function<void(int, double)>& visit);

/// As in "the wall x_low".
std::string surface_name(int code);

/// The nearest place at which a particle overlaps no wall.
Vec3 clear_of_walls(const Box& box, Vec3 position, double radius);

struct Overlap {
  /// 1 - distance / contact distance; 0 if nothing overlaps.
  double relative = 0;
  /// The lower id; -1 if nothing overlaps.
  std::int64_t first = -1;
  /// The other id, or a surface's code.
  std::int64_t second = -1;
};

/// The worst of the next three, in linear time. `threads` = 0 takes all.
Overlap worst_overlap(const System& system, int threads = 1);
/// Of cores. Bonded pairs have none.
Overlap worst_pair_overlap(const System& system, int threads = 1);
Overlap worst_wall_overlap(const System& system);
Overlap worst_bond_excess(const System& system);

/// By what share of the nearer limit a bond is outside its limits; negative if it is inside.
double bond_excess(const System& system, const Bond& bond);

void scale_bonds(std::vector<Bond>& bonds, double factor);

struct Contacts {
  /// Touching pairs, and particles touching a wall, rattlers left out.
  std::int64_t pairs = 0;
  std::int64_t wall_contacts = 0;
  /// The mean number of contacts of a particle that is no rattler; 0 if all are.
  double mean_contact_number = 0;
  /// The ids of particles with fewer than dimensions + 1 contacts once other rattlers are removed.
  std::vector<std::int32_t> rattlers;
  /// The contacts that are counted, as an id and a higher id or a surface's code.
  std::vector<std::pair<std::int32_t, std::int32_t>> list;
};

/// The contact network of a jammed system. Surfaces touch if their gap is at most `gap` contact distances.
/// A bond is a contact if it is as close to one of its limits.
Contacts find_contacts(const System& system, double gap);

/// A `gap` that tells contacts from near misses in a system compressed until this Z.
double contact_gap(double compressibility);

}  // namespace carom
