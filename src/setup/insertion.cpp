// The constants here are part of what a seed means, and never change.

#include "base/interruption.hpp"
#include "dynamics/streams.hpp"
#include "formats/frame.hpp"
#include "setup/geometry.hpp"
#include "setup/inserted.hpp"

namespace carom {
namespace {

/// Places the free particles of one size class. False if that needs a lower scale than the bonds have.
bool insert_free(Inserted& inserted, std::vector<std::int32_t>& waiting, std::uint64_t seed) {
  // Every waiting sphere tries once a round, in the order of space, so that the search stays in the cache.
  for (std::uint64_t round = 0; !waiting.empty(); ++round) {
    if (round >= 1000 && !inserted.system.interactions.bonds.empty()) return false;
    // Obstacles may leave no room at any size.
    if (!inserted.system.obstacles.empty() && round == 2000) return false;
    if (round >= 1000 && round % 100 == 0) inserted.scale *= 0.9;
    for (std::size_t k = 0; k < waiting.size(); ++k) {
      allow_interruption(k);
      const std::int32_t id = waiting[k];
      Random random(seed, streams::insertion, static_cast<std::uint32_t>(id), round);
      inserted.position[id] = inserted.draw_position(inserted.system.radius[id], random);
    }
    inserted.grid.sort_by_cell(waiting, inserted.position, inserted.search_radius[waiting[0]]);
    std::size_t left = 0;
    for (std::size_t k = 0; k < waiting.size(); ++k) {
      allow_interruption(k);
      if (inserted.is_free(waiting[k])) {
        inserted.add(waiting[k]);
      } else {
        waiting[left++] = waiting[k];
      }
    }
    waiting.resize(left);
  }
  return true;
}

/// Large particles come before small ones, and molecules before free particles of their beads' size.
std::optional<std::vector<Vec3>> insert_once(const System& system, const BondGraph& graph, std::uint64_t seed,
                                             double& scale) {
  Inserted inserted(system, graph, scale);
  bool has_flaws = false;
  for (std::vector<std::int32_t>& waiting : inserted.grid.ids_by_class(inserted.search_radius)) {
    if (std::erase_if(waiting, [&](std::int32_t id) { return !graph.links(id).empty(); }) > 0)
      has_flaws = !walk_molecules(inserted, seed);
    if (!insert_free(inserted, waiting, seed)) return std::nullopt;
  }
  scale = inserted.scale;
  if (!has_flaws) return std::move(inserted.position);
  System flawed = shrunken(system, std::move(inserted.position), scale);
  if (!relax(flawed, graph) || worst_wall_overlap(flawed).relative > 1e-12) return std::nullopt;
  return std::move(flawed.position);
}

}  // namespace

std::optional<std::vector<Vec3>> insert(const System& system, std::uint64_t seed, double& scale) {
  if (system.box.tilt.any()) {
    // The upright box with the same sides tiles space as this one does, and with walls its tiles cannot
    // overlap.
    System upright = system;
    upright.box.walled[1] = upright.box.walled[1] || system.box.tilt.xy != 0;
    upright.box.walled[2] = upright.box.walled[2] || system.box.tilt.xz != 0 || system.box.tilt.yz != 0;
    upright.box.tilt = {};
    auto position = insert(upright, seed, scale);
    Wraps ignored{};
    for (std::size_t id = 0; position && id < position->size(); ++id)
      (*position)[id] = wrap(system.box, (*position)[id], ignored);
    return position;
  }
  const BondGraph graph(system);
  for (int attempt = 0; attempt < 8; ++attempt, scale *= 0.75) {
    auto position = insert_once(system, graph, seed, scale);
    if (!position && system.interactions.bonds.empty()) break;
    if (!position) continue;
    for (const Bond& bond : system.interactions.bonds) {
      Wraps wraps{};
      for (const std::uint32_t id : {bond.first, bond.second})
        (*position)[id] = wrap_inside(system.box, (*position)[id], wraps);
    }
    return position;
  }
  return std::nullopt;
}

System shrunken(const System& system, std::vector<Vec3> position, double scale) {
  System small;
  small.box = system.box;
  small.obstacles = system.obstacles;
  small.position = std::move(position);
  small.radius.reserve(small.size());
  for (const double radius : system.radius) {
    allow_interruption(small.radius.size());
    small.radius.push_back(scale * radius);
  }
  if (system.interactions.plain()) return small;
  small.species = system.species;
  small.species_names = system.species_names;
  small.interactions = {system.interactions.pairs, system.interactions.bonds, std::nullopt};
  for (PairPotential& pair : small.interactions.pairs) pair = {pair.first, pair.second, pair.core};
  scale_bonds(small.interactions.bonds, scale);
  return small;
}

}  // namespace carom
