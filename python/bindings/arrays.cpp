#include "arrays.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <set>
#include "engine/captures.hpp"

namespace carom::python {
namespace {

/// With `width` 0 it has one axis.
template <class T, class Value>
nb::object new_array(std::size_t rows, std::size_t width, const Value& value) {
  const std::size_t columns = std::max<std::size_t>(width, 1);
  auto values = std::make_unique<std::vector<T>>();
  values->reserve(std::max<std::size_t>(rows * columns, 1));
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column)
      values->push_back(value(row, static_cast<int>(column)));
  }
  const nb::capsule owner(values.get(),
                          [](void* held) noexcept { delete static_cast<std::vector<T>*>(held); });
  const std::array shape{rows, width};
  return nb::ndarray<nb::numpy, const T>(values.release()->data(), width == 0 ? 1 : 2, shape.data(), owner)
      .cast();
}

Vec3 unwrapped(const System& system, std::size_t i) {
  return unwrap(system.box, system.position[i], system.wraps[i]);
}

template <class T>
std::vector<T> to_numbers(nb::handle given) {
  const auto array = nb::cast<nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>>(given);
  return {array.data(), array.data() + array.size()};
}

std::vector<Vec3> to_vectors(nb::handle given) {
  const auto array = nb::cast<nb::ndarray<const double, nb::ndim<2>, nb::device::cpu>>(given);
  std::vector<Vec3> vectors(array.shape(0));
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    for (int axis = 0; axis < static_cast<int>(std::min<std::size_t>(array.shape(1), 3)); ++axis) {
      vectors[i][axis] = array(i, axis);
    }
  }
  return vectors;
}

void write_box(Box& box, const nb::dict& fields) {
  if (fields.contains("box")) {
    std::vector<double> lengths = to_numbers<double>(fields["box"]);
    box.dimensions = static_cast<int>(lengths.size());
    lengths.resize(3);
    box.length = {lengths[0], lengths[1], lengths[2]};
  }
  if (fields.contains("boundary")) {
    auto kinds = nb::cast<std::vector<std::string>>(fields["boundary"]);
    kinds.resize(3);
    for (int axis = 0; axis < 3; ++axis) box.walled[axis] = kinds[axis] == "wall";
  }
  if (fields.contains("tilt")) {
    std::vector<double> tilts = to_numbers<double>(fields["tilt"]);
    tilts.resize(3);
    box.tilt = {tilts[0], tilts[1], tilts[2]};
  }
  if (fields.contains("container")) {
    const auto [shape, axis, diameter] = nb::cast<std::tuple<int, int, double>>(fields["container"]);
    box.container = {static_cast<Shape>(shape), axis, diameter};
  }
}

/// Unwrapping rounds, so a coordinate that comes back as it was read keeps the bits that it had.
void write_positions(System& system, std::vector<Vec3> positions, bool is_same_box) {
  std::vector<Wraps> wraps(positions.size());
  for (std::size_t i = 0; is_same_box && i < std::min(positions.size(), system.size()); ++i) {
    const Vec3 as_read = unwrapped(system, i);
    const Vec3 given = positions[i];
    for (int axis = 0; axis < 3; ++axis) {
      if (system.box.tilt.any() ? given != as_read : given[axis] != as_read[axis]) continue;
      positions[i][axis] = system.position[i][axis];
      wraps[i][axis] = system.wraps[i][axis];
    }
  }
  system.position = std::move(positions);
  system.wraps = std::move(wraps);
}

/// Each as the keys of a [[pair]].
nb::object read_pairs(const System& system) {
  nb::list pairs;
  for (const PairPotential& pair : system.interactions.pairs) {
    nb::dict keys;
    if (pair.first != PairPotential::any_species) {
      keys["species"] = nb::make_tuple(to_text(system.species_names.at(pair.first)),
                                       to_text(system.species_names.at(pair.second)));
    }
    keys["core"] = pair.core;
    nb::list steps;
    for (const Step& step : pair.steps) steps.append(nb::make_tuple(step.distance, step.energy));
    if (pair.is_wet) {
      keys["bridge"] = nb::make_tuple(pair.steps[0].distance, -pair.steps[0].energy);
    } else {
      keys["steps"] = steps;
    }
    pairs.append(keys);
  }
  return pairs;
}

