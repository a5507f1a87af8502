#include "simulation/given_system.hpp"

#include <algorithm>
#include <set>

#include "formats/frame.hpp"
#include "formats/limits.hpp"
#include "formats/text.hpp"
#include "setup/checks.hpp"
#include "setup/config_interactions.hpp"
#include "setup/config_shapes.hpp"
#include "setup/file_start.hpp"
#include "setup/particle_checks.hpp"
#include "setup/refuse.hpp"

namespace carom {
namespace {

const std::string given_source = "the given particles";

bool is_magnitude(double value) { return value >= smallest_magnitude && value <= largest_magnitude; }

/// The limits of every number in a config.
void check_numbers(std::initializer_list<double> numbers, const char* what) {
  for (const double number : numbers) {
    if (number == 0 || is_magnitude(std::abs(number))) continue;
    refuse(given_source, "{} has the number {}, and the limits are {} and {}", what, number,
           smallest_magnitude, largest_magnitude);
  }
}

/// For numbers that the dynamics makes too, which may be as small as rounding leaves them.
void check_lengths(std::initializer_list<double> lengths, const char* what) {
  for (const double length : lengths) {
    if (!(std::abs(length) < smallest_magnitude)) check_numbers({length}, what);
  }
}

void check_given_rules(const System& system) {
  const auto [xy, xz, yz] = system.box.tilt;
  check_lengths({xy, xz, yz}, "the tilt");
  check_numbers({system.box.container.diameter}, "the container");
  for (const auto& [shape, centre, direction, radius] : system.obstacles) {
    check_lengths({centre.x, centre.y, centre.z}, "an obstacle");
    check_numbers({2 * radius}, "an obstacle");
    if (shape != Shape::plane && !(radius > 0))
      refuse(given_source, "an obstacle's diameter must be positive");
  }
  for (const PairPotential& pair : system.interactions.pairs) {
    check_numbers({pair.core}, "a pair's core");
    for (const Step& step : pair.steps) check_numbers({step.distance, step.energy}, "a pair's step");
  }
  for (const Bond& bond : system.interactions.bonds) check_numbers({bond.shortest}, "a bond");
  for (const Material& material : system.materials) check_numbers({material.inertia}, "an inertia");
}

void check_given_box(const Box& box) {
  if (box.dimensions != 2 && box.dimensions != 3) {
    refuse(given_source, "the box has {} dimensions, and must have 2 or 3", box.dimensions);
  }
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (is_magnitude(box.length[axis])) continue;
    refuse(given_source, "the box is {} long along {}, and the limits are {} and {}", box.length[axis],
           "xyz"[axis], smallest_magnitude, largest_magnitude);
  }
  if (box.dimensions == 2 && (box.length.z != 0 || box.walled[2])) {
    refuse(given_source, "a box of 2 dimensions has no length and no walls along z");
  }
}

void check_given_counts(const System& system) {
  if (system.size() == 0 || system.size() > max_particles) {
    refuse(given_source, "there are {}, and the limits are 1 and {}", system.size(), max_particles);
  }
  for (const auto& [count, what] :
       {std::pair{system.velocity.size(), "velocities"},
        {system.radius.size(), "radii"},
        {system.mass.size(), "masses"},
        {system.species.size(), "species"},
        {system.wraps.size(), "wraps"},
        {system.spin.empty() ? system.size() : system.spin.size(), "spins"},
        {system.direction.empty() ? system.size() : system.direction.size(), "directions"}}) {
    if (count != system.size())
      refuse(given_source, "there are {} positions but {} {}", system.size(), count, what);
  }
}

void check_given_names(const std::vector<std::string>& names) {
  if (names.size() > max_species) refuse(given_source, "the limit is {} species", max_species);
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!is_printable_name(name)) {
      refuse(given_source, "the species {} is not a name of up to {} bytes of UTF-8", in_quotes(name),
             max_name_bytes);
    }
    if (!seen.insert(name).second) refuse(given_source, "two species have the name {}", in_quotes(name));
  }
}

void check_given_materials(const std::vector<Material>& materials) {
  for (const Material& material : materials) {
    if (material.inertia >= 0 && material.inertia <= 1) continue;
    refuse(given_source, "a species has the inertia {}, and the limits are 0 and 1", material.inertia);
  }
}

