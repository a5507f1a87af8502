#include "setup/checks.hpp"

#include <numbers>

#include "actions/free_energy.hpp"
#include "actions/stop.hpp"
#include "actions/tether.hpp"
#include "dynamics/widths.hpp"
#include "engine/driving_checks.hpp"
#include "engine/shell_table.hpp"
#include "setup/config/sections.hpp"
#include "setup/config_interactions.hpp"
#include "setup/geometry.hpp"
#include "setup/pair_table.hpp"
#include "setup/stage_physics.hpp"

namespace carom {
namespace {

void check_forces(const Config& config, const std::string& key, const StageConfig& stage,
                  const SystemOutline& outline, const SetupHooks& hooks) {
  const Box& box = outline.box;
  const bool is_held_back =
      outline.is_obstructed() || stage.thermostat || stage.brownian || stage.langevin ||
      (box.has_walls() && (stage_physics(stage).is_rough() || std::ranges::max(stage.wall_temperature) > 0));
  const std::string where = config.where(key + ".gravity");
  for (int axis = 0; axis < 3; ++axis) {
    if (stage.gravity[axis] == 0) continue;
    if (axis >= box.dimensions)
      refuse(where, "{}.gravity has a z component, but the system has 2 dimensions", key);
    if ((box.walled[axis] || outline.is_obstructed()) && stage.contact_time == 0.0) {
      refuse(config.where(key + ".contact_time"),
             "{}.contact_time must be positive where gravity presses on a wall", key);
    }
    if (!box.walled[axis] && !is_held_back) {
      hooks.warn(
          fmt::format("{}: gravity acts along {}, which is periodic, so everything falls for ever; "
                      "system.boundary sets walls",
                      where, axis_words[axis]));
    }
  }
  for (int wall = 0; wall < wall_count; ++wall) {
    if (stage.wall_temperature[wall] == 0 || box.has_flat_walls(wall / 2)) continue;
    const std::string name = fmt::format("{}.wall_temperature.{}", key, wall_words[wall]);
    refuse(config.where(name), "{} needs a wall, and system.boundary has none along {}", name,
           axis_words[wall / 2]);
  }
}

void check_profile_axes(const Config& config, const std::string& key, const MeasureConfig& measure,
                        const Box& box) {
  for_each_measurement(measure, [&](const char* name, const auto& options) {
    if constexpr (requires { options->axis; }) {
      if (!options || options->axis != 2 || box.dimensions == 3) return;
      const std::string axis = fmt::format("{}.measure.{}.axis", key, name);
      refuse(config.where(axis), "{} is z, but the system has 2 dimensions", axis);
    }
  });
}

/// The first periodic axis that is too short for a range, if there is one.
std::optional<int> short_axis(const Box& box, double range) {
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (box.periodic(axis) && width_of(box, axis) <= ShellTable::least_period * range) return axis;
  }
  return std::nullopt;
}

void check_walls(const Config& config, const std::string& key, const StageConfig& stage,
                 const SystemOutline& outline, const SetupHooks& hooks) {
  const Box& box = outline.box;
  const Physics physics = stage_physics(stage);
  for (int index = 0; index < std::ssize(stage.walls); ++index) {
    if (stage.walls[index] == WallConfig{}) continue;
    const std::string name = fmt::format("{}.wall.{}", key, surface_words[index]);
    const bool exists = index < wall_count        ? box.has_flat_walls(index / 2)
                        : index == container_wall ? box.container.exists()
                                                  : !outline.obstacles.empty();
    if (!exists)
      refuse(config.where(name), "{} names a surface that the system does not have; {} gives it", name,
             index < wall_count        ? "system.boundary"
             : index == container_wall ? "system.container"
                                       : "[[obstacle]]");
    const WallPhysics& wall = physics.walls[index];
    if ((wall.restitution < 1 || wall.amplitude > 0) && stage.contact_time == 0.0)
      refuse(config.where(key + ".contact_time"),
             "{}.contact_time must be positive beside a wall that is inelastic or vibrates", key);
    Vec3 sliding = wall.velocity;
    if (index < wall_count) sliding[index / 2] = 0;
    const bool drags = wall.roughness.is_rough() || (index < wall_count && stage.wall_temperature[index] > 0);
    if (sliding != Vec3{} && !drags)
      hooks.warn(fmt::format("{}: {} slides, but is smooth and so drags nothing along; give it friction",
                             config.where(name), name));
  }
}

void check_driving(const Config& config, std::size_t index, const SystemOutline& outline) {
  const StageConfig& stage = config.stages[index];
  const std::string key = fmt::format("stage.{}", index);
  const Box& box = outline.box;
  if (stage.compress && stage.compress->axes[2] && box.dimensions == 2)
    refuse(config.where(key + ".compress.axes"), "{}.compress.axes has z, but the system has 2 dimensions",
           key);
  try {
    check_driving(Combination{box, stage_physics(stage), outline.is_obstructed(), outline.range > 0,
                              std::ranges::any_of(outline.pairs, &PairPotential::is_wet)});
  } catch (const InputError& error) {
    refuse(config.where(key), "{}: {}", key, error.what());
  }
  pair_restitutions(config, index, outline.species_names());
  species_drives(config, index, outline.species_names(), outline.materials);
  if (stage.swap && outline.smallest_diameter == outline.largest_diameter)
    refuse(config.where(key + ".swap"), "{}.swap has nothing to exchange: all diameters are equal", key);
  if (stage.shear_rate == 0) return;
  Box leaning = box;
  leaning.tilt.xy = 0.5 * box.length.x + 0.25 * std::min(box.length.x, box.length.y);
  const double needed = std::max(outline.largest_diameter, ShellTable::least_period * outline.range);
  if (width_of(leaning, 0) <= needed)
    refuse(config.where(key + ".shear_rate"),
           "the box is too small for {}.shear_rate: at its greatest tilt it is {:.6g} wide, and the "
           "particles need over {:.6g}",
           key, width_of(leaning, 0), needed);
}

/// The packing fraction that a stage is sure to reach.
std::optional<double> sure_target(const StageConfig& stage) {
  if (!stage.compress || stage.compress->until_z || stage.time || stage.collisions || stage.stop ||
      stage.collisions_per_particle)
    return std::nullopt;
  return stage.compress->packing_fraction;
}

/// The system once a compression has reached its target. Growing particles stand for a shrinking box too,
/// since the checks look only at ratios of lengths.
SystemOutline compressed(SystemOutline outline, const Compression& compress, double target) {
  const double ratio = target / outline.packing_fraction;
  outline.packing_fraction = target;
  const auto axes = static_cast<int>(std::ranges::count(compress.axes, true));
  if (axes == 0) {
    const double growth = dimension_root(outline.box.dimensions, ratio);
    for (double* length : {&outline.range, &outline.smallest_diameter, &outline.largest_diameter})
      *length *= growth;
    return outline;
  }
  Vec3 factor{1, 1, 1};
  for (int axis = 0; axis < 3; ++axis) {
    if (compress.axes[axis]) factor[axis] = 1 / (axes == 1 ? ratio : dimension_root(axes, ratio));
    outline.box.length[axis] *= factor[axis];
  }
  const Tilt tilt = outline.box.tilt;
  outline.box.tilt = {factor.x * tilt.xy, factor.x * tilt.xz, factor.y * tilt.yz};
  return outline;
}

void check_ends(const Config& config, const std::string& key, const StageConfig& stage,
                const SystemOutline& outline) {
  if (stage.time || stage.stop || outline.pairs.empty() ||
      (stage.compress && stage.compress->packing_fraction))
    return;
  if (PairTable(outline.pairs, outline.species.size()).widest_core() > 0) return;
  refuse(config.where(key), "{} would never end: every core is 0, so nothing collides; give it a time", key);
}

}  // namespace

