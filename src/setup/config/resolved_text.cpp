#include "carom/config.hpp"
#include "formats/size_table.hpp"
#include "setup/config/measure_keys.hpp"
#include "setup/config/sections.hpp"

namespace carom {
namespace {

std::string text_of(double value) { return toml_number(value); }
std::string text_of(std::int64_t value) { return std::to_string(value); }
std::string text_of(std::string_view value) { return toml_string(value); }
std::string text_of(std::array<std::uint32_t, 2> ids) { return fmt::format("[{}, {}]", ids[0], ids[1]); }
std::string text_of(Step step) {
  return fmt::format("[{}, {}]", text_of(step.distance), text_of(step.energy));
}
std::string text_of(BondLimits limits) {
  return fmt::format("[{}, {}]", text_of(limits.shortest), text_of(limits.longest));
}

std::string text_of(Vec3 value) {
  return fmt::format("[{}, {}, {}]", text_of(value.x), text_of(value.y), text_of(value.z));
}
std::string text_of(const PairRestitutionConfig& pair) {
  return fmt::format("[{}, {}, {}]", text_of(pair.first), text_of(pair.second), text_of(pair.restitution));
}

template <class T>
std::string text_of(const std::vector<T>& values) {
  std::vector<std::string> items;
  items.reserve(values.size());
  for (const T& value : values) items.push_back(text_of(value));
  return fmt::format("[{}]", joined(items, ", "));
}

/// The entries of one table. What is absent or empty is left out.
class Entries {
 public:
  explicit Entries(std::vector<std::string> entries = {}) : entries_(std::move(entries)) {}

  Entries& raw(std::string_view key, std::string_view text) {
    entries_.push_back(fmt::format("{} = {}", key, text));
    return *this;
  }
  template <class T>
  Entries& add(std::string_view key, const T& value) {
    if constexpr (requires { value.empty(); }) {
      if (value.empty()) return *this;
    }
    return raw(key, text_of(value));
  }
  template <class T>
  Entries& add(std::string_view key, const std::optional<T>& value) {
    return value ? add(key, *value) : *this;
  }

  [[nodiscard]] std::string lines() const { return joined(entries_, "\n") + '\n'; }
  [[nodiscard]] std::string under(std::string_view header) const {
    return fmt::format("\n{}\n{}", header, lines());
  }
  [[nodiscard]] std::string in_line() const {
    return entries_.empty() ? "{}" : fmt::format("{{ {} }}", joined(entries_, ", "));
  }

