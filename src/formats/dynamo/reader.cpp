// DynamO's configs: their particles and species, and the order of the other parts.

#include <set>
#include <utility>

#include "base/interruption.hpp"
#include "formats/dynamo/parts.hpp"
#include "formats/limits.hpp"
#include "formats/parsers.hpp"

namespace carom {
namespace dynamo {
namespace {

/// I / (m r^2) in all of DynamO's collisions, of disks too.
constexpr double solid_inertia = 0.4;

void read_particles(const ConfigFile& file, Frame& frame) {
  bool is_in_order = true;
  for (const Node particle : file.particles()) {
    allow_interruption(frame.size());
    const auto place = static_cast<double>(frame.size());
    is_in_order = is_in_order && file.real_or(particle, "ID", place) == place;
    frame.position.push_back(file.vector(file.child(particle, "P")));
    frame.velocity.push_back(file.vector(file.child(particle, "V")));
    if (const Node spin = particle.child("O")) {
      frame.spin.resize(frame.size());
      frame.spin.back() = file.vector(spin);
    }
    frame.line.push_back(file.line_of(particle));
  }
  if (!frame.spin.empty()) frame.spin.resize(frame.size());
  if (is_in_order) return;
  frame.account.warn("the IDs are out of order; as in DynamO, a particle's id is its place in the file");
}

/// Those that have particles, with their masses.
void read_species(ConfigFile& file, Frame& frame) {
  frame.species.assign(frame.size(), -1);
  frame.mass.resize(frame.size());
  const Node genus = file.child(file.simulation(), "Genus");
  for (const Node node : genus.children("Species")) {
    const Ids ids = ids_in(file, node);
    if (ids.empty()) continue;
    const std::string_view type = file.type(node);
    const bool is_fixed = type == "FixedCollider" || parse_number(file.text(node, "Mass")) == never;
    if (type != "Point" && type != "SphericalTop" && type != "FixedCollider")
      file.lacks(node, "the type " + in_quotes(type));
    frame.materials.push_back({frame.spin.empty() && type != "SphericalTop" ? 0 : solid_inertia, is_fixed});

    const std::string_view name = file.text(node, "Name");
    if (!is_printable_name(name))
      file.fail(node, "the species {} is not a name of up to {} bytes of UTF-8", in_quotes(name),
                max_name_bytes);
    if (std::ranges::count(frame.species_names, name) > 0)
      file.fail(node, "two species have the name {}", in_quotes(name));
    if (frame.species_names.size() == max_species) file.fail(node, "the limit is {} species", max_species);
    const Quantity mass = is_fixed ? Quantity{1} : file.quantity(node, "Mass");
    for (const std::uint32_t id : ids) {
      if (frame.species[id] >= 0) file.fail(node, "particle {} belongs to two species", id);
      frame.species[id] = static_cast<std::int32_t>(frame.species_names.size());
      frame.mass[id] = mass.of(id);
      if (is_fixed && frame.velocity[id] != Vec3{}) file.lacks(node, "particles of infinite mass that move");
    }
    frame.species_names.emplace_back(name);
  }
  if (const auto stray = std::ranges::find(frame.species, -1); stray != frame.species.end())
    file.fail(genus, "particle {} belongs to no species", stray - frame.species.begin());
}

/// InertiaConstant is I / m, and counts only in the energy that DynamO reports.
void compare_inertia(const ConfigFile& file, Frame& frame) {
  for (const Node node : file.section("Genus").children("Species")) {
    if (file.type(node) != "SphericalTop") continue;
    const double constant = file.positive(node, "InertiaConstant");
    const auto agrees = [&](std::uint32_t id) {
      return std::abs(solid_inertia * frame.radius[id] * frame.radius[id] - constant) < 1e-5 * constant;
    };
    if (std::ranges::all_of(ids_in(file, node), agrees)) continue;
    frame.account.warn(
        "the InertiaConstant of {} is not 2/5 of its radius squared; 2/5 is used, as in DynamO's collisions",
        title(node));
  }
}

/// The kinds within one of DynamO's species get its name and a number.
void split_species(const Kinds& kinds, Frame& frame) {
  const std::vector<std::string> whole = std::exchange(frame.species_names, {});
  const std::vector<Material> materials = std::exchange(frame.materials, {});
  std::vector<int> parts(whole.size());
  for (const Kinds::Kind& kind : kinds.all()) ++parts[kind.genus];
  std::set<std::string> taken(whole.begin(), whole.end());
  std::vector<int> numbers(whole.size());
  for (const Kinds::Kind& kind : kinds.all()) {
    frame.materials.push_back(materials[kind.genus]);
    const std::string& stem = whole[kind.genus];
    std::string& name = frame.species_names.emplace_back(stem);
    if (parts[kind.genus] == 1) continue;
    if (numbers[kind.genus] == 0) {
      frame.account.notes.push_back(
          fmt::format("the species {} became {}, since its particles interact in different ways",
                      in_quotes(stem), parts[kind.genus]));
    }
    while (!taken.insert(name).second) name = fmt::format("{}_{}", stem, ++numbers[kind.genus]);
  }
  frame.species = kinds.of_particles();
}

}  // namespace
}  // namespace dynamo

bool read_dynamo(LineReader& lines, const FileKeys& /*keys*/, Frame* frame) {
  if (lines.line_number() != 0) return false;
  lines.speak_of_line(1);
  if (frame == nullptr) return true;
  dynamo::ConfigFile file(lines);
  const std::vector<dynamo::Rule> rules = dynamo::read_rules(file);
  dynamo::read_particles(file, *frame);
  dynamo::read_species(file, *frame);
  const dynamo::Kinds kinds(file, rules, frame->species);
  dynamo::split_species(kinds, *frame);
  dynamo::read_interactions(file, rules, kinds, *frame);
  dynamo::compare_inertia(file, *frame);
  dynamo::read_box(file, *frame);
  dynamo::read_dynamics(file, kinds, *frame);
  if (std::ranges::count(frame->materials, Material{}) == std::ssize(frame->materials))
    frame->materials.clear();
  return true;
}

}  // namespace carom
