#include "setup/crystal_slab.hpp"

#include <algorithm>

#include "setup/geometry.hpp"
#include "setup/lattice.hpp"
#include "setup/occupants.hpp"
#include "setup/pair_table.hpp"
#include "setup/refuse.hpp"

namespace carom {
namespace {

Lattice lattice_of_slab(Config config) {
  config.system.start = config.system.slab.value().start;
  config.system.cells = config.system.slab.value().cells;
  return {config, 0};
}

/// The crystal alone, which is periodic.
Box box_of_crystal(Box box, const SystemOutline::SlabShape& slab) {
  box.length[slab.axis] = slab.thickness;
  box.walled = {};
  return box;
}

}  // namespace

void plan_crystal_slab(const Config& config, const std::vector<Cohort>& cohorts, double particle_volume,
                       SystemOutline& outline) {
  const Slab& keys = config.system.slab.value();
  const std::string where = config.where("system.slab");
  Box& box = outline.box;
  Lattice lattice = lattice_of_slab(config);
  SystemOutline::SlabShape slab{.axis = keys.axis.value_or(box.dimensions - 1), .sites = lattice.size()};
  if (slab.axis >= box.dimensions) refuse(where, "system.slab.axis is z, but the system has 2 dimensions");
  if (box.has_walls() || !config.chains.empty() || !config.bonds.empty())
    refuse(where, "a slab of crystal cannot go with walls, chains or bonds");
  if (slab.sites >= outline.particles)
    refuse(where, "the crystal has {} sites, which leaves none of the {} particles for the fluid", slab.sites,
           outline.particles);
  slab.outside = outline.particles - slab.sites;

  const std::vector<std::int32_t> species = lattice.site_species();
  check_occupants(config, outline, species);
  const double mean_volume = occupant_volume(cohorts, species);
  const double mean_outside = lattice.is_ordered()
                                  ? (particle_volume - static_cast<double>(slab.sites) * mean_volume) /
                                        static_cast<double>(slab.outside)
                                  : mean_volume;
  const auto volume_of = [&](const Density& density, std::size_t count, double mean) {
    const double each =
        density.packing_fraction ? mean / *density.packing_fraction : 1 / density.number_density.value();
    if (!(each < never)) refuse(where, "the densities of a slab of crystal must be positive");
    return static_cast<double>(count) * each;
  };
  const double crystal = volume_of(keys.inside, slab.sites, mean_volume);
  box.length = lattice.shape();
  box.length = dimension_root(box.dimensions, crystal / box.volume()) * box.length;
  slab.thickness = box.length[slab.axis];
  slab.packing_fraction = static_cast<double>(slab.sites) * mean_volume / crystal;
  const double fluid = slab.thickness * volume_of(keys.outside, slab.outside, mean_outside) / crystal;
  box.length[slab.axis] += fluid;

  lattice.fit(box_of_crystal(box, slab), 0);
  if (!lattice.is_ordered() && lattice.nearest_distance() <= outline.largest_diameter)
    refuse(where, "the crystal's sites are {:.6g} apart, so particles of diameter {:.6g} would overlap",
           lattice.nearest_distance(), outline.largest_diameter);
  if (fluid < 3 * outline.largest_diameter)
    refuse(where, "the fluid would be only {:.6g} thick; give system.particles more", fluid);
  outline.slab = slab;
}

std::vector<Vec3> crystal_slab_positions(const Config& config, const System& system,
                                         const SystemOutline::SlabShape& slab, const FillRegion& fill) {
  const int axis = slab.axis;
  const double length = system.box.length[axis];
  Lattice lattice = lattice_of_slab(config);
  lattice.fit(box_of_crystal(system.box, slab), 0);
  std::vector<Vec3> places = lattice.sites();
  for (Vec3& place : places) place[axis] += (length - slab.thickness) / 2;
  const double bottom = std::ranges::min(places, {}, [&](Vec3 place) { return place[axis]; })[axis];

  const std::vector<std::uint32_t> ids = occupants(system, lattice.site_species(), config.seed);

  // The fluid is grown between walls that the crystal's outer layers touch.
  const double clearance =
      (2 * std::max(1.0, PairTable(system).widest_core()) - 1) * std::ranges::max(system.radius);
  System fluid = subsystem(system, {ids.begin() + std::ssize(places), ids.end()});
  fluid.box.length[axis] = 2 * (bottom - clearance);
  fluid.box.walled[axis] = true;
  for (Vec3 place : fill(fluid, config.seed)) {
    place[axis] += clearance - bottom + (place[axis] < bottom - clearance ? length : 0);
    places.push_back(place);
  }
  System whole = system;
  whole.position.resize(places.size());
  for (std::size_t k = 0; k < ids.size(); ++k) whole.position[ids[k]] = places[k];
  if (worst_pair_overlap(whole).relative > 1e-12)
    refuse(config.where("system.slab"), "the cores would overlap on the crystal's sites");
  return whole.position;
}

}  // namespace carom
