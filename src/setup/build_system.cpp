#include "setup/build_system.hpp"

#include "base/bond_graph.hpp"
#include "base/interruption.hpp"
#include "dynamics/random.hpp"
#include "dynamics/streams.hpp"
#include "setup/checks.hpp"
#include "setup/cohort.hpp"
#include "setup/config/sections.hpp"
#include "setup/config_interactions.hpp"
#include "setup/config_shapes.hpp"
#include "setup/crystal_slab.hpp"
#include "setup/file_start.hpp"
#include "setup/geometry.hpp"
#include "setup/lattice.hpp"
#include "setup/nucleus.hpp"
#include "setup/occupants.hpp"
#include "setup/outline.hpp"
#include "setup/pair_table.hpp"
#include "setup/particle_checks.hpp"
#include "setup/population.hpp"
#include "setup/random_start.hpp"
#include "setup/shuffle.hpp"
#include "setup/slab.hpp"
#include "setup/stage_physics.hpp"
#include "setup/unit_cell.hpp"
#include "setup/velocities.hpp"

namespace carom {
namespace {

bool can_start_at_rest(const StageConfig& stage) {
  const StageKind kind = kind_of(stage);
  if (kind.is_brownian) return true;
  // What squeezes the particles needs their pressure.
  const bool squeezes = kind.holds_temperature || (kind.deforms && kind.changes_volume);
  return !squeezes &&
         (stage.gravity != Vec3{} || stage.thermostat || stage.langevin || kind.is_stirred || kind.is_forced);
}

}  // namespace

struct SystemPlan::Parts {
  Config config;
  SetupHooks hooks;
  SystemOutline outline;
  std::vector<Cohort> cohorts;
  std::optional<Lattice> lattice;
  std::optional<CrystalBall> nucleus;
  /// Without the bonds, unless there is a [[bond]].
  Interactions interactions;
  /// If planning had to place the particles.
  std::optional<System> placed;

  [[nodiscard]] bool is_mixed() const {
    return outline.species.size() > 1 || outline.smallest_diameter != outline.largest_diameter;
  }
  [[nodiscard]] bool draws_velocities() const { return !placed || placed->velocity.empty(); }

  void plan_file() {
    placed = load_start(config, hooks);
    outline = outline_of(*placed);
    check_masses(*placed, config.where("system.file"));
    check_reach(*placed, config.where("system.file"));
    const auto draws_sizes = [](const SpeciesConfig& species) { return species.sizes.spread > 0; };
    outline.uses_seed = std::any_of(config.species.begin(), config.species.end(), draws_sizes);
  }

  void plan_generated() {
    const SystemConfig& keys = config.system;
    check_generated_bonds(config);
    const int dimensions = implied_dimensions(keys).value_or(3);
    if (!keys.cells.empty()) lattice.emplace(config, 0);
    if (!lattice && keys.particles && ordered_cell(config)) lattice.emplace(config, *keys.particles);
    const bool sets_shares = lattice && lattice->is_ordered();
    cohorts =
        make_cohorts(sets_shares ? with_shares_of_sites(config, lattice->site_species()) : config, dimensions,
                     lattice ? lattice->size() : std::optional<std::size_t>(keys.particles), hooks);
    double volume = 0;
    outline.smallest_diameter = never;
    for (const Cohort& cohort : cohorts) {
      outline.species.push_back(cohort.summary());
      outline.particles += cohort.summary().count;
      outline.smallest_diameter = std::min(outline.smallest_diameter, cohort.smallest_diameter());
      outline.largest_diameter = std::max(outline.largest_diameter, cohort.largest_diameter());
      volume += cohort.volume();
    }
    if (!lattice && keys.start != Start::random) lattice.emplace(config, outline.particles);
    outline.box =
        make_box(config, dimensions, lattice ? lattice->shape() : Vec3{1, 1, 1}, outline.particles, volume);
    if (const Tilt tilt = lattice ? lattice->tilt(outline.box.length) : Tilt{}; tilt.any()) {
      if (keys.tilt)
        refuse(config.where("system.tilt"), "system.tilt contradicts the slanted cell of system.basis");
      outline.box.tilt = tilt;
    }
    if (keys.slab && keys.slab->start != Start::random) plan_crystal_slab(config, cohorts, volume, outline);
    outline.obstacles = obstacles_of(config, outline.box);
    apply_materials(config, outline.materials);
    check_shapes(config, outline.box, outline.obstacles, outline.materials);
    outline.packing_fraction = volume / outline.box.volume();
    outline.uses_seed = !lattice || is_mixed();
    plan_interactions();
    check_fit(config, outline);
    check_chains(config, outline);
    check_planned_particles(config, outline, cohorts, [&] { return unplaced_system(); });
    if (keys.slab && !outline.obstacles.empty())
      refuse(config.where("system.slab"), "system.slab cannot go with obstacles");
    if (keys.slab && !outline.slab) outline.slab = plan_slab(config, outline);
    if (keys.nucleus) nucleus = plan_nucleus(config, outline, cohorts);
    if (lattice) lattice->is_ordered() ? fit_ordered_lattice() : fit_lattice();
  }

