// The keys of [system] and [[obstacle]].

#include <limits>

#include "carom/system.hpp"
#include "formats/column_names.hpp"
#include "formats/limits.hpp"
#include "setup/config/tables.hpp"

namespace carom {
namespace {

template <class Read>
auto per_axis(Read read) {
  return [=](const Value& list) {
    std::vector<std::invoke_result_t<Read, Value>> items;
    for (const Value& item : list.per_axis()) items.push_back(std::invoke(read, item));
    return items;
  };
}

std::string boundary_text(const std::vector<bool>& walled) {
  Fields words;
  for (const bool is_wall : walled) words.push_back(boundary_words[is_wall ? 1 : 0]);
  return TomlText{}(words);
}

bool starts_from_file(const SystemConfig& system) { return system.start == Start::file; }

bool has_crystal_slab(const SystemConfig& system) {
  return system.slab && system.slab->start != Start::random;
}

bool has_named_start(const SystemConfig& system) { return !starts_from_file(system) && !system.basis; }

/// A basis, like a file, has a key of its own.
auto named_start() { return one_of<Start>({start_words.begin(), start_words.end() - 1}, "file"); }

int dimensions_of(Start start) {
  if (start == Start::random || start == Start::file || start == Start::basis) return 0;
  return start == Start::hex || start == Start::square ? 2 : 3;
}

/// Each key with the number of dimensions that it implies, or 0.
std::array<std::pair<const char*, std::size_t>, 9> dimension_votes(const SystemConfig& system) {
  return {{{"dimensions", system.dimensions.value_or(0)},
           {"start", dimensions_of(system.start)},
           {"cells", system.cells.size()},
           {"box", system.box.size()},
           {"aspect", system.aspect.size()},
           {"boundary", system.walled.size()},
           {"slab", system.slab ? system.slab->cells.size() : 0},
           {"basis", system.basis ? system.basis->cell.size() : 0},
           {"nucleus", system.nucleus ? dimensions_of(system.nucleus->start) : 0}}};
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
  if (starts_from_file(system)) {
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
    } else if (!system.packing_fraction && !system.number_density && system.box.empty() && !system.basis) {
      table.fail("needs one of packing_fraction, number_density and box, or a file to start from");
    }
  }
  if (system.start != Start::random)
    forbid("slab", "needs start = \"random\"; for a crystal, give the slab a start");
  if (system.tilt || system.container) forbid("slab", "cannot go with a tilt or a container");
  if (has_crystal_slab(system))
    forbid("box", "contradicts system.slab, whose cells and densities set the box");
  if (system.start != Start::random || system.slab || system.tilt || system.container)
    forbid("nucleus", "needs start = \"random\", and cannot go with a slab, a tilt or a container");
  if (system.basis && !system.packing_fraction && !system.number_density)
    forbid("aspect", "needs a density; without one, the cell of system.basis has the lengths that it lists");
  if (dimensions_of(system.start) == 0 && !system.basis)
    forbid("cells", "needs a lattice: set system.start to one, such as fcc or hex, or give system.basis");
  if (keeps_velocities) forbid("temperature", "contradicts system.velocities, which keeps those of the file");
}

const KeyTable<Density> density_keys{
    at_most_one({"packing_fraction", "number_density"}),
    key("packing_fraction", &Density::packing_fraction, &Value::at_least_zero),
    key("number_density", &Density::number_density, &Value::at_least_zero),
    check([](const Value& table, const Density& density) {
      if (density == Density{}) table.fail("needs packing_fraction or number_density");
    })};

void read_inside(const Value& table, Slab& slab) { slab.inside = density_keys.read_among_others(table); }
void write_inside(Entries& entries, const Slab& slab) {
  entries = density_keys.entries(slab.inside, entries);
}
bool is_crystal(const Slab& slab) { return slab.start != Start::random; }
bool has_outside(const Slab& slab) { return slab.outside != Density{}; }

void check_slab(const Value& table, const Slab& slab) {
  if (std::ssize(slab.cells) != dimensions_of(slab.start))
    table.fail("needs both a lattice as its start and cells for each of its axes, or neither");
  if (is_crystal(slab) && !has_outside(slab)) table.fail("needs the density outside the crystal");
}

const KeyTable<Slab> slab_keys{offered_as({"axis", "packing_fraction", "number_density", "outside"}),
                               group<1>(density_keys.names(), read_inside, write_inside),
                               key("axis", &Slab::axis, one_of<int>(axis_words)),
                               written_if(is_crystal, key("start", &Slab::start, named_start())),
                               key("cells", &Slab::cells, per_axis(integer(1, max_particles))),
                               written_if(has_outside, key("outside", &Slab::outside, nested(density_keys))),
                               check(check_slab)};

const KeyTable<Nucleus> nucleus_keys{
    required(key("start", &Nucleus::start, named_start())),
    check([](const Value& table, const Nucleus& nucleus) {
      if (nucleus.start == Start::random) table.require("start").fail_type("a lattice, such as \"fcc\"");
    }),
    required(key("particles", &Nucleus::particles, integer(1, max_particles / 100))),
    group<1>(
        density_keys.names(),
        [](const Value& table, Nucleus& nucleus) { nucleus.density = density_keys.read_among_others(table); },
        [](Entries& entries, const Nucleus& from) {
          entries = density_keys.entries(from.density, entries);
        })};

/// Lengths along the axes, or vectors.
std::vector<Vec3> read_cell_edges(const Value& list) {
  const std::vector<Value> given = list.per_axis();
  std::vector<Vec3> edges(given.size());
  for (int axis = 0; axis < std::ssize(given); ++axis) {
    if (given[axis].is(Setting::Kind::array)) {
      edges[axis] = read_vector(given[axis]);
    } else {
      edges[axis][axis] = given[axis].positive();
    }
    if (given.size() == 2 && edges[axis].z != 0) given[axis].fail("must lie in the xy plane");
  }
  return edges;
}

std::vector<BasisSite> read_basis_sites(const Value& list, const Basis& basis) {
  std::vector<BasisSite> sites;
  for (const Value& entry : list.list()) {
    if (!entry.is(Setting::Kind::array) || entry.list().size() != 1 + basis.cell.size())
      entry.fail_type(R"(a species and a share of each of the cell's edges, as in [["A", 0.5, 0.5, 0]])");
    const std::vector<Value> parts = entry.list();
    BasisSite& site = sites.emplace_back(BasisSite{std::string(trim(parts[0].text())), {}});
    for (int axis = 0; axis < std::ssize(basis.cell); ++axis)
      site.place[axis] = parts[1 + axis].between(-1, 1);
  }
  if (sites.empty()) list.fail("lists no sites");
  return sites;
}

void write_basis_sites(Entries& entries, const Basis& basis) {
  std::vector<std::string> sites;
  for (const auto& [species, place] : basis.sites) {
    std::string text = '[' + toml_string(species);
    for (int axis = 0; axis < std::ssize(basis.cell); ++axis) text += ", " + toml_number(place[axis]);
    sites.push_back(text + ']');
  }
  entries.raw("sites", '[' + joined(sites, ", ") + ']');
}

const KeyTable<Basis> basis_keys{
    required(key("cell", &Basis::cell, read_cell_edges)),
    required(group<1>({"sites"}, reader("sites", &Basis::sites, read_basis_sites), write_basis_sites))};

const KeyTable<Tilt> tilt_keys{key("xy", &Tilt::xy, &Value::number), key("xz", &Tilt::xz, &Value::number),
                               key("yz", &Tilt::yz, &Value::number)};

Shape read_container_shape(const Value& value) {
  return value.choice({"sphere", "cylinder", "circle"}) == 1 ? Shape::cylinder : Shape::sphere;
}

bool has_axis(const ContainerConfig& container) { return container.shape == Shape::cylinder; }

void check_container_axis(const Value& table, const ContainerConfig& container) {
  if (const auto axis = table.get("axis"); axis && !has_axis(container))
    axis->fail("applies only to a cylinder");
}

const KeyTable<ContainerConfig> container_keys{
    offered_as({"shape", "axis"}),
    required(key("shape", &ContainerConfig::shape,
                 KeyRule(read_container_shape, one_of<Shape>(shape_words).text))),
    key("diameter", &ContainerConfig::diameter, &Value::positive),
    check(check_container_axis),
    written_if(has_axis, key("axis", &ContainerConfig::axis, one_of<int>(axis_words))),
};

/// An axis by its letter, or any vector.
Vec3 read_direction(const Value& value) {
  Vec3 direction;
  if (value.is(Setting::Kind::text)) {
    direction[value.choice(axis_words)] = 1;
  } else if (direction = read_vector(value); direction == Vec3{}) {
    value.fail("has no direction");
  }
  return direction;
}

void check_obstacle_keys(const Value& table, const ObstacleConfig& obstacle) {
  if (obstacle.shape == Shape::plane) table.expect_keys({"shape", "centre", "normal"});
  if (obstacle.shape == Shape::sphere) table.expect_keys({"shape", "centre", "diameter"});
  if (obstacle.shape == Shape::cylinder) table.expect_keys({"shape", "centre", "diameter", "axis"});
}

bool is_round(const ObstacleConfig& obstacle) { return obstacle.shape != Shape::plane; }

void read_orientation(const Value& table, ObstacleConfig& obstacle) {
  if (obstacle.shape == Shape::plane) obstacle.direction = read_direction(table.require("normal"));
  if (obstacle.shape == Shape::cylinder)
    obstacle.direction = table.get("axis") ? read_direction(table.require("axis")) : Vec3{0, 0, 1};
}

void write_orientation(Entries& entries, const ObstacleConfig& obstacle) {
  if (obstacle.shape != Shape::sphere)
    entries.add(is_round(obstacle) ? "axis" : "normal", obstacle.direction);
}

constexpr auto most_frames = std::numeric_limits<std::int32_t>::max();

}  // namespace

