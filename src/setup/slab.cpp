#include "setup/slab.hpp"

#include "base/bond_graph.hpp"
#include "dynamics/streams.hpp"
#include "setup/config/sections.hpp"
#include "setup/pair_table.hpp"
#include "setup/shuffle.hpp"

namespace carom {
namespace {

/// Over that of the whole box.
double relative_density(const Density& density, const SystemOutline& outline) {
  if (density.packing_fraction) return *density.packing_fraction / outline.packing_fraction;
  return density.number_density.value_or(0) * outline.box.volume() / static_cast<double>(outline.particles);
}

struct SlabRegion {
  double start;
  double thickness;
  std::size_t wanted;
};

/// The regions outside, and then the slab. A periodic box has only one outside, which spans its boundary.
std::vector<SlabRegion> regions_of(const Box& box, const SystemOutline::SlabShape& slab) {
  const double margin = (box.length[slab.axis] - slab.thickness) / 2;
  const double above = margin + slab.thickness + slab.gap;
  const SlabRegion inside{margin, slab.thickness, max_particles};
  if (!box.walled[slab.axis]) return {{above, 2 * (margin - slab.gap), slab.outside}, inside};
  return {{0, margin - slab.gap, slab.outside / 2},
          {above, margin - slab.gap, slab.outside - slab.outside / 2},
          inside};
}

/// The index of each particle's region.
std::vector<std::uint8_t> share_among(const std::vector<SlabRegion>& regions, const System& system,
                                      std::uint64_t seed) {
  const BondGraph graph(system);
  const auto molecules = graph.molecules();
  const std::size_t particles = system.radius.size();
  // A free particle by its id, and a molecule by its index after those.
  std::vector<std::size_t> units;
  for (std::size_t unit = 0; unit < particles + molecules.size(); ++unit) {
    if (unit >= particles || graph.links(unit).empty()) units.push_back(unit);
  }
  portable_shuffle(units, Random(seed, streams::slab, 0));
  std::vector<std::uint8_t> region_of(particles);
  std::vector<std::size_t> taken(regions.size());
  for (const std::size_t unit : units) {
    allow_interruption(unit);
    const std::size_t size = unit < particles ? 1 : molecules[unit - particles].size();
    std::uint8_t region = 0;
    while (region + 1U < regions.size() && taken[region] + (size + 1) / 2 > regions[region].wanted) ++region;
    taken[region] += size;
    if (unit < particles) {
      region_of[unit] = region;
    } else {
      for (const BondGraph::Bead& bead : molecules[unit - particles]) region_of[bead.id] = region;
    }
  }
  return region_of;
}

}  // namespace

System subsystem(const System& system, const std::vector<std::uint32_t>& ids) {
  System part;
  part.box = system.box;
  part.species_names = system.species_names;
  part.interactions.pairs = system.interactions.pairs;
  std::vector<std::int32_t> new_id(system.radius.size(), -1);
  for (const std::uint32_t id : ids) {
    new_id[id] = static_cast<std::int32_t>(part.radius.size());
    part.radius.push_back(system.radius[id]);
    part.species.push_back(system.species[id]);
  }
  for (Bond bond : system.interactions.bonds) {
    if (new_id[bond.first] < 0) continue;
    bond.first = new_id[bond.first];
    bond.second = new_id[bond.second];
    part.interactions.bonds.push_back(bond);
  }
  return part;
}

SystemOutline::SlabShape plan_slab(const Config& config, const SystemOutline& outline) {
  const Slab& keys = config.system.slab.value();
  const Box& box = outline.box;
  const std::string where = config.where("system.slab");
  SystemOutline::SlabShape slab;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (box.length[axis] >= box.length[slab.axis]) slab.axis = axis;
  }
  slab.axis = keys.axis.value_or(slab.axis);
  if (slab.axis >= box.dimensions) refuse(where, "system.slab.axis is z, but the system has 2 dimensions");

  const double inside = relative_density(keys.inside, outline);
  const double outside = relative_density(keys.outside, outline);
  if (!(outside < 1 && 1 < inside)) {
    refuse(
        where,
        "system.slab must be denser, and its outside less dense, than the box as a whole, which has packing "
        "fraction {:.6g} and number density {:.6g}",
        outline.packing_fraction, static_cast<double>(outline.particles) / box.volume());
  }
  // The lever rule.
  const double share = (1 - outside) / (inside - outside);
  slab.thickness = share * box.length[slab.axis];
  slab.packing_fraction = inside * outline.packing_fraction;
  slab.outside = std::llround((1 - share) * outside * static_cast<double>(outline.particles));
  const PairTable table(outline.pairs, outline.species.size());
  slab.gap = std::max(0.0, table.widest_core() - 1) * outline.largest_diameter;
  for (const SlabRegion& region : regions_of(box, slab)) {
    if (region.thickness > (region.wanted > 0 ? outline.largest_diameter : 0)) continue;
    refuse(
        where,
        "system.slab would be {:.6g} thick in a box that is {:.6g} long along {}, which leaves no room for a "
        "particle on one side of its surface",
        slab.thickness, box.length[slab.axis], axis_words[slab.axis]);
  }
  return slab;
}

std::vector<Vec3> slab_positions(const System& system, const SystemOutline::SlabShape& slab,
                                 std::uint64_t seed, const FillRegion& fill) {
  const std::vector<SlabRegion> regions = regions_of(system.box, slab);
  const std::vector<std::uint8_t> region_of = share_among(regions, system, seed);
  const double length = system.box.length[slab.axis];
  std::vector<Vec3> position = interruptible_copies(region_of.size(), Vec3{});
  for (std::uint32_t index = 0; index < regions.size(); ++index) {
    std::vector<std::uint32_t> ids;
    for (std::uint32_t id = 0; id < region_of.size(); ++id) {
      if (region_of[id] == index) ids.push_back(id);
    }
    if (ids.empty()) continue;
    System part = subsystem(system, ids);
    part.box.length[slab.axis] = regions[index].thickness;
    part.box.walled[slab.axis] = true;
    const std::vector<Vec3> filled =
        fill(part, bits_as<std::uint64_t>(Random(seed, streams::slab, 1, index).uniform()));
    for (std::size_t k = 0; k < ids.size(); ++k) {
      double& along = (position[ids[k]] = filled[k])[slab.axis];
      along += regions[index].start;
      if (along >= length) along -= length;
    }
  }
  return position;
}

}  // namespace carom
