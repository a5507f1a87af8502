#pragma once

#include <cstdint>
#include <optional>
#include <vector>

// The part of a config that says what a stage measures, and when.

namespace carom {

/// Times within a stage. Exactly one form is in use: `every`, `first` with `factor`, or `at`.
struct Schedule {
  double every = 0;
  double first = 0;
  double factor = 0;
  /// Positive and increasing.
  std::vector<double> at;
  /// If positive, the times of `first` or `at` that are below it form a block, which begins anew this often.
  double repeat = 0;

  bool operator==(const Schedule&) const = default;
};

/// The k-th time of a schedule, with no accumulated error: 0 for k = 0, and `never` past the last one.
double schedule_time(const Schedule& schedule, std::int64_t k);

/// How many times a block has, with its start; 1 for a schedule that does not repeat.
std::int64_t block_length(const Schedule& schedule);

/// A measurement that has no option but its schedule.
struct MeasureOptions {
  std::optional<Schedule> schedule;

  bool operator==(const MeasureOptions&) const = default;
};

struct RdfOptions {
  std::optional<Schedule> schedule;
  std::optional<double> bin_width;
  std::optional<double> range;

  bool operator==(const RdfOptions&) const = default;
};

struct StructureFactorOptions {
  std::optional<Schedule> schedule;
  std::optional<double> q_max;
  std::optional<double> bin_width;
  /// Every wave vector, and not a sample of them. If absent, only where the box changes.
  std::optional<bool> grid{};

  bool operator==(const StructureFactorOptions&) const = default;
};

struct SelfScatteringOptions {
  std::optional<Schedule> schedule;
  std::optional<double> q;

  bool operator==(const SelfScatteringOptions&) const = default;
};

struct ProfileOptions {
  std::optional<Schedule> schedule;
  /// 0, 1 or 2 for x, y or z, and 3 for the distance from the container's centre.
  std::optional<int> axis;
  std::optional<double> bin_width;

  bool operator==(const ProfileOptions&) const = default;
};

struct ClusterOptions {
  std::optional<Schedule> schedule;
  /// Particles this close are bonded. If absent, those inside an attractive step are.
  std::optional<double> range;

  bool operator==(const ClusterOptions&) const = default;
};

/// A particle is solid if its order's normalised product with `connections` of its nearest `neighbours` is
/// above `threshold`.
struct CrystalOptions {
  std::optional<Schedule> schedule;
  std::optional<std::int64_t> neighbours;
  std::optional<std::int64_t> connections;
  std::optional<double> threshold;

  bool operator==(const CrystalOptions&) const = default;
};

struct RelaxationOptions {
  std::optional<Schedule> schedule;
  std::vector<double> q;

  bool operator==(const RelaxationOptions&) const = default;
};

struct SpectralDensityOptions {
  std::optional<Schedule> schedule;
  std::optional<double> q_max;
  std::optional<double> bin_width;

  bool operator==(const SpectralDensityOptions&) const = default;
};

struct InsertionOptions {
  std::optional<Schedule> schedule;
  /// In each sample, for each species.
  std::optional<std::int64_t> insertions;

  bool operator==(const InsertionOptions&) const = default;
};

/// Contacts are measured once, after the stage, and so take no schedule.
struct ContactOptions {
  std::optional<Schedule> schedule;
  std::optional<std::int64_t> collisions_per_particle;

  bool operator==(const ContactOptions&) const = default;
};

/// The measurements that a stage asks for.
struct MeasureConfig {
  std::optional<RdfOptions> rdf;
  std::optional<StructureFactorOptions> structure_factor;
  std::optional<MeasureOptions> msd;
  std::optional<SelfScatteringOptions> self_scattering;
  std::optional<MeasureOptions> psi6;
  /// The key `Q6`.
  std::optional<MeasureOptions> q6;
  std::optional<ProfileOptions> density_profile;
  std::optional<ProfileOptions> temperature_profile;
  std::optional<MeasureOptions> viscosity;
  std::optional<MeasureOptions> thermal_conductivity;
  std::optional<MeasureOptions> heat_capacity{};
  std::optional<MeasureOptions> chain_size{};
  std::optional<ClusterOptions> bonded_clusters{};
  std::optional<ProfileOptions> slab{};
  std::optional<ProfileOptions> velocity_profile{};
  std::optional<ProfileOptions> stress_profile{};
  std::optional<ProfileOptions> porosity_profile{};
  std::optional<MeasureOptions> velocity_distribution{};
  std::optional<MeasureOptions> velocity_autocorrelation{};
  std::optional<MeasureOptions> time_series{};
  std::optional<InsertionOptions> chemical_potential{};
  std::optional<CrystalOptions> crystal{};
  std::optional<RelaxationOptions> relaxation{};
  std::optional<SpectralDensityOptions> spectral_density{};
  std::optional<ContactOptions> contacts{};

  bool operator==(const MeasureConfig&) const = default;
};

}  // namespace carom
