#include <limits>

#include "carom/system.hpp"
#include "formats/limits.hpp"
#include "formats/size_table.hpp"
#include "setup/config/sections.hpp"

namespace carom {
namespace {

std::vector<double> read_lengths(const Value& table, std::string_view key) {
  std::vector<double> lengths;
  if (const auto list = table.get(key)) {
    for (const Value& length : list->per_axis()) lengths.push_back(length.positive());
  }
  return lengths;
}

Start read_start(const Value& value) {
  Fields words = start_words;
  std::erase(words, "file");
  return static_cast<Start>(std::ranges::find(start_words, words[value.choice(words)]) - start_words.begin());
}

std::vector<std::int64_t> read_cells(const Value& table) {
  std::vector<std::int64_t> counts;
  if (const auto list = table.get("cells")) {
    for (const Value& cells : list->per_axis()) counts.push_back(cells.integer(1, max_particles));
  }
  return counts;
}

Tilt read_tilt(const Value& table) {
  table.expect_keys({"xy", "xz", "yz"});
  const auto part = [&](const char* key) { return table.get(key, &Value::number).value_or(0); };
  return {part("xy"), part("xz"), part("yz")};
}

bool has_crystal_slab(const SystemConfig& system) {
  return system.slab && system.slab->start != Start::random;
}

int dimensions_of(Start start) {
  if (start == Start::random || start == Start::file) return 0;
  return start == Start::hex || start == Start::square ? 2 : 3;
}

/// Each key with the number of dimensions that it implies, or 0.
std::array<std::pair<const char*, std::size_t>, 7> dimension_votes(const SystemConfig& system) {
  return {{{"dimensions", system.dimensions.value_or(0)},
           {"start", dimensions_of(system.start)},
           {"cells", system.cells.size()},
           {"box", system.box.size()},
           {"aspect", system.aspect.size()},
           {"boundary", system.walled.size()},
           {"slab", system.slab ? system.slab->cells.size() : 0}}};
}

void check_dimensions(const Value& table, const SystemConfig& system) {
  std::pair<const char*, std::size_t> first{};
  for (const auto& vote : dimension_votes(system)) {
    if (first.second == 0) first = vote;
    if (vote.second == 0 || vote.second == first.second) continue;
    table.require(vote.first)
        .fail("is for {} dimensions, but system.{} is for {}", vote.second, first.first, first.second);
  }
}

void check_start(const Value& table, const SystemConfig& system) {
  const auto forbid = [&](const char* key, const char* reason) {
    if (const auto value = table.get(key)) value->fail("{}", reason);
  };
  const bool keeps_velocities = system.velocities.value_or(Velocities::draw) != Velocities::draw;
  if (system.start == Start::file) {
    for (const char* key : {"packing_fraction", "number_density"}) {
      forbid(key, "contradicts system.file, which sets the density; a stage's compress can change it");
    }
    forbid("aspect", "contradicts system.file; system.box gives a box to a file that has none");
  } else {
    for (const char* key : {"frame", "overlap_tolerance", "columns", "atom_style"})
      forbid(key, "applies only to a start from system.file");
    if (keeps_velocities) forbid("velocities", "can be kept only from system.file");
    const auto& container = system.container;
    const bool is_closed = container && container->diameter &&
                           (container->shape == Shape::sphere || implied_dimensions(system) == 2);
    if (is_closed || has_crystal_slab(system)) {
      for (const char* key : {"packing_fraction", "number_density", "aspect"})
        forbid(key, is_closed
                        ? "contradicts the container's diameter, which sets the volume; leave one of them out"
                        : "contradicts system.slab, whose cells and densities set the box");
    } else if (!system.packing_fraction && !system.number_density && system.box.empty()) {
      table.fail("needs one of packing_fraction, number_density and box, or a file to start from");
    }
  }
  if (system.start != Start::random)
    forbid("slab", "needs start = \"random\"; for a crystal, give the slab a start");
  if (system.tilt || system.container) forbid("slab", "cannot go with a tilt or a container");
  if (has_crystal_slab(system))
    forbid("box", "contradicts system.slab, whose cells and densities set the box");
  if (dimensions_of(system.start) == 0)
    forbid("cells", "needs a lattice: set system.start to fcc, hcp, bcc, sc, hex or square");
  if (keeps_velocities) forbid("temperature", "contradicts system.velocities, which keeps those of the file");
}

Density read_density(const Value& table) {
  table.at_most_one_of({"packing_fraction", "number_density"});
  const Density density{table.get("packing_fraction", &Value::at_least_zero),
                        table.get("number_density", &Value::at_least_zero)};
  if (density == Density{}) table.fail("needs packing_fraction or number_density");
  return density;
}

Slab read_slab(const Value& table) {
  table.expect_keys({"axis", "packing_fraction", "number_density", "outside", "start", "cells"});
  Slab slab;
  if (const auto axis = table.get("axis")) slab.axis = axis->choice(axis_words);
  slab.inside = read_density(table);
  if (const auto outside = table.get("outside")) {
    outside->expect_keys({"packing_fraction", "number_density"});
    slab.outside = read_density(*outside);
  }
  if (const auto start = table.get("start")) slab.start = read_start(*start);
  slab.cells = read_cells(table);
  if (std::ssize(slab.cells) != dimensions_of(slab.start))
    table.fail("needs both a lattice as its start and cells for each of its axes, or neither");
  if (slab.start != Start::random && slab.outside == Density{})
    table.fail("needs the density outside the crystal");
  return slab;
}

void read_size_law(const Value& table, Sizes& sizes) {
  const bool by_mass = sizes.kind == Sizes::Kind::rosin_rammler;
  Fields keys{"distribution", "exponent", "smallest", "largest"};
  if (by_mass) keys.emplace_back("d63");
  table.expect_keys(keys);
  sizes.exponent = table.require("exponent").between(by_mass ? 0.1 : -20, by_mass ? 100 : 20);
  if (by_mass) sizes.d63 = table.require("d63").positive();
  // Neither law has a mean by number without its ends.
  sizes.smallest = table.require("smallest").positive();
  sizes.largest = table.require("largest").positive();
  if (sizes.largest <= sizes.smallest || sizes.largest > 1e6 * sizes.smallest)
    table.require("largest").fail_type("above smallest, by a factor of up to 1e6");
  if (by_mass && (sizes.d63 < sizes.smallest / 100 || sizes.d63 > 100 * sizes.largest))
    table.require("d63").fail("is far outside the range from smallest to largest; is it in another unit?");
}

Sizes read_sizes(const Value& table) {
  table.expect_keys(
      {"distribution", "spread", "file", "reading", "columns", "exponent", "smallest", "largest", "d63"});
  Sizes sizes;
  if (const auto file = table.get("file")) {
    for (const char* key : {"distribution", "spread", "exponent", "smallest", "largest", "d63"})
      table.at_most_one_of({"file", key});
    sizes.kind = Sizes::Kind::file;
    sizes.file = file->text();
    if (const auto value = table.get("reading"))
      sizes.reading = static_cast<Reading>(value->choice(reading_words));
    if (const auto value = table.get("columns")) sizes.columns = read_columns(*value, size_quantities);
    return sizes;
  }
  Fields distributions = size_kind_words;
  std::erase(distributions, "file");
  const std::string_view word = distributions[table.require("distribution").choice(distributions)];
  const auto kind = std::ranges::find(size_kind_words, word) - size_kind_words.begin();
  sizes.kind = static_cast<Sizes::Kind>(kind);
  if (sizes.kind > Sizes::Kind::file) {
    read_size_law(table, sizes);
    return sizes;
  }
  table.expect_keys({"distribution", "spread"});
  if (sizes.kind == Sizes::Kind::equal && !table.get("spread")) return sizes;
  // Any wider, and the normal and uniform distributions would reach diameters of zero.
  constexpr std::array widest{0.0, 2.0, 0.35, 0.577};
  sizes.spread = table.require("spread").between(0, widest[kind]);
  return sizes;
}

}  // namespace

std::optional<int> implied_dimensions(const SystemConfig& system) {
  for (const auto& [key, dimensions] : dimension_votes(system)) {
    if (dimensions != 0) return static_cast<int>(dimensions);
  }
  return std::nullopt;
}

std::vector<ColumnChoice> read_columns(const Value& table, const Fields& quantities) {
  table.expect_keys(quantities);
  table.at_most_one_of({"radius", "diameter", "area", "phi", "us_mesh"});
  std::vector<ColumnChoice> choices;
  for (const std::string_view quantity : quantities) {
    const auto value = table.get(quantity);
    if (!value) continue;
    ColumnChoice& choice = choices.emplace_back(ColumnChoice{std::string(quantity), ""});
    if (value->is(Setting::Kind::text)) {
      choice.name = value->text();
    } else if (value->is(Setting::Kind::integer)) {
      choice.number = value->integer(1, max_line_bytes);
    } else if (!value->is(Setting::Kind::boolean) || value->boolean()) {
      value->fail_type("a column's name in quotes, its number from 1, or false");
    }
  }
  return choices;
}

SystemConfig read_system(const Value& table) {
  table.expect_keys({"dimensions", "particles", "cells", "packing_fraction", "number_density", "box",
                     "aspect", "start", "file", "frame", "velocities", "temperature", "boundary",
                     "overlap_tolerance", "slab", "tilt", "container", "columns", "atom_style"});
  table.at_most_one_of({"particles", "cells"});
  table.at_most_one_of({"packing_fraction", "number_density", "box"});
  table.at_most_one_of({"box", "aspect"});
  table.at_most_one_of({"start", "file"});

  SystemConfig system;
  if (const auto value = table.get("dimensions")) system.dimensions = value->integer(2, 3);
  if (const auto value = table.get("particles")) system.particles = value->integer(1, max_particles);
  system.cells = read_cells(table);
  system.packing_fraction = table.get("packing_fraction", &Value::fraction);
  system.number_density = table.get("number_density", &Value::positive);
  system.box = read_lengths(table, "box");
  system.aspect = read_lengths(table, "aspect");
  if (const auto list = table.get("boundary")) {
    for (const Value& axis : list->per_axis()) system.walled.push_back(axis.choice(boundary_words) == 1);
  }
  if (const auto value = table.get("start")) system.start = read_start(*value);
  if (const auto value = table.get("file")) {
    system.start = Start::file;
    system.file = value->text();
  }
  if (const auto value = table.get("columns")) system.columns = read_columns(*value, particle_quantities);
  if (const auto value = table.get("atom_style")) system.atom_style = value->text();
  constexpr auto most_frames = std::numeric_limits<std::int32_t>::max();
  if (const auto value = table.get("frame")) system.frame = value->integer(-most_frames, most_frames);
  if (const auto value = table.get("velocities"))
    system.velocities = static_cast<Velocities>(value->choice(velocities_words));
  system.temperature = table.get("temperature", &Value::at_least_zero);
  if (const auto value = table.get("overlap_tolerance")) system.overlap_tolerance = value->between(0, 0.9);
  if (const auto value = table.get("slab")) system.slab = read_slab(*value);
  if (const auto value = table.get("tilt")) system.tilt = read_tilt(*value);
  if (const auto value = table.get("container")) system.container = read_container(*value);

  check_dimensions(table, system);
  check_start(table, system);
  return system;
}

SpeciesConfig read_species(const Value& table) {
  table.expect_keys(
      {"name", "number_fraction", "count", "diameter", "mass", "mass_density", "sizes", "inertia", "fixed"});
  table.at_most_one_of({"number_fraction", "count"});
  table.at_most_one_of({"mass", "mass_density"});
  SpeciesConfig species;
  species.number_fraction = table.get("number_fraction", &Value::positive);
  if (species.number_fraction > 1) table.require("number_fraction").fail_type("at most 1");
  if (const auto value = table.get("count")) species.count = value->integer(1, max_particles);
  species.diameter = table.get("diameter", &Value::positive);
  species.mass = table.get("mass", &Value::positive);
  species.mass_density = table.get("mass_density", &Value::positive);
  if (const auto value = table.get("sizes")) species.sizes = read_sizes(*value);
  species.inertia = table.get("inertia", &Value::positive);
  if (species.inertia > 1)
    table.require("inertia").fail_type("at most 1, which is a ring's: it is I / (m r^2)");
  if (const auto value = table.get("fixed")) species.fixed = value->boolean();
  return species;
}

}  // namespace carom
