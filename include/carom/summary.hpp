#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "carom/measure/statistics.hpp"

namespace carom {

/// The contact network of a jammed packing.
struct Jamming {
  std::int64_t contacts = 0;
  /// Over the particles that are not rattlers.
  double mean_contact_number = 0;
  std::int64_t rattlers = 0;

  bool operator==(const Jamming&) const = default;
};

/// What one stage gave. A value that was not measured is empty.
struct StageSummary {
  std::string name;
  /// False for the stage in which a run was stopped; its values cover the part that has run.
  bool finished = true;
  double time = 0;
  /// Contacts of cores.
  std::int64_t collisions = 0;
  std::int64_t wall_hits = 0;
  std::int64_t kicks = 0;
  /// Wall-clock time, summed over continuations.
  double seconds = 0;
  double collisions_per_second = 0;
  /// At the stage's end.
  double packing_fraction = 0;
  /// Of the volume that obstacles leave open.
  std::optional<double> open_packing_fraction;
  /// NaN if a flow cannot be told from heat. The temperature, the pressure and Z are then empty.
  /// Brownian particles have no temperature either, but have the other two.
  double final_temperature = 0;
  /// Between a particle's collisions and step events.
  std::optional<double> mean_free_time;
  /// Of kinetic, rotational, gravitational and pair energy together, over the sum of their magnitudes at the
  /// start.
  std::optional<double> energy_change;
  /// Relative, at the stage's end.
  std::optional<double> worst_overlap;
  /// The TC rule's time, given or by default; empty where the rule plays no part.
  std::optional<double> contact_time;
  std::optional<Estimate> temperature;
  /// For each particle, with the flow; only where there is no temperature.
  std::optional<Estimate> kinetic_energy;
  std::optional<Estimate> pressure;
  /// Z = P V / (N kT).
  std::optional<Estimate> compressibility;
  /// Z over the last lap of a compression.
  std::optional<double> final_compressibility;
  /// By component: "xx", "xy", ...
  std::map<std::string, Estimate> pressure_tensor;
  /// By wall: "z_low", ...
  std::map<std::string, Estimate> wall_pressure;
  /// The single numbers of the stage's measurements, by their JSON names: "self_diffusion", "viscosity", ...
  std::map<std::string, Estimate> measured;
  std::optional<Jamming> jamming;
  std::vector<std::string> warnings;
  /// Crossings and rebounds at steps and tethers.
  std::int64_t step_events = 0;
  /// Collisions and step events.
  double events_per_second = 0;
  /// For each particle; empty if there are no steps.
  std::optional<Estimate> pair_energy{};
  std::optional<double> final_pair_energy{};

  /// Each of these is empty where the stage lacks what it measures.
  std::optional<Estimate> rotational_temperature{};
  std::optional<double> final_rotational_temperature{};
  std::optional<Estimate> mean_packing_fraction{};
  /// Sums over the stage: see `Integrals`.
  std::optional<double> energy_put_in{};
  std::optional<double> energy_dissipated{};
  /// Of the attempts, which are all on unequal sizes.
  std::optional<double> swap_acceptance{};
  /// The time at which the stage's `stop` was met.
  std::optional<double> stop_time{};
  /// Of a crystal: the excess over an ideal gas of the same particles, for each of them and in kT.
  std::optional<Estimate> free_energy{};
  /// By surface and component: "z_low_x", "container_z", "obstacle0_y", "fixed_particles_x", ...
  std::map<std::string, Estimate> force{};
  /// By species, in a mixture. That of a single species is in `measured`.
  std::map<std::string, Estimate> chemical_potentials{};
  /// Of a bath or a force that acts in steps.
  std::optional<double> time_step{};
  /// By species and axis: "probe_x", ...
  std::map<std::string, Estimate> drift_velocity{};
  /// Of active particles. `pressure` leaves it out.
  std::optional<Estimate> swim_pressure{};
  /// Of a bed that has come to rest: the height of an even filling with its centre, and that filling's
  /// density.
  std::optional<double> bed_height{};
  std::optional<double> bed_packing_fraction{};
  /// The number of wet bridges at the stage's end.
  std::optional<std::int64_t> final_bridges{};
  /// By surface, as `force`: the energy that it gives the particles in unit time.
  std::map<std::string, Estimate> wall_heat{};
  /// By component, as `pressure_tensor`. The mean of its diagonal is `temperature`.
  std::map<std::string, Estimate> temperature_tensor{};

  /// Enters a measurement's result. Only the chemical potentials of a mixture have a species.
  void add_measured(const std::string& quantity, const std::string& species, const Estimate& estimate) {
    (species.empty() ? measured[quantity] : chemical_potentials[species]) = estimate;
  }

  bool operator==(const StageSummary&) const = default;
};

struct Summary {
  std::int64_t particles = 0;
  int dimensions = 3;
  std::uint64_t seed = 0;
  std::string engine;
  std::string device;
  /// 16 hexadecimal digits that cover every final flight; empty if the run is unfinished.
  std::string digest;
  /// False if the run was stopped early. Continuing it gives the rest.
  bool finished = true;
  std::vector<StageSummary> stages;
};

/// The summary as `carom run --json` prints it.
std::string to_json(const Summary& summary);

}  // namespace carom
