#pragma once

#include <memory>

#include "measure/archive.hpp"
#include "measure/measurements.hpp"
#include "measure/subject.hpp"
#include "measure/thermal_motion.hpp"

namespace carom::measure {

/// The system at one moment. Only the parts that the observables due then need are filled.
struct Moment {
  double time = 0;
  /// What obstacles leave open, as the user sees it: a compression may shrink it, where the engine grows the
  /// particles.
  double volume = 0;
  /// The volume of the particles over that of the whole box.
  double packing_fraction = 0;
  Totals totals;
  /// After swaps it is reordered, so that each index keeps its size, mass and species.
  Snapshot snapshot;
  /// Positions that change continuously: no swap exchanges them, and no flow carries them.
  const Vec3* path = nullptr;
  /// In the order of the snapshot.
  Heat heat;
};

struct Parts {
  bool totals = false;
  bool snapshot = true;
  /// It needs the snapshot.
  bool heat = false;
};

/// One measurement. It is sampled first at time 0, and is asked for results only after that. Its `Subject`
/// must outlive it.
class Observable {
 public:
  Observable() = default;
  Observable(const Observable&) = delete;
  Observable& operator=(const Observable&) = delete;
  virtual ~Observable() = default;

  [[nodiscard]] virtual Parts parts() const { return {}; }
  virtual void sample(const Moment& moment) = 0;
  [[nodiscard]] virtual Table table() const = 0;
  /// Its value for the summary, which takes the table's name.
  [[nodiscard]] virtual std::optional<Estimate> scalar() const { return std::nullopt; }
  /// These two are for a measurement that has more than one.
  [[nodiscard]] virtual std::vector<Table> tables() const { return {table()}; }
  [[nodiscard]] virtual std::vector<Scalar> scalars() const {
    const std::optional<Estimate> estimate = scalar();
    if (!estimate) return {};
    return {{table().name, *estimate}};
  }
  [[nodiscard]] virtual std::optional<std::string> warning() const { return std::nullopt; }
  /// False if its scalars are not averages.
  [[nodiscard]] virtual bool has_error_bars() const { return true; }
  virtual void transfer(Archive& archive) = 0;
};

using ObservablePointer = std::unique_ptr<Observable>;

ObservablePointer make_rdf(const Subject& subject, const RdfOptions& options);
ObservablePointer make_structure_factor(const Subject& subject, const StructureFactorOptions& options);
ObservablePointer make_msd(const Subject& subject);
ObservablePointer make_self_scattering(const Subject& subject, const SelfScatteringOptions& options);
ObservablePointer make_psi6(const Subject& subject);
ObservablePointer make_q6(const Subject& subject);
ObservablePointer make_density_profile(const Subject& subject, const Bins& bins);
ObservablePointer make_temperature_profile(const Subject& subject, const Bins& bins);
/// `system` has the fixed particles too.
ObservablePointer make_porosity_profile(const Subject& subject, const Bins& bins, const System& system);
ObservablePointer make_grid_structure_factor(const Subject& subject, const StructureFactorOptions& options);
ObservablePointer make_spectral_density(const Subject& subject, const SpectralDensityOptions& options,
                                        const System& system);
ObservablePointer make_velocity_distribution(const Subject& subject);
ObservablePointer make_time_series(const Subject& subject, const StageConfig& stage, bool has_steps);
ObservablePointer make_chemical_potential(const Subject& subject, const InsertionOptions& options,
                                          const System& system);
/// These two must be sampled on `schedule`.
ObservablePointer make_relaxation(const Subject& subject, const RelaxationOptions& options,
                                  const Schedule& schedule);
ObservablePointer make_velocity_autocorrelation(const Subject& subject, const Schedule& schedule);
ObservablePointer make_slab(const Subject& subject, const ProfileOptions& options);
/// `bath` is the temperature of the thermostat or walls, or 0 at constant energy.
ObservablePointer make_heat_capacity(const Subject& subject, double bath);
/// These two work on the host. `system` gives what does not move, and must outlive them.
ObservablePointer make_chain_size(const Subject& subject, const System& system);
ObservablePointer make_bonded_clusters(const System& system, const ClusterOptions& options);
/// These three must be sampled at a regular `interval`. Lags under `shortest_lag` count as ballistic.
ObservablePointer make_self_diffusion(const Subject& subject, double interval);
ObservablePointer make_viscosity(const Subject& subject, double interval, double shortest_lag);
ObservablePointer make_thermal_conductivity(const Subject& subject, double interval, double shortest_lag);

/// The extents that the options resolve to, for a box and a mean diameter.
double rdf_range(const RdfOptions& options, const Box& box, double diameter, double outermost_distance);
double largest_wave_number(const StructureFactorOptions& options, double diameter);
int profile_axis(const ProfileOptions& options, const Box& box, const StageConfig& stage);
/// `usual_width` serves if the options give none.
Bins profile_bins(const ProfileOptions& options, const Box& box, const StageConfig& stage,
                  double usual_width);
/// Whether the structure factor takes every wave vector.
bool uses_grid(const StageConfig& stage);
/// The points along each axis of its mesh.
std::array<int, 3> mesh_points(const StructureFactorOptions& options, const Box& box, double diameter);
int slab_axis(const ProfileOptions& options, const Box& box);

/// The volume of each bin that is inside the container, and that obstacles leave open.
std::vector<double> bin_volumes(const Bins& bins, const Subject& subject);
/// The middles of the bins, named after their axis.
Column bin_column(const Bins& bins);

inline Table empty_table(std::string name, std::string title, std::int64_t samples) {
  Table table;
  table.name = std::move(name);
  table.title = std::move(title);
  table.samples = samples;
  return table;
}

/// Appends a column of means, and one of their errors.
inline void add_estimates(Table& table, const std::string& name, const std::vector<std::string>& series,
                          const std::vector<Estimate>& estimates) {
  Column means{name, series, {}};
  Column errors{name + "_error", series, {}};
  for (const Estimate& estimate : estimates) {
    means.values.push_back(estimate.mean);
    errors.values.push_back(estimate.error.value_or(std::nan("")));
  }
  table.columns.push_back(std::move(means));
  table.columns.push_back(std::move(errors));
}

/// An estimate divided by a constant that is positive, or else leaves it unknown.
inline Estimate divided(const Estimate& estimate, double divisor) {
  if (!estimate.error || !(divisor > 0)) return {quotient(estimate.mean, divisor), std::nullopt};
  return {estimate.mean / divisor, *estimate.error / divisor};
}

}  // namespace carom::measure