 private:
  std::vector<std::string> entries_;
};

Fields words_of(std::array<bool, 3> axes) {
  Fields words;
  for (int axis = 0; axis < 3; ++axis) {
    if (axes[axis]) words.push_back(axis_words[axis]);
  }
  return words;
}

Entries density_entries(const Density& density) {
  return Entries()
      .add("packing_fraction", density.packing_fraction)
      .add("number_density", density.number_density);
}

Entries slab_entries(const Slab& slab) {
  Entries entries = density_entries(slab.inside);
  if (slab.axis) entries.add("axis", axis_words[*slab.axis]);
  if (slab.start != Start::random)
    entries.add("start", start_words[static_cast<int>(slab.start)]).add("cells", slab.cells);
  if (slab.outside != Density{}) entries.raw("outside", density_entries(slab.outside).in_line());
  return entries;
}

void add_columns(Entries& entries, const std::vector<ColumnChoice>& choices) {
  Entries table;
  for (const auto& [quantity, name, number] : choices)
    table.raw(quantity, number > 0 ? text_of(number) : name.empty() ? "false" : text_of(name));
  if (!choices.empty()) entries.raw("columns", table.in_line());
}

std::string system_text(const SystemConfig& system) {
  Entries entries;
  entries.add("dimensions", std::optional<std::int64_t>(system.dimensions))
      .add("particles", system.particles)
      .add("cells", system.cells);
  entries.add("packing_fraction", system.packing_fraction).add("number_density", system.number_density);
  entries.add("box", system.box).add("aspect", system.aspect);
  if (system.start == Start::file) {
    entries.add("file", system.file)
        .add("frame", system.frame)
        .add("overlap_tolerance", system.overlap_tolerance)
        .add("atom_style", system.atom_style);
    add_columns(entries, system.columns);
  } else {
    entries.add("start", start_words[static_cast<int>(system.start)]);
  }
  if (system.slab) entries.raw("slab", slab_entries(*system.slab).in_line());
  if (const auto& tilt = system.tilt)
    entries.raw("tilt", Entries().add("xy", tilt->xy).add("xz", tilt->xz).add("yz", tilt->yz).in_line());
  if (const auto& container = system.container) {
    Entries table;
    table.add("shape", shape_words[static_cast<int>(container->shape)]).add("diameter", container->diameter);
    if (container->shape == Shape::cylinder) table.add("axis", axis_words[container->axis]);
    entries.raw("container", table.in_line());
  }
  if (system.velocities) entries.add("velocities", velocities_words[static_cast<int>(*system.velocities)]);
  Fields boundary;
  for (const bool walled : system.walled) boundary.push_back(boundary_words[walled ? 1 : 0]);
  return entries.add("temperature", system.temperature).add("boundary", boundary).under("[system]");
}

Entries sizes_entries(const Sizes& sizes) {
  Entries entries;
  if (sizes.kind == Sizes::Kind::file) {
    add_columns(entries.add("file", sizes.file), sizes.columns);
    return sizes.reading ? entries.add("reading", reading_words[static_cast<int>(*sizes.reading)]) : entries;
  }
  entries.add("distribution", size_kind_words[static_cast<int>(sizes.kind)]);
  if (sizes.kind < Sizes::Kind::file) return entries.add("spread", sizes.spread);
  if (sizes.kind == Sizes::Kind::rosin_rammler) entries.add("d63", sizes.d63);
  return entries.add("exponent", sizes.exponent)
      .add("smallest", sizes.smallest)
      .add("largest", sizes.largest);
}

std::string species_text(const SpeciesConfig& species) {
  Entries entries;
  entries.add("name", species.name)
      .add("number_fraction", species.number_fraction)
      .add("count", species.count);
  entries.add("diameter", species.diameter)
      .add("mass", species.mass)
      .add("mass_density", species.mass_density);
  if (species.sizes.kind != Sizes::Kind::equal) entries.raw("sizes", sizes_entries(species.sizes).in_line());
  if (species.fixed) entries.raw("fixed", *species.fixed ? "true" : "false");
  return entries.add("inertia", species.inertia).under("[[species]]");
}

std::string obstacle_text(const ObstacleConfig& obstacle) {
  Entries entries;
  entries.add("shape", shape_words[static_cast<int>(obstacle.shape)]).add("centre", obstacle.centre);
  if (obstacle.shape != Shape::plane) entries.add("diameter", obstacle.diameter);
  if (obstacle.shape != Shape::sphere)
    entries.add(obstacle.shape == Shape::plane ? "normal" : "axis", obstacle.direction);
  return entries.under("[[obstacle]]");
}

std::string interactions_text(const Config& config) {
  std::string text;
  for (const PairConfig& pair : config.pairs) {
    Entries entries;
    entries.add("species", pair.species).add("core", pair.core).add("steps", pair.steps);
    text += entries.under("[[pair]]");
  }
  for (const ChainConfig& chain : config.chains) {
    Entries entries;
    entries.add("count", chain.count).add("length", chain.length).add("sequence", chain.sequence);
    text += entries.add("bond", chain.bond).raw("ring", chain.ring ? "true" : "false").under("[[chain]]");
  }
  for (const BondConfig& bond : config.bonds) {
    Entries entries;
    entries.add("pairs", bond.pairs).add("file", bond.file).add("type", bond.type);
    text += entries.add("length", bond.length).under("[[bond]]");
  }
  return text;
}

Entries thermostat_entries(const Thermostat& thermostat) {
  Entries entries;
  if (const auto last = thermostat.final_temperature) {
    entries.add("temperature", std::vector{thermostat.temperature, *last});
  } else {
    entries.add("temperature", thermostat.temperature);
  }
  return entries.add("kick_rate", thermostat.kick_rate).add("ramp_time", thermostat.ramp_time);
}

void add_driving(Entries& entries, const StageConfig& stage) {
  entries.add("tangential_restitution", stage.tangential_restitution)
      .add("friction", stage.friction)
      .add("pair_restitution", stage.pair_restitutions);
  if (stage.shear_rate != 0) entries.add("shear_rate", stage.shear_rate);
  for (std::size_t index = 0; index < stage.walls.size(); ++index) {
    const WallConfig& wall = stage.walls[index];
    if (wall == WallConfig{}) continue;
    Entries table;
    table.add("restitution", wall.restitution)
        .add("tangential_restitution", wall.tangential_restitution)
        .add("friction", wall.friction)
        .add("velocity", wall.velocity);
    if (wall.amplitude > 0)
      table.raw("vibration",
                Entries().add("amplitude", wall.amplitude).add("frequency", wall.frequency).in_line());
    entries.raw(fmt::format("wall.{}", surface_words[index]), table.in_line());
  }
  if (const auto& barostat = stage.barostat) {
    Entries table;
    table.add("pressure", barostat->pressure)
        .add("axes", words_of(barostat->axes))
        .add("response_time", barostat->response_time);
    entries.raw("barostat", table.in_line());
  }
  if (const auto& swap = stage.swap)
    entries.raw("swap", Entries()
                            .add("every", swap->every)
                            .add("attempts_per_particle", swap->attempts_per_particle)
                            .in_line());
  if (const auto& stop = stage.stop)
    entries.raw("stop", Entries(criterion_entries(stop->criterion))
                            .add("largest_cluster", stop->largest_cluster)
                            .add("solid_fraction", stop->solid_fraction)
                            .in_line());
}

}  // namespace

std::string stage_keys(const StageConfig& stage) {
  Entries entries;
  entries.add("name", stage.name).add("time", stage.time).add("collisions", stage.collisions);
  entries.add("collisions_per_particle", stage.collisions_per_particle);
  if (const auto& compress = stage.compress) {
    Entries table;
    table.add("packing_fraction", compress->packing_fraction).add("until_Z", compress->until_z);
    table.add("rate", compress->rate).add("by", compress_by_words[static_cast<int>(compress->by)]);
    entries.raw("compress", table.add("axes", words_of(compress->axes)).in_line());
  }
  entries.add("restitution", stage.restitution).add("contact_time", stage.contact_time);
  entries.add("gravity", stage.gravity);
  add_driving(entries, stage);
  if (stage.thermostat) entries.raw("thermostat", thermostat_entries(*stage.thermostat).in_line());
  for (int wall = 0; wall < wall_count; ++wall) {
    const double temperature = stage.wall_temperature[wall];
    if (temperature != 0) entries.add(fmt::format("wall_temperature.{}", wall_words[wall]), temperature);
  }
  if (stage.frames) entries.raw("frames", Entries(schedule_entries(stage.frames)).in_line());
  entries.raw("collision_log", stage.collision_log ? "true" : "false");
  return entries.lines() + measure_lines(stage.measure);
}

std::string resolved_text(const Config& config) {
  std::string text = fmt::format("seed = {}\n", config.seed) + system_text(config.system);
  for (const SpeciesConfig& species : config.species) text += species_text(species);
  text += interactions_text(config);
  for (const ObstacleConfig& obstacle : config.obstacles) text += obstacle_text(obstacle);
  for (const StageConfig& stage : config.stages) text += "\n[[stage]]\n" + stage_keys(stage);
  text += Entries()
              .add("file", config.output.file)
              .add("checkpoint_minutes", config.output.checkpoint_minutes)
              .under("[output]");
  if (!config.sweep) return text;
  Entries sweep;
  sweep.add("replicas", config.sweep->replicas);
  for (const SweepAxis& axis : config.sweep->axes)
    sweep.raw(toml_string(axis.key), fmt::format("[{}]", joined(axis.values, ", ")));
  return text + sweep.under("[sweep]");
}

}  // namespace carom