  void plan_interactions() {
    interactions.pairs = pair_potentials(config, outline.species_names());
    if (!config.bonds.empty()) add_bonds(config, outline.particles, interactions.bonds, hooks);
    outline_interactions(outline, interactions);
    if (!config.bonds.empty()) return;
    for (const ChainConfig& chain : config.chains) {
      if (chain.length == 1) continue;
      outline.bonds += chain.count * (chain.ring ? chain.length : chain.length - 1);
      outline.range = std::max({outline.range, chain.bond.longest, pair_range(outline)});
    }
  }

  void fit_lattice() {
    lattice->fit(outline.box, outline.largest_diameter / 2);
    const double nearest = lattice->nearest_distance();
    const bool is_additive = PairTable(outline.pairs, cohorts.size()).is_additive() && outline.bonds == 0;
    const double contact = is_additive ? outline.largest_diameter : widest_contact(outline);
    const bool is_shaped =
        outline.box.tilt.any() || outline.box.container.exists() || !outline.obstacles.empty();
    if (contact < nearest && outline.bonds == 0 && !is_shaped) return;
    // A few large particles may still fit among small ones.
    if (is_shaped || !is_additive || outline.largest_diameter + outline.smallest_diameter < 2 * nearest) {
      placed = unplaced_system();
      place_on_lattice(*placed);
      check_bonds(*placed, 0, config.where("bond"), hooks);
      if (worst_pair_overlap(*placed).relative == 0 && worst_wall_overlap(*placed).relative == 0) return;
    }
    if (is_shaped && contact < nearest) {
      refuse(config.where("system.start"),
             "particles on the {} lattice would overlap {}; use start = \"random\"",
             start_words[static_cast<int>(config.system.start)],
             outline.box.tilt.any() ? "once it is tilted" : "the container or an obstacle");
    }
    refuse(config.where(density_key(config.system)),
           "at packing fraction {:.6g} the sites of the {} lattice are {:.6g} apart, so particles "
           "{} {:.6g} would overlap; lower the density, or use start = \"random\"",
           outline.packing_fraction, start_words[static_cast<int>(config.system.start)], nearest,
           is_additive ? "of diameter" : "whose cores touch at", contact);
  }

  void fit_ordered_lattice() {
    check_occupants(config, outline, lattice->site_species());
    lattice->fit(outline.box, outline.largest_diameter / 2);
    placed = unplaced_system();
    place_on_lattice(*placed);
    check_bonds(*placed, 0, config.where("bond"), hooks);
    const std::string where = config.where(density_key(config.system));
    const std::string_view name = start_words[static_cast<int>(config.system.start)];
    if (const Overlap pair = worst_pair_overlap(*placed); pair.relative > 0) {
      const auto species_of = [&](std::int64_t id) {
        return in_quotes(placed->species_names[placed->species[id]]);
      };
      refuse(
          where,
          "at packing fraction {:.6g}, {} and {} would overlap on the {} lattice; with these sizes and this "
          "shape it holds up to {:.4f}",
          outline.packing_fraction, species_of(pair.first), species_of(pair.second), name,
          std::floor(1e4 * outline.packing_fraction * std::pow(1 - pair.relative, outline.box.dimensions)) /
              1e4);
    }
    if (const Overlap wall = worst_wall_overlap(*placed); wall.relative > 0)
      refuse(where, "particles on the {} lattice would overlap {}", name,
             surface_name(static_cast<int>(wall.second)));
  }

