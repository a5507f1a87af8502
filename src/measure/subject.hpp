#pragma once

#include <string>
#include <vector>

#include "carom/config.hpp"
#include "carom/device.hpp"
#include "carom/system.hpp"

namespace carom::measure {

/// More species than this are measured as one: the pairs would outgrow any table.
inline constexpr std::size_t most_species = 16;

/// Above this size, defaults sample sparsely: each sample already averages over many particles.
inline constexpr std::size_t large_system = 100'000;

double mean_diameter(const System& system);

/// The highest temperature of a stage's thermostat and walls; 0 if it has none.
double hottest_bath(const StageConfig& stage);

/// The velocity of the centre of mass, if the stage conserves momentum and it is more than rounding; else 0.
Vec3 conserved_flow(const System& system, const StageConfig& stage);

/// The interval that default schedules are multiples of: a few mean free times, or a few tens in a large
/// system, by Enskog's theory. It is a power of two, so that the schedules' times coincide exactly.
double sampling_unit(const System& system, const StageConfig& stage);

/// What stays the same throughout a stage's measurements. It is made of particles that are not fixed.
struct Subject {
  Subject(const System& system, Device& on, const StageConfig& stage = {});

  Device* device;
  /// At the stage's start.
  Box box;
  /// By obstacles or fixed particles.
  bool is_obstructed;
  std::size_t size;
  double diameter;
  /// Of any core or step, in mean diameters.
  double outermost_distance;
  double total_mass = 0;
  /// The velocity of the frame in which temperatures and fluxes are measured: see `conserved_flow`.
  Vec3 flow;
  /// kT = 2 K / this, in that frame.
  double freedom;
  std::vector<std::string> names;
  std::vector<double> counts;
  /// Each particle's species; empty if there is only one.
  Buffer<std::int32_t> species;

  [[nodiscard]] bool conserves_momentum() const {
    return freedom < box.dimensions * static_cast<double>(size);
  }
  /// The kT of a moment, without the share of a centre of mass that only drifts.
  [[nodiscard]] double temperature(const Totals& totals) const;
  [[nodiscard]] int species_count() const { return static_cast<int>(counts.size()); }
  /// The axes along which particles can go on for ever, or all of them in a closed box.
  [[nodiscard]] std::array<bool, 3> free_axes() const;
  /// "all", then each species, or each pair, if there are several. No two are the same.
  [[nodiscard]] std::vector<std::string> species_labels() const;
  [[nodiscard]] std::vector<std::string> pair_labels() const;
  /// Turns a sum for each species into a mean per particle for each of `species_labels`.
  [[nodiscard]] std::vector<double> per_particle(const std::vector<double>& sums) const;
};

/// Appends the total and then its parts. A single part is its own total.
void append_with_total(const std::vector<double>& parts, std::vector<double>& values);
std::vector<double> with_total(const std::vector<double>& parts);

/// NaN, with the same bits on every processor, for a species that has no particles.
inline double quotient(double sum, double count) { return count > 0 ? sum / count : std::nan(""); }

}  // namespace carom::measure
