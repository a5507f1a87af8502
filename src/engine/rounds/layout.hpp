#pragma once

// Lays out what `rounds` needs to find neighbours: the size classes, their grids and the single-precision
// frame.

#include <span>
#include <vector>

#include "engine/body_statistics.hpp"
#include "engine/rounds/world.hpp"

namespace carom {

struct SizeRange {
  double longest_reach = 0;
  int count = 0;
};

/// Sorts bodies into at most `max_size_classes` classes, small first, each about twice as far-reaching as the
/// last.
std::vector<SizeRange> size_ranges(std::span<const Body> bodies, const BodyStatistics& statistics,
                                   const ShellTable& table = {});

/// The most cells that `lay_out` uses.
std::size_t cell_limit(std::size_t particles);

/// Sets the world's frame and grids for radii up to `scale` times their first size. The displacement limit is
/// the wanted one unless the box is too small for that. Returns the half skin.
double lay_out(rounds::World<>& world, std::span<const SizeRange> ranges, const BodyStatistics& statistics,
               Vec3 occupied, double scale, double wanted_limit, double skin_share);

/// The length of a class's lists if the particles were spread evenly through a volume.
double expected_list_length(int dimensions, double filled_volume, std::span<const SizeRange> ranges,
                            std::size_t index, double scale, double half_skin);

}  // namespace carom
