#include <fmt/format.h>

#include <algorithm>

#include "measure/cell_list.hpp"
#include "measure/crystal.hpp"
#include "measure/interacting.hpp"
#include "measure/observable.hpp"
#include "measure/work/order.hpp"
#include "setup/stage_physics.hpp"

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
      if (box.has_walls()) fixed_volume("rdf");
      bins("rdf",
           measure::rdf_range(*rdf, box, measure::mean_diameter(*system_),
                              measure::outermost_distance(system_->interactions.pairs)),
           rdf->bin_width);
    }
    if (const auto& factor = asked.structure_factor) {
      fixed_sizes("structure_factor");
      bins("structure_factor", measure::largest_wave_number(*factor, measure::mean_diameter(*system_)),
           factor->bin_width);
      measure::uses_grid(*stage_) ? mesh(*factor) : fixed_box("structure_factor");
    }
    if (asked.msd) fixed_sizes("msd");
    if (asked.self_scattering) fixed_sizes("self_scattering");
    if (asked.psi6 && box.dimensions == 3 && !box.walled[2])
      refuse("psi6", "needs two dimensions, or a layer between walls in z; Q6 is its counterpart in a bulk");
    if (asked.q6 && box.dimensions == 2)
      refuse("Q6", "needs three dimensions; psi6 is its counterpart in two");
    if (asked.density_profile) profile("density_profile", *asked.density_profile);
    if (asked.temperature_profile) profile("temperature_profile", *asked.temperature_profile);
    if (asked.viscosity && stage_->shear_rate == 0) transport("viscosity", *asked.viscosity);
    if (asked.thermal_conductivity) transport("thermal_conductivity", *asked.thermal_conductivity);
    if (asked.heat_capacity) heat_capacity();
    if (asked.chain_size) {
      fixed_sizes("chain_size");
      if (system_->interactions.bonds.empty())
        refuse("chain_size", "needs bonds, such as those of a [[chain]]");
    }
    if (asked.bonded_clusters) clusters(*asked.bonded_clusters);
    if (asked.slab) slab(*asked.slab);
    if (asked.velocity_profile) profile("velocity_profile", *asked.velocity_profile);
    if (asked.stress_profile) profile("stress_profile", *asked.stress_profile);
    if (asked.porosity_profile) profile("porosity_profile", *asked.porosity_profile);
    if (asked.velocity_autocorrelation && stage_->swap)
      refuse("velocity_autocorrelation", "cannot follow velocities that swaps exchange");
    if (asked.chemical_potential) insertions();
    if (asked.crystal) criterion("measure.crystal", *asked.crystal);
    if (stage_->stop) criterion("stop", stage_->stop->criterion);
    if (asked.relaxation) fixed_sizes("relaxation");
    if (const auto& density = asked.spectral_density) {
      fixed_box("spectral_density");
      if (system_->has_fixed_species())
        refuse("spectral_density", "cannot take fixed particles into account");
      bins("spectral_density", density->q_max.value_or(10 / measure::mean_diameter(*system_)),
           density->bin_width);
    }
    if (asked.contacts && !stage_->compress)
      refuse("contacts", "needs a stage that compresses to jamming, such as one with until_Z = 1e9");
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

  void fixed_volume(std::string_view name) const {
    fixed_sizes(name);
    if (kind_of(*stage_).changes_volume)
      refuse(name, "cannot be taken here while a barostat or a piston changes the volume");
  }

  void fixed_box(std::string_view name) const {
    fixed_volume(name);
    if (stage_->shear_rate != 0) refuse(name, "cannot be taken like this under shear");
  }

  [[nodiscard]] bool is_out_of_equilibrium() const {
    const StageKind kind = kind_of(*stage_);
    return kind.dissipates || kind.is_stirred;
  }

  void mesh(const StructureFactorOptions& options) const {
    constexpr double most_points = 0x1p30;
    const auto [x, y, z] = measure::mesh_points(options, system_->box, measure::mean_diameter(*system_));
    if (const double points = static_cast<double>(x) * y * z;
        points > most_points || std::max({x, y, z}) >= 0x1p20)
      refuse("structure_factor",
             fmt::format("would need a grid of {:.3g} points, and the limit is {:.3g}; lower q_max", points,
                         most_points));
  }

  void insertions() const {
    constexpr std::string_view name = "chemical_potential";
    fixed_sizes(name);
    if (!system_->interactions.plain() || system_->is_obstructed())
      refuse(name, "needs plain hard particles: no [[pair]], bonds, obstacles or fixed particles");
    if (is_out_of_equilibrium() || stage_->gravity != Vec3{})
      refuse(name, "needs equilibrium: elastic collisions, and no gravity, shear or moving wall");
  }

  void criterion(std::string_view key, const CrystalOptions& given) const {
    const CrystalOptions options = measure::with_defaults(given, system_->box.dimensions);
    if (options.neighbours <= measure::most_neighbours && options.connections <= options.neighbours) return;
    throw InputError(
        fmt::format("{}: {} may have up to {} neighbours, and no more connections than neighbours",
                    config_->where(fmt::format("stage.{}.{}", index_, key)), key, measure::most_neighbours));
  }

  void bins(std::string_view name, double extent, std::optional<double> width) const {
    if (width && extent / *width > most_bins * (1 + 1e-9))
      refuse(name,
             fmt::format("would have {:.6g} bins, and the limit is {}; raise bin_width to {:.3g} or more",
                         extent / *width, most_bins, 1.01 * extent / most_bins));
  }

  void profile(std::string_view name, const ProfileOptions& options) const {
    fixed_sizes(name);
    const Box& box = system_->box;
    const int axis = measure::profile_axis(options, box, *stage_);
    if (axis == Bins::radial && !box.container.exists()) refuse(name, "needs a container to run along r");
    if (axis == 2 && box.dimensions == 2) refuse(name, "cannot run along z in two dimensions");
    bins(name, measure::profile_bins(options, box, *stage_, 1).length, options.bin_width);
  }

  void transport(std::string_view name, const MeasureOptions& options) const {
    fixed_volume(name);
    if (stage_->swap) refuse(name, "cannot be taken while swaps move momentum and energy about");
    if (name != "viscosity" && stage_physics(*stage_).is_rough())
      refuse(name, "leaves out the energy of spin, so it needs smooth particles");
    if (system_->box.has_walls() || system_->is_obstructed() || is_out_of_equilibrium() ||
        stage_->gravity != Vec3{})
      refuse(name, "needs a bulk in equilibrium: periodic boundaries, elastic collisions and no gravity");
    if (options.schedule && options.schedule->every == 0)
      refuse(name, "needs evenly spaced samples; give it `every`, or no schedule");
  }

  void heat_capacity() const {
    constexpr std::string_view name = "heat_capacity";
    fixed_volume(name);
    if (is_out_of_equilibrium())
      refuse(name, "needs equilibrium, so elastic collisions and nothing that drives a flow");
    if (stage_physics(*stage_).is_rough())
      refuse(name, "leaves out the energy of spin, so it needs smooth particles");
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
    fixed_volume("slab");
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
  for (const bool sorts : {config.rdf.has_value(), config.psi6.has_value(), config.q6.has_value(),
                           config.crystal.has_value(), config.chemical_potential.has_value()})
    if (sorts) bytes += measure::CellList::bytes_per_particle;
  if (config.psi6 || config.q6) bytes += sizeof(std::uint8_t);
  if (config.structure_factor) bytes += 4 * sizeof(std::uint32_t);
  if (config.msd) bytes += (1 + usual_origins) * sizeof(Vec3);
  if (config.temperature_profile || config.stress_profile || config.velocity_distribution ||
      config.time_series)
    bytes += sizeof(Vec3);
  if (config.self_scattering) bytes += sizeof(Vec3);
  if (config.crystal) bytes += 40 * sizeof(float);
  if (config.relaxation) bytes += (1 + usual_origins) * sizeof(Vec3);
  if (config.velocity_autocorrelation) bytes += 2 * sizeof(Vec3);
  if (config.spectral_density) bytes += 5 * sizeof(float);
  return bytes * particles;
}

}  // namespace carom
