#pragma once

#include <string>
#include <vector>

#include "carom/config.hpp"
#include "carom/device.hpp"
#include "carom/system.hpp"
#include "engine/stage_kind.hpp"

namespace carom::measure {

/// More species than this are measured as one: the pairs would outgrow any table.
inline constexpr std::size_t most_species = 16;

double mean_diameter(const System& system);

/// The highest temperature of a stage's thermostat, solvent and walls; 0 if it has none.
double hottest_bath(const StageConfig& stage);
/// Whether they differ in temperature, which is no equilibrium.
bool has_unequal_baths(const StageConfig& stage);

/// That of the centre of mass.
Vec3 mean_velocity(const System& system);

/// What stays the same throughout a stage's measurements. It is made of particles that are not fixed.
struct Subject {
  Subject(const System& mobile, Device& on, StageKind of_stage);
  /// In a stage without features.
  Subject(const System& mobile, Device& on) : Subject(mobile, on, kind_of(mobile, {})) {}

  Device* device;
  /// At the stage's start.
  Box box;
  std::vector<Obstacle> obstacles;
  StageKind kind;
  bool has_steps;
  std::size_t size;
  double diameter;
  /// Of any core or step, in mean diameters.
  double outermost_distance;
  double total_mass = 0;
  /// In a solvent, by species: a particle's mean share of all the friction. See `Tracker`.
  std::vector<double> friction_shares;
  /// At long times the centre takes off a whole molecule's share. This much of the mean diffusion is left.
  double kept_diffusion = 1;
  /// Whether displacements keep the centre's motion. That of one particle, or of one molecule in a solvent,
  /// is all there is, and that of some swimmers would pass to the other particles.
  bool ignores_centre;
  /// The velocity that the centre of mass began with, if it keeps it and it is more than rounding; else 0.
  Vec3 drift;
  /// When the measurements began, in the stage's time.
  double start_time = 0;
  StageConfig stage;
  /// The stage's `sampling_unit`.
  double unit = 0;
  /// Kept only if a measurement needs them: these particles, and the same among any fixed ones.
  System system, with_fixed;
  std::vector<std::string> names;
  std::vector<double> counts;
  /// The mean of each species.
  std::vector<double> diameters;
  /// Each particle's species; empty if there is only one.
  Buffer<std::int32_t> species;

  /// For displacements in a solvent: works out `friction_shares` and what follows from them.
  void share_friction(const System& mobile);

  [[nodiscard]] int species_count() const { return static_cast<int>(counts.size()); }
  /// The periodic axes, but for those along which an uneven flow or their own drifts spread the particles.
  [[nodiscard]] Axes diffusive_axes() const;
  /// The periodic axes, or all the axes of a closed box.
  [[nodiscard]] Axes wave_axes() const;
  /// The diffusive ones, or else those.
  [[nodiscard]] Axes free_axes() const;
  /// "all", then each species, or each pair, if there are several. No two are the same.
  [[nodiscard]] std::vector<std::string> species_labels() const;
  [[nodiscard]] std::vector<std::string> pair_labels() const;
  /// Turns a sum for each species into a mean per particle for each of `species_labels`.
  [[nodiscard]] std::vector<double> per_particle(const std::vector<double>& sums) const;
};

/// Each run of so many parts, after its total. A single part is its own total.
std::vector<double> with_totals(std::span<const double> values, std::size_t parts);
inline std::vector<double> with_total(std::span<const double> parts) {
  return with_totals(parts, parts.size());
}

/// NaN, with the same bits on every processor, for a species that has no particles.
inline double quotient(double sum, double count) { return count > 0 ? sum / count : std::nan(""); }

}  // namespace carom::measure
