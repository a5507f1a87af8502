#include "setup/particle_checks.hpp"

#include "dynamics/laps.hpp"
#include "dynamics/widths.hpp"
#include "engine/body_statistics.hpp"
#include "engine/mobile_ids.hpp"
#include "setup/config_interactions.hpp"
#include "setup/refuse.hpp"

namespace carom {
namespace {

/// The clock's tick suits the heavy particles, and a light one is faster by the root of the ratio. At this
/// ratio it covers a billionth of a diameter in a tick, which is all that the engine takes for rounding.
constexpr double widest_mass_ratio = 1e14;

/// The smallest and the largest particle of each species, with no bonds.
System samples_of(const SystemOutline& outline, const std::vector<Cohort>& cohorts) {
  System samples;
  samples.box = outline.box;
  samples.materials = outline.materials;
  samples.interactions.pairs = outline.pairs;
  for (std::int32_t species = 0; species < std::ssize(cohorts); ++species) {
    const Cohort& cohort = cohorts[species];
    const std::array diameters{cohort.largest_diameter(), cohort.smallest_diameter()};
    for (std::size_t k = 0; k < std::min(diameters.size(), cohort.summary().count); ++k) {
      samples.radius.push_back(diameters[k] / 2);
      samples.mass.push_back(cohort.mass(diameters[k]));
      samples.species.push_back(species);
    }
  }
  return samples;
}

}  // namespace

void check_masses(const System& system, const std::string& source) {
  double lightest = never;
  double heaviest = 0;
  for (std::size_t id = 0; id < system.mass.size(); ++id) {
    if (system.is_fixed(id)) continue;
    lightest = std::min(lightest, system.mass[id]);
    heaviest = std::max(heaviest, system.mass[id]);
  }
  if (heaviest <= widest_mass_ratio * (1 + 1e-12) * lightest) return;
  refuse(source,
         "the masses run from {:.3g} to {:.3g}, and double precision can follow a ratio of up to {:.0e}; for "
         "particles that are not to move, give their species fixed = true",
         lightest, heaviest, widest_mass_ratio);
}

void check_reach(const System& system, const std::string& source) try {
  if (system.interactions.plain()) return;
  System mobile;
  mobile.interactions = {system.interactions.pairs, system.interactions.bonds, {}};
  std::vector<Body> bodies;
  std::vector<std::int32_t> mobile_ids;
  for (std::size_t id = 0; id < system.radius.size(); ++id) {
    mobile_ids.push_back(system.is_fixed(id) ? -1 : static_cast<std::int32_t>(bodies.size()));
    if (system.is_fixed(id)) continue;
    bodies.push_back({system.radius[id], system.mass[id]});
    mobile.radius.push_back(system.radius[id]);
    mobile.species.push_back(system.species[id]);
  }
  if (bodies.size() < mobile_ids.size()) check_fixed_pairs(system.materials, system.interactions.pairs);
  take_fixed_bonds(mobile.interactions.bonds, system);
  renumber(mobile.interactions, mobile_ids);
  const double range = BodyStatistics(bodies, ShellTable(mobile)).widest_contact;
  if (const double width = shortest_period(system.box); width < ShellTable::least_period * range) {
    throw InputError(
        fmt::format("the box is too small for the range of the cores, steps and bonds, {:.6g}: a "
                    "periodic side is {:.6g} long, and must be over {} times the range",
                    range, width, ShellTable::least_period));
  }
} catch (const InputError& error) {
  refuse(source, "{}", error.what());
}

void check_planned_particles(const Config& config, const SystemOutline& outline,
                             const std::vector<Cohort>& cohorts,
                             const std::function<System()>& all_particles) {
  const System samples = samples_of(outline, cohorts);
  check_masses(samples, config.where("species"));
  check_reach(samples, config.where("pair"));
  // Bonds lengthen the reach of their own particles, which cannot double the outline's range.
  const bool is_tight = shortest_period(outline.box) < 2 * ShellTable::least_period * outline.range;
  if (!config.bonds.empty() || (outline.bonds > 0 && is_tight))
    check_reach(all_particles(), config.where(config.bonds.empty() ? "chain" : "bond"));
}

}  // namespace carom