void check_given_particle(const System& system, std::size_t i) {
  const Box& box = system.box;
  for (int axis = 0; axis < 3; ++axis) {
    const double position = system.position[i][axis];
    const double velocity = system.velocity[i][axis];
    if (!std::isfinite(position)) refuse(given_source, "particle {} has {} = {}", i, "xyz"[axis], position);
    if (!(std::abs(velocity) <= largest_magnitude)) {
      refuse(given_source, "particle {} has v{} = {}, and the limit is {}", i, "xyz"[axis], velocity,
             largest_magnitude);
    }
    if (axis >= box.dimensions) {
      if (position == 0 && velocity == 0) continue;
      refuse(given_source, "the box has no depth, but particle {} lies or moves out of the plane", i);
    }
    if (std::abs(position) > 1e9 * box.length[axis] ||
        std::abs(static_cast<double>(system.wraps[i][axis])) > 1e9) {
      refuse(given_source, "particle {} is over 1e9 box lengths away", i);
    }
    if (box.walled[axis] && system.wraps[i][axis] != 0) {
      refuse(given_source, "particle {} has wraps along {}, which has walls", i, "xyz"[axis]);
    }
  }
  for (const auto& [value, what] : {std::pair{system.radius[i], "radius"}, {system.mass[i], "mass"}}) {
    if (is_magnitude(value)) continue;
    refuse(given_source, "particle {} has the {} {}, and the limits are {} and {}", i, what, value,
           smallest_magnitude, largest_magnitude);
  }
  if (const Vec3 spin = system.spin.empty() ? Vec3{} : system.spin[i];
      !(norm(spin) <= largest_magnitude) || (box.dimensions == 2 && (spin.x != 0 || spin.y != 0))) {
    refuse(given_source, "particle {} has the spin ({}, {}, {}); it must be finite, and about z for a disk",
           i, spin.x, spin.y, spin.z);
  }
  if (const Vec3 way = system.direction.empty() ? Vec3{} : system.direction[i];
      (way != Vec3{} && !is_magnitude(norm(way))) || (box.dimensions == 2 && way.z != 0)) {
    refuse(given_source,
           "particle {} has the direction ({}, {}, {}); it must be finite, and in a disk's plane", i, way.x,
           way.y, way.z);
  }
  if (system.species[i] < 0 || system.species[i] >= std::ssize(system.species_names)) {
    refuse(given_source, "particle {} is of species {}, but {} are named", i, system.species[i],
           system.species_names.size());
  }
}

/// What must hold before anything looks at a bond. The engine checks the rest.
void check_given_bonds(const System& system) {
  for (const auto& [first, second, shortest, longest] : system.interactions.bonds) {
    if (first == second || std::max(first, second) >= system.size()) {
      refuse(given_source, "a bond joins {} and {}, and must join two of the particles 0 to {}", first,
             second, system.size() - 1);
    }
    if (shortest >= 0 && shortest < longest && is_magnitude(longest)) continue;
    refuse(given_source,
           "the bond of particles {} and {} has the limits {} and {}; they must rise from 0 or more", first,
           second, shortest, longest);
  }
}

}  // namespace

void fill_defaults(System& system) {
  if (system.mass.empty()) system.mass.assign(system.size(), 1);
  if (system.species.empty()) system.species.resize(system.size());
  if (system.species_names.empty()) system.species_names = {"A"};
}

bool same_rules(const System& a, const System& b) {
  const auto same_ids = [](const Bond& one, const Bond& other) {
    return one.first == other.first && one.second == other.second;
  };
  return a.interactions.pairs == b.interactions.pairs &&
         std::ranges::equal(a.interactions.bonds, b.interactions.bonds, same_ids);
}

bool same_geometry(const System& a, const System& b) {
  return a.box == b.box && a.position == b.position && a.radius == b.radius && a.obstacles == b.obstacles &&
         a.materials == b.materials && same_rules(a, b) && a.interactions.bonds == b.interactions.bonds &&
         ((a.interactions.pairs.empty() && !a.has_fixed_species()) || a.species == b.species);
}

void accept_system(System& system, const Config& config, const SetupHooks& hooks, const System* known) {
  if (system.wraps.empty()) system.wraps.resize(system.size());
  check_given_box(system.box);
  check_given_counts(system);
  check_given_names(system.species_names);
  check_given_materials(system.materials);
  for (std::size_t i = 0; i < system.size(); ++i) check_given_particle(system, i);
  check_given_bonds(system);
  check_given_rules(system);
  check_masses(system, given_source);
  hold_fixed_particles(system);
  if (known == nullptr) {
    if (!config.obstacles.empty()) system.obstacles = obstacles_of(config, system.box);
    add_interactions(config, system, hooks);
  } else if (same_geometry(system, *known) && system.species_names.size() == known->species_names.size()) {
    return;
  }
  if (known != nullptr || !config.pairs.empty()) system.interactions.forget_captures();

  Config as_file;
  as_file.source.path = given_source;
  as_file.system.start = Start::file;
  check_shapes(as_file, system.box, system.obstacles, system.materials);
  // Before any search for close pairs, which takes long in a box that is too small or too long.
  check_reach(system, given_source);
  check_fit(as_file, outline_of(system));
  for (std::size_t i = 0; i < system.size(); ++i) {
    system.position[i] = wrap_inside(system.box, system.position[i], system.wraps[i]);
  }
  check_bonds(system, config.system.overlap_tolerance, given_source, hooks);
  if (!system.interactions.pairs.empty() || !system.interactions.bonds.empty()) begin_stage(system, {}, 0, 0);
  remove_overlaps(system, config.system.overlap_tolerance, given_source, hooks);
}

void describe_given_system(Config& config, const System& system) {
  SystemConfig keys;
  keys.dimensions = system.box.dimensions;
  keys.start = Start::file;
  keys.file = "(given by the caller)";
  keys.temperature = config.system.temperature;
  keys.overlap_tolerance = config.system.overlap_tolerance;
  config.system = keys;
  config.species.clear();
}

}  // namespace carom
