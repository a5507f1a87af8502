#include "setup/occupants.hpp"

#include <numeric>

#include "dynamics/streams.hpp"
#include "formats/text.hpp"
#include "setup/lattice.hpp"
#include "setup/refuse.hpp"
#include "setup/shuffle.hpp"

namespace carom {

Config with_shares_of_sites(Config config, const std::vector<std::int32_t>& sites) {
  for (std::int32_t k = 0; k < std::ssize(config.species); ++k) {
    SpeciesConfig& species = config.species[k];
    const auto own = std::ranges::count(sites, k);
    if (own == 0)
      refuse(config.where(fmt::format("species.{}", k)), "species {} has no site in the lattice",
             in_quotes(species.name));
    if (!species.count && !species.number_fraction)
      species.number_fraction = static_cast<double>(own) / static_cast<double>(sites.size());
  }
  return config;
}

void check_occupants(const Config& config, const SystemOutline& outline,
                     const std::vector<std::int32_t>& sites) {
  for (std::int32_t k = 0; k < std::ssize(outline.species); ++k) {
    const SystemOutline::Species& species = outline.species[k];
    if (const std::size_t needed = std::ranges::count(sites, k); species.count < needed)
      refuse(config.where(fmt::format("species.{}", k)),
             "species {} has {} particles, but the crystal has {} sites for it", in_quotes(species.name),
             species.count, needed);
  }
}

double occupant_volume(const std::vector<Cohort>& cohorts, const std::vector<std::int32_t>& sites) {
  double volume = 0;
  double count = 0;
  for (std::int32_t k = 0; k < std::ssize(cohorts); ++k) {
    const auto members = static_cast<double>(cohorts[k].summary().count);
    const double weight =
        sites.front() == Lattice::any_species ? members : static_cast<double>(std::ranges::count(sites, k));
    volume += cohorts[k].volume() * (weight / members);
    count += weight;
  }
  return volume / count;
}

std::vector<std::uint32_t> occupants(const System& system, const std::vector<std::int32_t>& sites,
                                     std::uint64_t seed) {
  std::vector<std::uint32_t> ids(system.radius.size());
  std::iota(ids.begin(), ids.end(), 0);
  const bool takes_any = sites.front() == Lattice::any_species;
  const auto differs = [&](std::uint32_t id) {
    const bool is_same_species = system.species[id] == system.species[id > 0 ? id - 1 : 0];
    return is_same_species ? id > 0 && system.radius[id] != system.radius[id - 1] : takes_any;
  };
  if (std::ranges::any_of(ids, differs)) portable_shuffle(ids, Random(seed, streams::slab, 0));
  if (takes_any) return ids;

  std::vector<std::vector<std::uint32_t>> waiting(system.species_names.size());
  std::ranges::reverse(ids);
  for (const std::uint32_t id : ids) waiting[system.species[id]].push_back(id);
  ids.clear();
  for (const std::int32_t species : sites) {
    ids.push_back(waiting[species].back());
    waiting[species].pop_back();
  }
  for (const auto& rest : waiting) ids.insert(ids.end(), rest.rbegin(), rest.rend());
  return ids;
}

}  // namespace carom
