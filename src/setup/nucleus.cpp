#include "setup/nucleus.hpp"

#include <numeric>

#include "base/interruption.hpp"
#include "dynamics/streams.hpp"
#include "setup/geometry.hpp"
#include "setup/inserted.hpp"
#include "setup/lattice.hpp"
#include "setup/occupants.hpp"
#include "setup/pair_table.hpp"
#include "setup/refuse.hpp"
#include "setup/velocities.hpp"

namespace carom {
namespace {

/// A block of the nucleus's lattice, with `side` cells along each axis.
Lattice block_for_nucleus(Config config, int dimensions, std::int64_t side) {
  config.system.start = config.system.nucleus.value().start;
  config.system.cells.assign(dimensions, side);
  return {config, 0};
}

/// The sites that are nearest to the middle of the box.
CrystalBall cut_ball(const Config& config, const Box& box, const std::vector<Cohort>& cohorts) {
  const Nucleus& keys = config.system.nucleus.value();
  const Lattice cell = block_for_nucleus(config, box.dimensions, 1);
  const double cells = static_cast<double>(keys.particles) / static_cast<double>(cell.size());
  // No named cell is so long that the ball would reach out of this block.
  const auto side = static_cast<std::int64_t>(2 * dimension_root(box.dimensions, cells)) + 3;
  Lattice block = block_for_nucleus(config, box.dimensions, side);
  const std::vector<std::int32_t> species = block.site_species();
  const double each = keys.density.packing_fraction
                          ? occupant_volume(cohorts, species) / *keys.density.packing_fraction
                          : 1 / keys.density.number_density.value();
  if (!(each < never)) refuse(config.where("system.nucleus"), "the density of a nucleus must be positive");
  Box space{box.dimensions, block.shape()};
  space.length = dimension_root(box.dimensions, each * static_cast<double>(block.size()) / space.volume()) *
                 space.length;
  block.fit(space, 0);
  const std::vector<Vec3> sites = block.sites();

  std::vector<std::size_t> order(sites.size());
  std::iota(order.begin(), order.end(), 0);
  // A middle without symmetry leaves no shell of equal distances to be cut on one side.
  const Vec3 middle = 0.5 * space.length + dimension_root(box.dimensions, each) *
                                               Vec3{0.031, 0.073, box.dimensions == 3 ? 0.127 : 0};
  std::ranges::stable_sort(order, {}, [&](std::size_t site) { return norm(sites[site] - middle); });
  order.resize(keys.particles);
  CrystalBall ball{{}, {}, {Shape::sphere, 0.5 * box.length, {}, norm(sites[order.back()] - middle)}};
  for (const std::size_t site : order) {
    ball.sites.push_back(sites[site] - middle + ball.shell.centre);
    ball.species.push_back(species[site]);
  }
  return ball;
}

/// Lets the fluid flow up to the crystal, which would otherwise expand into the gap and melt. The crystal is
/// too heavy to move meanwhile. These constants are part of what a seed means.
std::vector<Vec3> with_gap_closed(System work, std::span<const std::uint32_t> crystal, std::uint64_t seed,
                                  const std::shared_ptr<Device>& device, const EngineOptions& options) {
  constexpr double thermal_times = 4;
  const double diameter =
      2 * std::accumulate(work.radius.begin(), work.radius.end(), 0.0) / static_cast<double>(work.size());
  work.mass.assign(work.size(), 1);
  draw_velocities(work, diameter * diameter, {}, seed, streams::nucleus);
  for (const std::uint32_t id : crystal) {
    work.mass[id] = 1e10;
    work.velocity[id] = {};
  }
  Engine engine(begin_stage(work, {}, seed, streams::nucleus), device,
                {.kind = options.kind, .tuning = options.tuning});
  while (engine.advance({.time = thermal_times}) == Outcome::paused) allow_interruption();
  end_stage(engine.state(), work);
  return std::move(work.position);
}

}  // namespace

CrystalBall plan_nucleus(const Config& config, const SystemOutline& outline,
                         const std::vector<Cohort>& cohorts) {
  const std::string where = config.where("system.nucleus");
  const Box& box = outline.box;
  if (outline.bonds > 0 || outline.is_obstructed())
    refuse(where, "a nucleus cannot go with chains, bonds, obstacles or fixed particles");
  if (const std::size_t sites = config.system.nucleus.value().particles; sites >= outline.particles)
    refuse(where, "the nucleus has {} sites, which leaves none of the {} particles for the fluid", sites,
           outline.particles);
  CrystalBall ball = cut_ball(config, box, cohorts);
  check_occupants(config, outline, ball.species);
  const double widest_core = std::max(1.0, PairTable(outline.pairs, cohorts.size()).widest_core());
  ball.shell.radius += (widest_core - 0.5) * outline.largest_diameter;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (2 * ball.shell.radius + outline.largest_diameter >= box.length[axis])
      refuse(where, "the nucleus is {:.6g} wide, which leaves no room beside it in a box {:.6g} long",
             2 * ball.shell.radius, box.length[axis]);
  }
  return ball;
}

std::vector<Vec3> nucleus_positions(const Config& config, const System& system, const CrystalBall& ball,
                                    const FillRegion& fill, const std::shared_ptr<Device>& device,
                                    const EngineOptions& options) {
  const std::vector<std::uint32_t> ids = occupants(system, ball.species, config.seed);
  const auto first_of_fluid = ids.begin() + std::ssize(ball.sites);
  System crystal = subsystem(system, {ids.begin(), first_of_fluid});
  crystal.position = ball.sites;
  if (const double overlap = worst_pair_overlap(crystal).relative; overlap > 0)
    refuse(config.where("system.nucleus"),
           "particles on the nucleus's sites would overlap by {:.3g}%; lower its density", 100 * overlap);

  System fluid = subsystem(system, {first_of_fluid, ids.end()});
  fluid.obstacles = {ball.shell};
  const std::vector<Vec3> outside = fill(fluid, config.seed);
  std::vector<Vec3> position(ids.size());
  for (std::size_t k = 0; k < ids.size(); ++k)
    position[ids[k]] = k < ball.sites.size() ? ball.sites[k] : outside[k - ball.sites.size()];
  return with_gap_closed(shrunken(system, std::move(position), 1), {ids.begin(), first_of_fluid}, config.seed,
                         device, options);
}

}  // namespace carom
