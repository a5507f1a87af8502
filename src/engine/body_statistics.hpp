#pragma once

#include <span>

#include "engine/shell_table.hpp"

namespace carom {

/// The sizes and masses of a stage's particles, in a few numbers. Radii are as at the start of the stage.
struct BodyStatistics {
  BodyStatistics() = default;
  explicit BodyStatistics(std::span<const Body> bodies, const ShellTable& table = {});

  std::size_t count = 0;
  double mean_radius = 0;
  double largest_radius = 0;
  /// See `PairRule`.
  double shortest_reach = never;
  double longest_reach = 0;
  double mean_reach = 0;
  /// The sum of the two longest reaches.
  double widest_contact = 0;
  /// No pair has an event nearer than this.
  double narrowest_contact = 0;
  /// About what a fall down the highest step gives.
  double step_speed = 0;
  double total_mass = 0;
  /// The mean of 1 / sqrt(m), which sets the rate of collisions.
  double mean_mobility = 0;
  bool all_alike = true;
};

inline double reach_of(std::span<const Body> bodies, const ShellTable& table, std::size_t id) {
  return table.empty() ? bodies[id].radius : table.reaches()[id];
}

/// The speed that moving walls, growth, flow and gravity give the particles within `duration`, however slowly
/// they start.
double pushed_speed(const Box& box, const Physics& physics, const BodyStatistics& statistics,
                    double duration);
/// The same, with baths and a held temperature too.
double driven_speed(const Box& box, const Physics& physics, const BodyStatistics& statistics,
                    double duration);

}  // namespace carom