void write_interactions(System& system, const nb::dict& fields) {
  Interactions& interactions = system.interactions;
  if (fields.contains("pairs")) {
    using Given =
        std::tuple<std::int32_t, std::int32_t, double, std::vector<std::pair<double, double>>, bool>;
    interactions.pairs.clear();
    for (const auto& [first, second, core, steps, is_wet] : nb::cast<std::vector<Given>>(fields["pairs"])) {
      PairPotential& pair = interactions.pairs.emplace_back(PairPotential{first, second, core, {}, is_wet});
      for (const auto& [distance, energy] : steps) pair.steps.push_back({distance, energy});
    }
  }
  using IdPairs = nb::ndarray<const std::int32_t, nb::shape<-1, 2>, nb::device::cpu>;
  if (fields.contains("bridges") && interactions.is_wet()) {
    const auto ids = nb::cast<IdPairs>(fields["bridges"]);
    std::set<Capture> bridges;
    for (std::size_t k = 0; k < ids.shape(0); ++k) {
      const auto [low, high] = std::minmax(ids(k, 0), ids(k, 1));
      bridges.insert({static_cast<std::uint32_t>(low), static_cast<std::uint32_t>(high), 0});
    }
    interactions.captures.emplace(bridges.begin(), bridges.end());
  }
  if (!fields.contains("bonds")) return;
  const auto ids = nb::cast<IdPairs>(fields["bonds"]);
  const auto limits =
      nb::cast<nb::ndarray<const double, nb::shape<-1, 2>, nb::device::cpu>>(fields["bond_limits"]);
  if (ids.shape(0) != limits.shape(0)) throw nb::value_error("bonds and bond_limits differ in length");
  interactions.bonds.resize(ids.shape(0));
  for (std::size_t k = 0; k < ids.shape(0); ++k) {
    interactions.bonds[k] = {static_cast<std::uint32_t>(ids(k, 0)), static_cast<std::uint32_t>(ids(k, 1)),
                             limits(k, 0), limits(k, 1)};
  }
}

/// The container, obstacles and materials go as tuples of numbers, which `_shapes.py` turns into keys.
nb::object read_shapes(const System& system, std::string_view name) {
  const Container& container = system.box.container;
  if (name == "container")
    return nb::make_tuple(static_cast<int>(container.shape), container.axis, container.diameter);
  nb::list rows;
  if (name == "obstacles") {
    for (const auto& [shape, at, way, radius] : system.obstacles)
      rows.append(nb::make_tuple(static_cast<int>(shape), at.x, at.y, at.z, way.x, way.y, way.z, radius));
  } else {
    for (const Material& material : system.materials)
      rows.append(nb::make_tuple(material.inertia, material.fixed));
  }
  return rows;
}

void write_shapes(System& system, const nb::dict& fields) {
  if (fields.contains("obstacles")) {
    system.obstacles.clear();
    for (const auto& row : nb::cast<std::vector<std::array<double, 8>>>(fields["obstacles"]))
      system.obstacles.push_back({static_cast<Shape>(static_cast<int>(row[0])),
                                  {row[1], row[2], row[3]},
                                  {row[4], row[5], row[6]},
                                  row[7]});
  }
  if (!fields.contains("materials")) return;
  system.materials.clear();
  for (const auto& [inertia, fixed] : nb::cast<std::vector<std::pair<double, bool>>>(fields["materials"]))
    system.materials.push_back({inertia, fixed});
}

}  // namespace

nb::object read_field(const System& system, std::string_view name) {
  const std::size_t count = system.size();
  const auto axes = static_cast<std::size_t>(system.box.dimensions);
  if (name == "positions") {
    return new_array<double>(count, axes,
                             [&](std::size_t i, int axis) { return unwrapped(system, i)[axis]; });
  }
  if (name == "velocities") {
    return new_array<double>(count, axes, [&](std::size_t i, int axis) { return system.velocity[i][axis]; });
  }
  if (name == "diameters")
    return new_array<double>(count, 0, [&](std::size_t i, int) { return 2 * system.radius[i]; });
  if (name == "masses")
    return new_array<double>(count, 0, [&](std::size_t i, int) { return system.mass[i]; });
  if (name == "species") {
    return new_array<std::int32_t>(count, 0, [&](std::size_t i, int) { return system.species[i]; });
  }
  if (name == "box") {
    return new_array<double>(
        axes, 0, [&](std::size_t axis, int) { return system.box.length[static_cast<int>(axis)]; });
  }
  const std::vector<Bond>& bonds = system.interactions.bonds;
  if (name == "bonds") {
    return new_array<std::int32_t>(bonds.size(), 2, [&](std::size_t k, int end) {
      return static_cast<std::int32_t>(end == 0 ? bonds[k].first : bonds[k].second);
    });
  }
  if (name == "bond_limits") {
    return new_array<double>(bonds.size(), 2, [&](std::size_t k, int end) {
      return end == 0 ? bonds[k].shortest : bonds[k].longest;
    });
  }
  if (name == "bridges") {
    const std::vector<Capture> bridges =
        system.interactions.is_wet() ? bridges_of(system, ShellTable(system)) : std::vector<Capture>{};
    return new_array<std::int32_t>(bridges.size(), 2, [&](std::size_t k, int end) {
      return static_cast<std::int32_t>(end == 0 ? bridges[k].first : bridges[k].second);
    });
  }
  if (name == "pairs") return read_pairs(system);
  if (name == "spins") {
    return new_array<double>(
        count, 3, [&](std::size_t i, int axis) { return system.spin.empty() ? 0 : system.spin[i][axis]; });
  }
  if (name == "directions") {
    return new_array<double>(count, axes, [&](std::size_t i, int axis) {
      return system.direction.empty() ? 0 : system.direction[i][axis];
    });
  }
  if (name == "tilt") {
    const Tilt& tilt = system.box.tilt;
    return new_array<double>(3, 0, [&](std::size_t k, int) {
      return std::array{tilt.xy, tilt.xz, tilt.yz}[k];
    });
  }
  if (name == "container" || name == "obstacles" || name == "materials") return read_shapes(system, name);
  nb::list words;
  if (name == "species_names") {
    for (const std::string& species : system.species_names) words.append(to_text(species));
  } else if (name == "boundary") {
    for (std::size_t axis = 0; axis < axes; ++axis)
      words.append(system.box.walled[axis] ? "wall" : "periodic");
  } else {
    throw nb::key_error("particles have no such field");
  }
  return nb::tuple(words);
}

