#pragma once

// Lays out what `rounds` needs to find neighbours: the size classes, their grids and the single-precision
// frame.

#include <span>
#include <vector>

#include "carom/rounds/world.hpp"
#include "engine/makeup.hpp"

namespace carom {

struct SizeClass {
  double largest_radius = 0;
  int count = 0;
};

/// Sorts radii into at most `max_levels` classes, small first, each about twice as far-reaching as the last.
std::vector<SizeClass> size_classes(std::span<const Body> bodies, const Makeup& makeup);

/// The most cells that `lay_out` uses.
std::size_t cell_limit(std::size_t particles);

/// Sets the world's survey and grids for radii up to `scale` times their first size. The leash is the wanted
/// one unless the box is too small for that. Returns the part of it that rows cover.
double lay_out(rounds::World& world, std::span<const SizeClass> classes, const Makeup& makeup, Vec3 occupied,
               double scale, double wanted_leash, double cover_share);

/// The length of a class's rows if the particles were spread evenly through a volume.
double expected_row_length(int dimensions, double filled_volume, std::span<const SizeClass> classes,
                           std::size_t index, double scale, double cover);

}  // namespace carom