const char* density_key(const SystemConfig& system) {
  if (system.packing_fraction) return "system.packing_fraction";
  if (system.number_density) return "system.number_density";
  if (system.basis && system.box.empty()) return "system.basis";
  if (system.start != Start::file && system.box.empty())
    return system.slab ? "system.slab" : "system.container";
  return system.box.empty() ? "system.file" : "system.box";
}

void check_fit(const Config& config, const SystemOutline& outline) {
  const Box& box = outline.box;
  if (outline.mobile_particles() == 0)
    refuse(config.where("species"), "every particle is fixed, so nothing can move");
  const std::string key = density_key(config.system);
  const bool equal = outline.smallest_diameter == outline.largest_diameter;
  const double densest = !equal ? 1 : std::numbers::pi / std::sqrt(box.dimensions == 3 ? 18.0 : 12.0);
  // A file may pass the limit by its rounding; its overlaps tell.
  const bool can_merge = outline.bonds > 0 || outline.is_obstructed() ||
                         PairTable(outline.pairs, outline.species.size()).narrowest_core() < 1;
  if (!(outline.packing_fraction < densest) && config.system.start != Start::file && !can_merge) {
    refuse(config.where(key),
           "{} gives a packing fraction of {:.6g}, which is impossible: {} cannot pass {:.4f}", key,
           outline.packing_fraction,
           !equal                ? "particles"
           : box.dimensions == 3 ? "equal spheres"
                                 : "equal disks",
           densest);
  }
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (width_of(box, axis) <= outline.largest_diameter) {
      refuse(config.where(key),
             "the box is {:.6g} long along {}, and must be longer than the largest diameter, {:.6g}{}",
             width_of(box, axis), axis_words[axis], outline.largest_diameter,
             axis == 2 && !box.container.exists() ? "; for disks set system.dimensions = 2" : "");
    }
    if (box.length[axis] > 1e12 * outline.smallest_diameter) {
      refuse(config.where(key), "the box is {:.3g} smallest diameters long along {}, and the limit is 1e12",
             box.length[axis] / outline.smallest_diameter, axis_words[axis]);
    }
  }
  if (const auto axis = short_axis(box, outline.range)) {
    refuse(config.where(key),
           "the box is too small for the range of the cores, steps and bonds, {:.6g}: it is {:.6g} long "
           "along {}, "
           "and a periodic side must be over {} times the range",
           outline.range, width_of(box, *axis), axis_words[*axis], ShellTable::least_period);
  }
}

