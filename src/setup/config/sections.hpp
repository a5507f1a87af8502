#pragma once

#include "carom/config.hpp"
#include "setup/config/value.hpp"

// What the rest of Carom needs of the config's reader. tables.hpp lists the tables of keys.

namespace carom {

/// The words of the config, in the order of what they stand for.
inline const Fields start_words{"random", "fcc", "bcc", "sc", "hex", "square", "file", "hcp"};
inline const Fields velocities_words{"keep", "draw", "streaming"};
inline const Fields boundary_words{"periodic", "wall"};
inline const Fields size_kind_words{"equal", "lognormal",     "normal",   "uniform",
                                    "file",  "rosin_rammler", "power_law"};
inline const Fields compress_by_words{"box", "diameters"};
inline const Fields axis_words{"x", "y", "z"};
inline const Fields wall_words{"x_low", "x_high", "y_low", "y_high", "z_low", "z_high"};
inline const Fields surface_words{"x_low", "x_high", "y_low",     "y_high",
                                  "z_low", "z_high", "container", "obstacles"};
inline const Fields profile_axis_words{"x", "y", "z", "r"};
inline const Fields shape_words{"none", "sphere", "cylinder", "plane"};

/// Reads every table into `config`, whose `source` is set.
void read_settings(const Setting& settings, Config& config);
/// The key `columns`, whose own keys are among `quantities`.
std::vector<ColumnChoice> read_columns(const Value& table, const Fields& quantities);

/// A stage's resolved text below its [[stage]] line, as `parse_stage` takes it.
std::string stage_keys(const StageConfig& stage);

/// What the keys of [system] say about the number of dimensions, if anything.
std::optional<int> implied_dimensions(const SystemConfig& system);

/// Calls `visit(key, options)` for every kind of measurement, asked for or not.
template <class Measure, class Visit>
void for_each_measurement(Measure& measure, Visit visit) {
  visit("rdf", measure.rdf);
  visit("structure_factor", measure.structure_factor);
  visit("msd", measure.msd);
  visit("self_scattering", measure.self_scattering);
  visit("psi6", measure.psi6);
  visit("Q6", measure.q6);
  visit("density_profile", measure.density_profile);
  visit("temperature_profile", measure.temperature_profile);
  visit("viscosity", measure.viscosity);
  visit("thermal_conductivity", measure.thermal_conductivity);
  visit("heat_capacity", measure.heat_capacity);
  visit("chain_size", measure.chain_size);
  visit("bonded_clusters", measure.bonded_clusters);
  visit("slab", measure.slab);
  visit("velocity_profile", measure.velocity_profile);
  visit("stress_profile", measure.stress_profile);
  visit("porosity_profile", measure.porosity_profile);
  visit("velocity_distribution", measure.velocity_distribution);
  visit("velocity_autocorrelation", measure.velocity_autocorrelation);
  visit("time_series", measure.time_series);
  visit("chemical_potential", measure.chemical_potential);
  visit("crystal", measure.crystal);
  visit("relaxation", measure.relaxation);
  visit("spectral_density", measure.spectral_density);
  visit("contacts", measure.contacts);
}

/// Calls `visit(key, value)` for each option of a measurement but its schedule.
template <class Options, class Visit>
void for_each_option(Options& options, [[maybe_unused]] Visit visit) {
  if constexpr (requires { options.axis; }) visit("axis", options.axis);
  if constexpr (requires { options.bin_width; }) visit("bin_width", options.bin_width);
  if constexpr (requires { options.range; }) visit("range", options.range);
  if constexpr (requires { options.q_max; }) visit("q_max", options.q_max);
  if constexpr (requires { options.q; }) visit("q", options.q);
  if constexpr (requires { options.grid; }) visit("grid", options.grid);
  if constexpr (requires { options.neighbours; }) visit("neighbours", options.neighbours);
  if constexpr (requires { options.connections; }) visit("connections", options.connections);
  if constexpr (requires { options.threshold; }) visit("threshold", options.threshold);
  if constexpr (requires { options.insertions; }) visit("insertions", options.insertions);
  if constexpr (requires { options.collisions_per_particle; })
    visit("collisions_per_particle", options.collisions_per_particle);
}

}  // namespace carom
