#pragma once

#include "carom/config.hpp"
#include "setup/build_system.hpp"

namespace carom {

/// The diameters and masses of one species' particles. They are computed on demand, so none are stored.
class Cohort {
 public:
  /// `list` holds the diameters of `sizes.file`.
  Cohort(SpeciesConfig species, std::vector<double> list, std::size_t count, int dimensions,
         std::uint64_t seed, std::uint32_t index);

  [[nodiscard]] double diameter(std::size_t member) const { return scale_ * unscaled_diameter(member); }
  [[nodiscard]] double mass(double diameter) const;

  [[nodiscard]] const SystemOutline::Species& summary() const { return summary_; }
  [[nodiscard]] double volume() const { return volume_; }
  [[nodiscard]] double smallest_diameter() const { return smallest_; }
  [[nodiscard]] double largest_diameter() const { return largest_; }

 private:
  [[nodiscard]] double unscaled_diameter(std::size_t member) const;

  SpeciesConfig species_;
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
  double largest_ = 0;
};

/// The diameters of a species' `sizes.file`; none if it has no such key.
std::vector<double> listed_diameters(const Config& config, const SpeciesConfig& species);

/// Shares `particles` among the config's species. Without that number, their counts or lists must give it.
std::vector<Cohort> make_cohorts(const Config& config, int dimensions, std::optional<std::size_t> particles,
                                 const SetupHooks& hooks = {});

}  // namespace carom