void check_generated_bonds(const Config& config) {
  if (!config.chains.empty() && config.system.start != Start::random) {
    refuse(config.where("chain"),
           "[[chain]] cannot start on the {} lattice; use start = \"random\", or a file",
           start_words[static_cast<int>(config.system.start)]);
  }
  for (std::size_t index = 0; index < config.bonds.size(); ++index) {
    if (config.bonds[index].lists_pairs()) continue;
    refuse(config.where(fmt::format("bond.{}", index)),
           "bond.{} needs pairs or file, since there is no system.file to bring bonds", index);
  }
}

void check_chains(const Config& config, const SystemOutline& outline) {
  if (!config.bonds.empty()) return;
  const PairTable table(outline.pairs, outline.species.size());
  const auto sequences = chain_sequences(config, outline.species_names());
  for (std::size_t index = 0; index < sequences.size(); ++index) {
    const ChainConfig& chain = config.chains[index];
    const std::vector<std::int32_t>& sequence = sequences[index];
    const std::int64_t angles = chain.ring && chain.length > 3 ? chain.length
                                : chain.ring                   ? 0
                                                               : chain.length - 2;
    for (std::int64_t place = 0; place < std::min<std::int64_t>(angles, std::ssize(sequence)); ++place) {
      const std::int32_t a = sequence[place];
      const std::int32_t b = sequence[(place + 2) % sequence.size()];
      const double contact =
          table.core(a, b) * (outline.species[a].mean_diameter + outline.species[b].mean_diameter) / 2;
      if (2 * chain.bond.longest > contact) continue;
      const std::string key = fmt::format("chain.{}.bond", index);
      refuse(config.where(key),
             "{} is too short: two bonds reach {:.6g}, and the beads at their ends touch at {:.6g}; bonds "
             "are in "
             "the same unit as diameters",
             key, 2 * chain.bond.longest, contact);
    }
  }
}