nb::dict read_fields(const System& system) {
  nb::dict fields;
  for (const char* name :
       {"positions", "diameters", "masses", "species", "box", "species_names", "boundary", "bonds",
        "bond_limits", "pairs", "bridges", "tilt", "container", "obstacles", "materials"}) {
    fields[name] = read_field(system, name);
  }
  if (!system.velocity.empty()) fields["velocities"] = read_field(system, "velocities");
  if (!system.direction.empty()) fields["directions"] = read_field(system, "directions");
  if (!system.spin.empty()) fields["spins"] = read_field(system, "spins");
  if (system.swings != Swings{}) {
    fields["vibration"] = new_array<double>(wall_count, 3, [&](std::size_t wall, int k) {
      const auto [phase, displacement, face] = system.swings[wall];
      return std::array{phase, displacement, face}[k];
    });
  }
  return fields;
}

void write_fields(System& system, const nb::dict& fields) {
  const Box before = system.box;
  write_box(system.box, fields);
  if (fields.contains("positions"))
    write_positions(system, to_vectors(fields["positions"]), system.box == before);
  for (int axis = 0; axis < 3; ++axis) {
    if (system.box.periodic(axis) || !before.periodic(axis)) continue;
    for (Wraps& wraps : system.wraps) wraps[axis] = 0;
  }
  // Other particles than before get velocities of their own.
  if (system.size() != system.velocity.size() || system.box.dimensions != before.dimensions)
    system.velocity.clear();
  if (fields.contains("velocities")) system.velocity = to_vectors(fields["velocities"]);
  if (fields.contains("diameters")) {
    system.radius = to_numbers<double>(fields["diameters"]);
    for (double& radius : system.radius) radius /= 2;
  }
  if (fields.contains("masses")) system.mass = to_numbers<double>(fields["masses"]);
  if (fields.contains("species")) system.species = to_numbers<std::int32_t>(fields["species"]);
  if (fields.contains("species_names")) {
    system.species_names = nb::cast<std::vector<std::string>>(fields["species_names"]);
  }
  if (fields.contains("spins")) system.spin = to_vectors(fields["spins"]);
  if (fields.contains("directions")) system.direction = to_vectors(fields["directions"]);
  if (fields.contains("vibration")) {
    std::vector<Vec3> rows = to_vectors(fields["vibration"]);
    rows.resize(wall_count);
    for (int wall = 0; wall < wall_count; ++wall)
      system.swings[wall] = {rows[wall].x, rows[wall].y, rows[wall].z};
  }
  write_interactions(system, fields);
  write_shapes(system, fields);
}

nb::dict property_arrays(const std::vector<Property>& properties) {
  nb::dict arrays;
  for (const Property& property : properties)
    arrays[property.name.c_str()] =
        new_array<double>(property.values.size(), 0, [&](std::size_t i, int) { return property.values[i]; });
  return arrays;
}

std::vector<Property> to_properties(const nb::dict& arrays) {
  std::vector<Property> properties;
  for (const auto& [name, values] : arrays)
    properties.push_back({nb::str(name).c_str(), to_numbers<double>(values)});
  return properties;
}

nb::tuple table_parts(const Table& table) {
  nb::list columns;
  for (const Column& column : table.columns) {
    nb::list series;
    for (const std::string& label : column.series) series.append(to_text(label));
    const std::size_t width = column.width();
    const nb::object values =
        new_array<double>(column.values.size() / width, width,
                          [&](std::size_t row, int k) { return column.values[row * width + k]; });
    columns.append(nb::make_tuple(to_text(column.name), series, values));
  }
  return nb::make_tuple(to_text(table.name), to_text(table.title), table.samples, columns);
}

}  // namespace carom::python
