#pragma once

#include "carom/config.hpp"
#include "setup/build_system.hpp"
#include "setup/size_distribution.hpp"

namespace carom {

/// What a species' key `sizes` comes to, unless its diameters are equal or drawn at random.
struct SizeSource {
  std::vector<double> list;
  std::optional<SizeDistribution> distribution;
  /// How many particles a file lists or counts.
  std::optional<std::size_t> particles;
};

/// Reads the file, if there is one, and tells the hooks how the sizes are understood.
SizeSource size_source(const Config& config, const SpeciesConfig& species, int dimensions,
                       const SetupHooks& hooks);

/// The diameters and masses of one species' particles. They are computed on demand, so none are stored.
class Cohort {
 public:
  Cohort(SpeciesConfig species, SizeSource source, std::size_t count, int dimensions, std::uint64_t seed,
         std::uint32_t index);

  [[nodiscard]] double diameter(std::size_t member) const { return scale_ * unscaled_diameter(member); }
  [[nodiscard]] double mass(double diameter) const;

  [[nodiscard]] const SystemOutline::Species& summary() const { return summary_; }
  [[nodiscard]] double volume() const { return volume_; }
  [[nodiscard]] double smallest_diameter() const { return smallest_; }
  [[nodiscard]] double largest_diameter() const { return summary_.largest_diameter; }
  /// Whether the members are a distribution's evenly spaced quantiles, from fine to coarse.
  [[nodiscard]] bool is_sorted() const { return distribution_.has_value(); }
  /// Warns if the members are too few to hold the volume of the distribution's coarse end.
  void check_sample(const SetupHooks& hooks) const;

 private:
  [[nodiscard]] double unscaled_diameter(std::size_t member) const;

  SpeciesConfig species_;
  std::optional<SizeDistribution> distribution_;
  std::vector<double> list_;
  /// The list's diameters that fill up the count after whole repeats of it.
  std::vector<double> remainder_;
  int dimensions_;
  std::uint64_t seed_;
  std::uint32_t index_;
  double scale_ = 1;
  SystemOutline::Species summary_;
  double volume_ = 0;
  double smallest_ = never;
};

/// Shares `particles` among the config's species. Without that number, their counts or lists must give it.
std::vector<Cohort> make_cohorts(const Config& config, int dimensions, std::optional<std::size_t> particles,
                                 const SetupHooks& hooks);

}  // namespace carom
