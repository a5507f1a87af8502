#include "setup/outline.hpp"

#include "base/interruption.hpp"
#include "setup/compensated_sum.hpp"
#include "setup/geometry.hpp"
#include "setup/pair_table.hpp"

namespace carom {

std::vector<std::string> SystemOutline::species_names() const {
  std::vector<std::string> names;
  names.reserve(species.size());
  for (const Species& one : species) names.push_back(one.name);
  return names;
}

std::size_t SystemOutline::mobile_particles() const {
  std::size_t mobile = particles;
  for (std::size_t k = 0; k < std::min(materials.size(), species.size()); ++k)
    mobile -= materials[k].fixed ? species[k].count : 0;
  return mobile;
}

double widest_contact(const SystemOutline& outline) {
  const auto& species = outline.species;
  const PairTable table(outline.pairs, species.size());
  double contact = 0;
  for (std::size_t a = 0; a < species.size(); ++a) {
    for (std::size_t b = 0; b <= a; ++b)
      contact = std::max(contact,
                         table.core(a, b) * (species[a].largest_diameter + species[b].largest_diameter) / 2);
  }
  return contact;
}

double pair_range(const SystemOutline& outline) {
  const auto& species = outline.species;
  const PairTable table(outline.pairs, species.size());
  double longest = 0;
  double range = 0;
  for (std::size_t a = 0; a < species.size(); ++a) {
    double stretch = 1;
    for (std::size_t b = 0; b < species.size(); ++b) {
      if (species[b].count > 0) stretch = std::max(stretch, table.range(a, b));
    }
    const double reach = stretch * species[a].largest_diameter / 2;
    range = std::max(range, reach + std::max(longest, species[a].count > 1 ? reach : 0));
    longest = std::max(longest, reach);
  }
  return range;
}

void outline_interactions(SystemOutline& outline, const Interactions& interactions) {
  outline.pairs = interactions.pairs;
  outline.bonds = interactions.bonds.size();
  if (interactions.plain()) return;
  outline.range = pair_range(outline);
  for (const Bond& bond : interactions.bonds) outline.range = std::max(outline.range, bond.longest);
}

SystemOutline outline_of(const System& system) {
  SystemOutline outline;
  outline.particles = system.size();
  outline.box = system.box;
  outline.materials = system.materials;
  outline.obstacles = system.obstacles;
  outline.packing_fraction = packing_fraction(system);
  outline.smallest_diameter = never;
  for (const std::string& name : system.species_names) outline.species.push_back({name});
  std::vector<CompensatedSum> diameters(outline.species.size());
  std::vector<CompensatedSum> masses(outline.species.size());
  for (std::size_t i = 0; i < system.size(); ++i) {
    allow_interruption(i);
    const double diameter = 2 * system.radius[i];
    SystemOutline::Species& species = outline.species[system.species[i]];
    ++species.count;
    species.largest_diameter = std::max(species.largest_diameter, diameter);
    diameters[system.species[i]] += diameter;
    masses[system.species[i]] += system.mass[i];
    outline.smallest_diameter = std::min(outline.smallest_diameter, diameter);
    outline.largest_diameter = std::max(outline.largest_diameter, diameter);
  }
  for (std::size_t k = 0; k < outline.species.size(); ++k) {
    const auto count = static_cast<double>(std::max<std::size_t>(outline.species[k].count, 1));
    outline.species[k].mean_diameter = diameters[k].value() / count;
    outline.species[k].mean_mass = masses[k].value() / count;
  }
  outline_interactions(outline, system.interactions);
  return outline;
}

}  // namespace carom