void check_bonds(System& system, double tolerance, const std::string& source, const SetupHooks& hooks) {
  // The dynamics takes such rounding as it is; so Carom's own frames load unchanged.
  constexpr double rounding = 1e-9;
  const Overlap worst = worst_bond_excess(system);
  if (worst.relative <= rounding) return;
  for (Bond& bond : system.interactions.bonds) {
    if (worst.relative <= tolerance) {
      bond.shortest *= 1 - worst.relative;
      bond.longest *= 1 + worst.relative;
    } else if (bond_excess(system, bond) == worst.relative) {
      refuse(source,
             "the bond of particles {} and {} starts outside its limits: it is {:.9g} long, and must be from "
             "{:.9g} "
             "to {:.9g}",
             bond.first, bond.second, norm(shortest_way(system, bond.first, bond.second)), bond.shortest,
             bond.longest);
    }
  }
  hooks.warn(
      fmt::format("{}: bonds are outside their limits by up to {:.3g} of their length; every limit was "
                  "widened by that share",
                  source, worst.relative));
}

void check_stage(const Config& config, std::size_t index, const SystemOutline& outline,
                 const SetupHooks& hooks) {
  const StageConfig& stage = config.stages.at(index);
  const std::string key = fmt::format("stage.{}", index);
  check_tether_keys(config, index, outline);
  check_free_energy_keys(config, index, outline);
  check_forces(config, key, stage, outline, hooks);
  check_walls(config, key, stage, outline, hooks);
  check_driving(config, index, outline);
  check_profile_axes(config, key, stage.measure, outline.box);
  check_ends(config, key, stage, outline);
  check_stop_keys(config, key, stage, outline, hooks);
  if (!stage.compress || !stage.compress->packing_fraction || outline.packing_fraction == 0) return;
  const double target = *stage.compress->packing_fraction;
  if (stage.compress->until_z && target < outline.packing_fraction * (1 - 1e-12)) {
    refuse(config.where(key + ".compress.packing_fraction"),
           "{}.compress cannot lower the packing fraction from {:.12g} to {} and also wait for until_Z", key,
           outline.packing_fraction, target);
  }
  if (!sure_target(stage)) return;
  const SystemOutline end = compressed(outline, *stage.compress, target);
  // The largest particle may be a fixed one, which needs no room.
  for (int axis = 0; axis < end.box.dimensions && end.mobile_particles() == end.particles; ++axis) {
    if (end.box.length[axis] > end.largest_diameter) continue;
    refuse(config.where(key + ".compress.packing_fraction"),
           "{}.compress cannot reach {}: the largest particle would have no room to grow, as the box would "
           "be {:.6g} of its diameters long along {}",
           key, target, end.box.length[axis] / end.largest_diameter, axis_words[axis]);
  }
  if (const auto axis = short_axis(end.box, end.range)) {
    refuse(config.where(key + ".compress.packing_fraction"),
           "{}.compress would make the box too small for the range of the cores, steps and bonds: its side "
           "along {} would be {:.6g} times the range, and must be over {} times",
           key, axis_words[*axis], width_of(end.box, *axis) / end.range, ShellTable::least_period);
  }
}

void check_stages(const Config& config, const SystemOutline& outline, const SetupHooks& hooks) {
  // The system that each stage is sure to follow. Its packing fraction is 0 once the box is unknown.
  SystemOutline later = outline;
  for (std::size_t index = 0; index < config.stages.size(); ++index) {
    check_stage(config, index, later, hooks);

    const StageConfig& stage = config.stages[index];
    const std::optional<double> target = sure_target(stage);
    if (kind_of(stage).changes_volume && !target) later.packing_fraction = 0;
    if (target && later.packing_fraction > 0) later = compressed(later, *stage.compress, *target);
  }
}

}  // namespace carom
