#include <fmt/format.h>

#include <algorithm>

#include "measure/cell_list.hpp"
#include "measure/interacting.hpp"
#include "measure/observable.hpp"

namespace carom {
namespace {

constexpr double most_bins = 20'000;

class Checker {
 public:
  Checker(const Config& config, std::size_t stage, const System& system)
      : config_(&config), index_(stage), stage_(&config.stages[stage]), system_(&system) {}

  void check() const {
    const MeasureConfig& asked = stage_->measure;
    const Box& box = system_->box;
    if (const auto& rdf = asked.rdf) {
      fixed_sizes("rdf");
      bins("rdf",
           measure::rdf_range(*rdf, box, measure::mean_diameter(*system_),
                              measure::outermost_distance(system_->interactions.pairs)),
           rdf->bin_width);
    }
    if (const auto& factor = asked.structure_factor) {
      fixed_sizes("structure_factor");
      bins("structure_factor", measure::largest_wave_number(*factor, measure::mean_diameter(*system_)),
           factor->bin_width);
    }
    if (asked.msd) fixed_sizes("msd");
    if (asked.self_scattering) fixed_sizes("self_scattering");
    if (asked.psi6 && box.dimensions == 3 && !box.walled[2])
      refuse("psi6", "needs two dimensions, or a layer between walls in z; Q6 is its counterpart in a bulk");
    if (asked.q6 && box.dimensions == 2)
      refuse("Q6", "needs three dimensions; psi6 is its counterpart in two");
    if (asked.density_profile) profile("density_profile", *asked.density_profile);
    if (asked.temperature_profile) profile("temperature_profile", *asked.temperature_profile);
    if (asked.viscosity) transport("viscosity", *asked.viscosity);
    if (asked.thermal_conductivity) transport("thermal_conductivity", *asked.thermal_conductivity);
    if (asked.heat_capacity) heat_capacity();
    if (asked.chain_size) {
      fixed_sizes("chain_size");
      if (system_->interactions.bonds.empty())
        refuse("chain_size", "needs bonds, such as those of a [[chain]]");
    }
    if (asked.bonded_clusters) clusters(*asked.bonded_clusters);
    if (asked.slab) slab(*asked.slab);
  }

 private:
  [[noreturn]] void refuse(std::string_view name, std::string_view cause) const {
    throw InputError(fmt::format(
        "{}: measure.{} {}", config_->where(fmt::format("stage.{}.measure.{}", index_, name)), name, cause));
  }

  void fixed_sizes(std::string_view name) const {
    if (stage_->compress)
      refuse(name, "cannot be taken while the density changes; move it to a stage after the compression");
  }

  void bins(std::string_view name, double extent, std::optional<double> width) const {
    if (width && extent / *width > most_bins * (1 + 1e-9))
      refuse(name,
             fmt::format("would have {:.6g} bins, and the limit is {}; raise bin_width to {:.3g} or more",
                         extent / *width, most_bins, 1.01 * extent / most_bins));
  }

  void profile(std::string_view name, const ProfileOptions& options) const {
    fixed_sizes(name);
    const int axis = measure::profile_axis(options, system_->box, stage_->gravity);
    if (axis >= system_->box.dimensions) refuse(name, "cannot run along z in two dimensions");
    bins(name, system_->box.length[axis], options.bin_width);
  }

  void transport(std::string_view name, const MeasureOptions& options) const {
    fixed_sizes(name);
    if (system_->box.has_walls() || stage_->restitution != 1 || stage_->gravity != Vec3{})
      refuse(name, "needs a bulk in equilibrium: periodic boundaries, elastic collisions and no gravity");
    if (options.schedule && options.schedule->every == 0)
      refuse(name, "needs evenly spaced samples; give it `every`, or no schedule");
  }

  void heat_capacity() const {
    constexpr std::string_view name = "heat_capacity";
    fixed_sizes(name);
    if (stage_->restitution != 1) refuse(name, "needs equilibrium, so elastic collisions");
    for (int axis = 0; axis < 3; ++axis) {
      if (stage_->gravity[axis] != 0 && !system_->box.walled[axis])
        refuse(name, "needs equilibrium, so walls for gravity to press on");
    }
    if (stage_->thermostat && stage_->thermostat->final_temperature)
      refuse(name,
             "needs a steady temperature; along a ramp it is the slope of the energy in the table `ramp`");
    const double bath = measure::hottest_bath(*stage_);
    if ((stage_->thermostat && stage_->thermostat->temperature != bath) ||
        std::ranges::any_of(stage_->wall_temperature, [&](double wall) { return wall != 0 && wall != bath; }))
      refuse(name, "needs equilibrium, so one temperature for the thermostat and the walls");
  }

  void clusters(const ClusterOptions& options) const {
    constexpr std::string_view name = "bonded_clusters";
    fixed_sizes(name);
    const Interactions& interactions = system_->interactions;
    const auto attracts = [](const PairPotential& pair) { return measure::attractive_distance(pair) > 0; };
    if (!options.range && interactions.bonds.empty() && std::ranges::none_of(interactions.pairs, attracts))
      refuse(name, "needs a range, since there are no attractive steps and no bonds");
    const Box& box = system_->box;
    for (int axis = 0; axis < box.dimensions; ++axis) {
      if (box.periodic(axis) && 2 * options.range.value_or(0) > box.length[axis])
        refuse(name, fmt::format("has a range of over half the box, which is {:.6g} long", box.length[axis]));
    }
  }

  void slab(const ProfileOptions& options) const {
    fixed_sizes("slab");
    if (system_->box.has_walls() || stage_->gravity != Vec3{})
      refuse("slab",
             "needs periodic boundaries and no gravity; density_profile is its counterpart between walls");
    const int axis = measure::slab_axis(options, system_->box);
    if (axis >= system_->box.dimensions) refuse("slab", "cannot run along z in two dimensions");
    bins("slab", system_->box.length[axis], options.bin_width);
  }

  const Config* config_;
  std::size_t index_;
  const StageConfig* stage_;
  const System* system_;
};

}  // namespace

void check_measurements(const Config& config, std::size_t stage, const System& system) {
  Checker(config, stage, system).check();
}

std::size_t measurement_bytes(const MeasureConfig& config, std::size_t particles) {
  if (config == MeasureConfig{}) return 0;
  // Self-diffusion keeps a copy of the positions for each factor of 4 in the stage's length.
  constexpr std::size_t usual_origins = 8;
  std::size_t bytes = sizeof(std::int32_t);
  for (const bool sorts : {config.rdf.has_value(), config.psi6.has_value(), config.q6.has_value()})
    if (sorts) bytes += measure::CellList::bytes_per_particle;
  if (config.psi6 || config.q6) bytes += sizeof(std::uint8_t);
  if (config.structure_factor) bytes += 4 * sizeof(std::uint32_t);
  if (config.msd) bytes += (1 + usual_origins) * sizeof(Vec3);
  if (config.self_scattering) bytes += sizeof(Vec3);
  return bytes * particles;
}

}  // namespace carom