  /// Everything but positions and velocities.
  [[nodiscard]] System unplaced_system() const {
    System system = populate(config, cohorts);
    system.box = outline.box;
    system.interactions = interactions;
    system.materials = outline.materials;
    system.obstacles = outline.obstacles;
    if (config.bonds.empty()) add_bonds(config, outline.particles, system.interactions.bonds, hooks);
    return system;
  }

  void place_on_lattice(System& system) const {
    system.position = lattice->sites();
    if (const Box& box = outline.box; box.tilt.any()) {
      for (Vec3& site : system.position) site = box.edges().times(Edges{box.length, {}}.fractions(site));
    }
    if (lattice->is_ordered()) {
      const std::vector<Vec3> sites = system.position;
      const std::vector<std::uint32_t> ids = occupants(system, lattice->site_species(), config.seed);
      for (std::size_t site = 0; site < sites.size(); ++site) system.position[ids[site]] = sites[site];
    } else if (is_mixed()) {
      portable_shuffle(system.position, Random(config.seed, streams::lattice_sites, 0));
    }
  }
};

SystemPlan::SystemPlan(const Config& config, SetupHooks hooks) : parts_(std::make_unique<Parts>()) {
  Parts& parts = *parts_;
  parts.config = config;
  parts.hooks = std::move(hooks);
  const Interruptible interruptible(parts.hooks.check_stop);
  config.system.start == Start::file ? parts.plan_file() : parts.plan_generated();
  check_stages(config, parts.outline, parts.hooks);
  if (!parts.draws_velocities()) return;
  if (config.system.temperature != 0.0) {
    parts.outline.uses_seed = true;
  } else if (!config.stages.empty() && !can_start_at_rest(config.stages.front())) {
    refuse(config.where("system.temperature"),
           "system.temperature is 0, which needs a first stage with gravity, a thermostat, shear or a moving "
           "wall, and no "
           "compression");
  }
}

SystemPlan::~SystemPlan() = default;

const SystemOutline& SystemPlan::outline() const { return parts_->outline; }

bool SystemPlan::draws_velocities() const { return parts_->draws_velocities(); }

System SystemPlan::build(const std::shared_ptr<Device>& device, const EngineOptions& options) {
  Parts& parts = *parts_;
  const Config& config = parts.config;
  const Interruptible interruptible(parts.hooks.check_stop);
  System system = parts.placed ? std::move(*parts.placed) : parts.unplaced_system();
  if (!parts.placed && parts.lattice) parts.place_on_lattice(system);
  if (config.system.start == Start::random) {
    const FillRegion fill = [&](const System& part, std::uint64_t seed) {
      return random_positions(part, config, seed, device, options, parts.hooks);
    };
    const auto& slab = parts.outline.slab;
    system.position = parts.nucleus ? nucleus_positions(config, system, *parts.nucleus, fill, device, options)
                      : !slab       ? fill(system, config.seed)
                      : slab->sites > 0 ? crystal_slab_positions(config, system, *slab, fill)
                                        : slab_positions(system, *slab, config.seed, fill);
  }
  make_molecules_whole(system);
  if (system.velocity.empty()) {
    // Gravity and baths in the first stage change how its temperature is counted.
    Physics physics;
    if (!config.stages.empty()) {
      physics.gravity = config.stages[0].gravity;
      physics.kicks = stage_physics(config.stages[0]).kicks;
      physics.renewal = stage_physics(config.stages[0]).renewal;
    }
    draw_velocities(system, config.system.temperature.value_or(1), physics, config.seed, streams::velocities);
  }
  hold_fixed_particles(system);
  allow_interruption();
  return system;
}

System build_system(const Config& config, const std::shared_ptr<Device>& device, const EngineOptions& options,
                    const SetupHooks& hooks) {
  return SystemPlan(config, hooks).build(device, options);
}

}  // namespace carom