const KeyTable<SystemConfig> system_keys{
    offered_as({"dimensions", "particles", "cells", "packing_fraction", "number_density", "box", "aspect",
                "start", "file", "frame", "velocities", "temperature", "boundary", "overlap_tolerance",
                "slab", "tilt", "container", "columns"}),
    at_most_one({"particles", "cells"}),
    at_most_one({"packing_fraction", "number_density", "box"}),
    at_most_one({"box", "aspect"}),
    at_most_one({"start", "file", "basis"}),
    key("dimensions", &SystemConfig::dimensions, integer(2, 3)),
    key("particles", &SystemConfig::particles, integer(1, max_particles)),
    key("cells", &SystemConfig::cells, per_axis(integer(1, max_particles))),
    key("packing_fraction", &SystemConfig::packing_fraction, &Value::fraction),
    key("number_density", &SystemConfig::number_density, &Value::positive),
    key("box", &SystemConfig::box, per_axis(&Value::positive)),
    key("aspect", &SystemConfig::aspect, per_axis(&Value::positive)),
    key("basis", &SystemConfig::basis, nested(basis_keys)),
    written_if(has_named_start, key("start", &SystemConfig::start, named_start())),
    written_if(starts_from_file, key("file", &SystemConfig::file, &Value::text)),
    check([](const Value& table, SystemConfig& system) {
      if (table.get("file")) system.start = Start::file;
      if (system.basis) system.start = Start::basis;
    }),
    written_if(starts_from_file, key("frame", &SystemConfig::frame, integer(-most_frames, most_frames))),
    written_if(starts_from_file, key("overlap_tolerance", &SystemConfig::overlap_tolerance, between(0, 0.9))),
    written_if(starts_from_file, key("atom_style", &SystemConfig::atom_style, &Value::text)),
    written_if(starts_from_file, key("columns", &SystemConfig::columns, columns_among(particle_quantities))),
    key("slab", &SystemConfig::slab, nested(slab_keys)),
    key("nucleus", &SystemConfig::nucleus, nested(nucleus_keys)),
    key("tilt", &SystemConfig::tilt, nested(tilt_keys)),
    key("container", &SystemConfig::container, nested(container_keys)),
    key("velocities", &SystemConfig::velocities, one_of<Velocities>(velocities_words)),
    key("temperature", &SystemConfig::temperature, &Value::at_least_zero),
    key("boundary", &SystemConfig::walled,
        KeyRule(per_axis(one_of<bool>(boundary_words).read), boundary_text)),
    check(check_dimensions),
    check(check_start)};

const KeyTable<ObstacleConfig> obstacle_keys{
    required(key("shape", &ObstacleConfig::shape, one_of<Shape>(shape_words, "none"))),
    key("centre", &ObstacleConfig::centre, read_vector),
    check(check_obstacle_keys),
    required_if(is_round, key("diameter", &ObstacleConfig::diameter, &Value::positive)),
    group<1>({"axis", "normal"}, read_orientation, write_orientation),
};

Vec3 read_vector(const Value& list) {
  Vec3 vector;
  int axis = 0;
  for (const Value& component : list.per_axis()) vector[axis++] = component.number();
  return vector;
}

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

std::string columns_text(const std::vector<ColumnChoice>& choices) {
  Entries table;
  for (const auto& [quantity, name, number] : choices)
    table.raw(quantity, number > 0 ? std::to_string(number) : name.empty() ? "false" : toml_string(name));
  return table.in_line();
}

}  // namespace carom
