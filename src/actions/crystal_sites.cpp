#include "actions/crystal_sites.hpp"

#include "base/pair_search.hpp"
#include "setup/geometry.hpp"
#include "setup/pair_table.hpp"
#include "setup/shuffle.hpp"

namespace carom {

double site_spacing(const System& sites) {
  return dimension_root(sites.box.dimensions, sites.box.volume() / static_cast<double>(sites.size()));
}

double least_gap(const System& sites, double most) {
  const PairTable table(sites);
  std::vector<double> radii = table.core_radii(sites);
  for (double& radius : radii) radius += most / 2;
  const PairSearch search(sites, radii, 1);
  double least = most;
  for (std::size_t slot = 0; slot < sites.size(); ++slot) {
    search.pairs_of(slot, [&](std::int32_t a, std::int32_t b, double squared) {
      if (const double contact = table.contact(sites, a, b); a != b && contact > 0)
        least = std::min(least, std::sqrt(squared) - contact);
    });
  }
  return least;
}

double lattice_translations(const System& sites, Random random) {
  constexpr std::size_t most_tried = 256;
  constexpr int probes = 32;
  std::vector<std::vector<Vec3>> by_species(sites.species_names.size());
  for (std::size_t id = 0; id < sites.size(); ++id)
    by_species[sites.species[id]].push_back(sites.position[id]);
  // A translation takes one site of the rarest species to another.
  std::vector<Vec3> rare = std::ranges::min(
      by_species, {}, [&](const auto& own) { return own.empty() ? max_particles : own.size(); });
  portable_shuffle(rare, random);

  const double tolerance = site_spacing(sites) / 4;
  const std::size_t tried = std::min(rare.size(), most_tried);
  double found = 0;
  for (std::size_t k = 0; k < tried; ++k) {
    bool fits = true;
    for (int probe = 0; probe < probes && fits; ++probe) {
      const auto id =
          static_cast<std::size_t>(random.uniform() * static_cast<double>(sites.size())) % sites.size();
      const Vec3 moved = sites.position[id] + (rare[k] - rare[0]);
      fits = std::ranges::any_of(by_species[sites.species[id]], [&](Vec3 site) {
        return norm(shortest_way(sites.box, site - moved)) < tolerance;
      });
    }
    found += fits ? 1 : 0;
  }
  // The primitive cell holds a whole number of those sites.
  return found <= 1 ? 1 : static_cast<double>(rare.size()) / std::round(static_cast<double>(tried) / found);
}

double room_for_shifts(std::vector<Vec3> displacements, int dimensions, double reach, Random random) {
  constexpr int tries = 256;
  Vec3 low;
  Vec3 width;
  double volume = 1;
  for (int axis = 0; axis < dimensions; ++axis) {
    const auto [least, most] = std::ranges::minmax(displacements, {}, [&](Vec3 one) { return one[axis]; });
    low[axis] = -reach - least[axis];
    width[axis] = std::max(0.0, 2 * reach - (most[axis] - least[axis]));
    volume *= width[axis];
  }
  // Only the few that are furthest out can be the first to leave.
  std::ranges::sort(displacements, std::greater(), [](Vec3 one) { return dot(one, one); });
  int inside = 0;
  for (int turn = 0; turn < tries; ++turn) {
    Vec3 shift;
    for (int axis = 0; axis < dimensions; ++axis) shift[axis] = low[axis] + random.uniform() * width[axis];
    const auto decisive = std::ranges::find_if(displacements, [&](Vec3 one) {
      return norm(one + shift) > reach || norm(one) + norm(shift) < reach;
    });
    inside += decisive == displacements.end() || norm(*decisive + shift) <= reach ? 1 : 0;
  }
  return volume * inside / tries;
}

}  // namespace carom
