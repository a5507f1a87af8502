#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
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

/// The x, y and z of what r is the distance from: a point, or a line along the axis that is left out.
using Centre = std::array<std::optional<double>, 3>;
/// The least and the greatest x, y, z and r that count.
using Region = std::array<std::optional<std::array<double, 2>>, 4>;

struct ProfileOptions {
  std::optional<Schedule> schedule;
  /// 0, 1 or 2 for x, y or z, and 3 for r.
  std::optional<int> axis;
  std::optional<double> bin_width;
  /// If empty, that of the container, or else of the box.
  Centre centre{};
  Region region{};
  /// Into how many parts a shaker's cycle is cut.
  std::optional<std::int64_t> phases{};

  bool operator==(const ProfileOptions&) const = default;
};

/// As a profile's, with two axes.
struct MapOptions {
  std::optional<Schedule> schedule;
  std::optional<std::array<int, 2>> axes{};
  std::optional<double> bin_width{};
  Centre centre{};
  Region region{};
  std::optional<std::int64_t> phases{};

  bool operator==(const MapOptions&) const = default;
};

struct FluxOptions {
  /// A config cannot list its times, since `at` is the plane's.
  std::optional<Schedule> schedule;
  std::optional<int> axis{};
  /// Where the plane cuts the axis; if absent, in the middle of the box.
  std::optional<double> at{};

  bool operator==(const FluxOptions&) const = default;
};

struct ClusterOptions {
  std::optional<Schedule> schedule;
  /// Particles this close are bonded. If absent, those inside an attractive step are.
  std::optional<double> range;

  bool operator==(const ClusterOptions&) const = default;
};

/// psi_n, of the bonds to each particle's nearest `neighbours`.
struct PsiOptions {
  std::optional<Schedule> schedule;
  std::optional<std::int64_t> n{};
  std::optional<std::int64_t> neighbours{};
  /// If given, the other species are passed over, as neighbours too.
  std::optional<std::string> species{};

  bool operator==(const PsiOptions&) const = default;
};

/// The same for Steinhardt's Q_l.
struct SteinhardtOptions {
  std::optional<Schedule> schedule;
  std::optional<std::int64_t> l{};
  std::optional<std::int64_t> neighbours{};
  std::optional<std::string> species{};

  bool operator==(const SteinhardtOptions&) const = default;
};

/// A particle is solid if its order's normalised product with `connections` of its nearest `neighbours` is
/// above `threshold`.
struct CrystalOptions {
  std::optional<Schedule> schedule;
  std::optional<std::int64_t> neighbours;
  std::optional<std::int64_t> connections;
  std::optional<double> threshold;
  /// As for psi_n in two dimensions, and for Q_l in three.
  std::optional<std::int64_t> n{};
  std::optional<std::int64_t> l{};
  std::optional<std::string> species{};
  /// The name of a start. It sets the defaults of the rest to those that find this crystal.
  std::optional<std::string> lattice{};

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

/// Calls `visit(key, value)` for each option of a measurement but its schedule.
template <class Options, class Visit>
constexpr void for_each_option(Options& options, [[maybe_unused]] Visit visit) {
  if constexpr (requires { options.axis; }) visit("axis", options.axis);
  if constexpr (requires { options.axes; }) visit("axes", options.axes);
  if constexpr (requires { options.at; }) visit("at", options.at);
  if constexpr (requires { options.bin_width; }) visit("bin_width", options.bin_width);
  if constexpr (requires { options.centre; }) visit("centre", options.centre);
  if constexpr (requires { options.region; }) visit("region", options.region);
  if constexpr (requires { options.phases; }) visit("phases", options.phases);
  if constexpr (requires { options.range; }) visit("range", options.range);
  if constexpr (requires { options.q_max; }) visit("q_max", options.q_max);
  if constexpr (requires { options.q; }) visit("q", options.q);
  if constexpr (requires { options.grid; }) visit("grid", options.grid);
  if constexpr (requires { options.neighbours; }) visit("neighbours", options.neighbours);
  if constexpr (requires { options.connections; }) visit("connections", options.connections);
  if constexpr (requires { options.threshold; }) visit("threshold", options.threshold);
  if constexpr (requires { options.n; }) visit("n", options.n);
  if constexpr (requires { options.l; }) visit("l", options.l);
  if constexpr (requires { options.species; }) visit("species", options.species);
  if constexpr (requires { options.lattice; }) visit("lattice", options.lattice);
  if constexpr (requires { options.insertions; }) visit("insertions", options.insertions);
  if constexpr (requires { options.collisions_per_particle; })
    visit("collisions_per_particle", options.collisions_per_particle);
}

/// Every measurement: its member of `MeasureConfig`, its key and its options. Stored results have them in
/// this order, so a new one goes last.
#define CAROM_MEASUREMENTS(X)                                             \
  X(rdf, "rdf", RdfOptions)                                               \
  X(structure_factor, "structure_factor", StructureFactorOptions)         \
  X(msd, "msd", MeasureOptions)                                           \
  X(self_scattering, "self_scattering", SelfScatteringOptions)            \
  X(psi6, "psi6", MeasureOptions)                                         \
  X(q6, "Q6", MeasureOptions)                                             \
  X(density_profile, "density_profile", ProfileOptions)                   \
  X(temperature_profile, "temperature_profile", ProfileOptions)           \
  X(viscosity, "viscosity", MeasureOptions)                               \
  X(thermal_conductivity, "thermal_conductivity", MeasureOptions)         \
  X(heat_capacity, "heat_capacity", MeasureOptions)                       \
  X(chain_size, "chain_size", MeasureOptions)                             \
  X(bonded_clusters, "bonded_clusters", ClusterOptions)                   \
  X(slab, "slab", ProfileOptions)                                         \
  X(velocity_profile, "velocity_profile", ProfileOptions)                 \
  X(stress_profile, "stress_profile", ProfileOptions)                     \
  X(porosity_profile, "porosity_profile", ProfileOptions)                 \
  X(velocity_distribution, "velocity_distribution", MeasureOptions)       \
  X(velocity_autocorrelation, "velocity_autocorrelation", MeasureOptions) \
  X(time_series, "time_series", MeasureOptions)                           \
  X(chemical_potential, "chemical_potential", InsertionOptions)           \
  X(crystal, "crystal", CrystalOptions)                                   \
  X(relaxation, "relaxation", RelaxationOptions)                          \
  X(spectral_density, "spectral_density", SpectralDensityOptions)         \
  X(contacts, "contacts", ContactOptions)                                 \
  X(psi, "psi", PsiOptions)                                               \
  X(steinhardt, "Q", SteinhardtOptions)                                   \
  X(map, "map", MapOptions)                                               \
  X(flux, "flux", FluxOptions)                                            \
  X(velocity_kurtosis, "velocity_kurtosis", MeasureOptions)

/// The measurements that a stage asks for: `std::optional<RdfOptions> rdf`, and so on.
struct MeasureConfig {
#define CAROM_MEMBER(member, key, Options) std::optional<Options> member{};  // NOLINT(*-macro-parentheses)
  CAROM_MEASUREMENTS(CAROM_MEMBER)
#undef CAROM_MEMBER

  bool operator==(const MeasureConfig&) const = default;
};

/// Calls `visit(key, options)` for every measurement, asked for or not.
template <class Measure, class Visit>
void for_each_measurement(Measure& measure, Visit visit) {
#define CAROM_VISIT(member, key, Options) visit(key, measure.member);
  CAROM_MEASUREMENTS(CAROM_VISIT)
#undef CAROM_VISIT
}

}  // namespace carom
