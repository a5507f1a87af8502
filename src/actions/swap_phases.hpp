#pragma once

// Swap Monte Carlo at the start of a lap. The result is that of the attempts in their serial order
// (actions/swap_pairs.hpp): one waits only if its outcome hangs on an earlier one beside it.

#include "actions/swap_pairs.hpp"
#include "base/cell_grid.hpp"
#include "engine/store/store.hpp"

namespace carom::swaps {

struct Arrays {
  CellGrid grid;
  /// One more of each than the grid has buckets. The sizes are 0 between jobs.
  int* bucket_sizes = nullptr;
  int* bucket_starts = nullptr;
  /// Their ids are slots.
  Site* sites = nullptr;
  /// By slot.
  int* places = nullptr;
  int* ranks = nullptr;
  /// By rank.
  int* slots = nullptr;
  int* verdicts = nullptr;
  const double* radii = nullptr;
  const int* ranks_by_origin = nullptr;
  bool is_discrete = false;
  std::uint64_t first_pass = 0;

  [[nodiscard]] CAROM_HD CellGrid::Address address_of(const Flight& flight) const {
    return grid.address(grid.wrapped(flight.position));
  }
};

struct CountSites {
  Arrays arrays;

  template <Model M>
  CAROM_HD void operator()(const Store<M>& store, int slot) const {
    const Particles<M>& particles = store.particles;
    arrays.places[slot] =
        atomic_add(arrays.bucket_sizes + arrays.address_of(particles.flights[slot]).bucket, 1);
    const int rank = arrays.ranks_by_origin[particles.origins_by_id[particles.ids[slot]]];
    arrays.ranks[slot] = rank;
    arrays.slots[rank] = slot;
    arrays.verdicts[rank] = -1;
  }
};

struct FillSites {
  Arrays arrays;

  template <Model M>
  CAROM_HD void operator()(const Store<M>& store, int slot) const {
    const Flight& flight = store.particles.flights[slot];
    const CellGrid::Address at = arrays.address_of(flight);
    arrays.sites[arrays.bucket_starts[at.bucket] + arrays.places[slot]] = {
        arrays.grid.wrapped(flight.position), slot, at.tag};
    store_shared(arrays.bucket_sizes + at.bucket, 0);
  }
};

/// A pair's verdict stands at its lower rank: twice the pass, and 1 more if it was accepted.
struct Pass {
  Arrays arrays;
  SwapPairs pairs;
  int number;

  /// Equal diameters are not tried.
  [[nodiscard]] CAROM_HD int mate(int rank) const {
    const int other = pairs.mate(rank);
    return arrays.radii[other] != arrays.radii[rank] ? other : rank;
  }
};

/// Whether a particle of this radius would clear the walls and the container.
template <Model M>
CAROM_HD bool fits_inside(const Rules<M>& rules, Vec3 position, double radius) {
  const Box& box = rules.box;
  bool fits =
      !box.container.exists() || norm(box.from_centre(position)) + radius <= 0.5 * box.container.diameter;
  for (int axis = 0; axis < 3; ++axis) {
    if (box.has_flat_walls(axis))
      fits = fits && position[axis] >= radius && box.length[axis] - position[axis] >= radius;
  }
  return fits;
}

/// Settles the attempt that a slot's particle leads, or counts it as waiting. Only the smaller particle can
/// come to overlap.
struct Decide {
  static constexpr int width = 1;
  Pass pass;

  template <Model M>
  CAROM_HD void operator()(const Store<M>& store, int site, Sums<width>& waiting) const {
    const Arrays& arrays = pass.arrays;
    const Site own = arrays.sites[site];
    const int rank = arrays.ranks[own.id];
    const int mate = pass.mate(rank);
    if (mate <= rank || arrays.verdicts[rank] >> 1 == pass.number) return;

    const double scale = store.rules.lap_start_scale;
    const double radius = arrays.radii[mate];
    bool overlaps = !fits_inside(store.rules, store.particles.flights[own.id].position, scale * radius);
    bool waits = false;
    const SortedSites sorted{arrays.grid, reinterpret_cast<const std::uint32_t*>(arrays.bucket_starts),
                             arrays.sites};
    const double range = scale * (radius + arrays.radii[store.particles.count - 1]);
    sorted.around(own.position, range, 0, [&](const Site& neighbour, Vec3 apart) {
      const double square = apart.x * apart.x + apart.y * apart.y + apart.z * apart.z;
      if (overlaps || square >= range * range) return;
      const auto touches = [&](int other) {
        return square < scale * (radius + arrays.radii[other]) * (scale * (radius + arrays.radii[other]));
      };
      const int other = arrays.ranks[neighbour.id];
      if (other == rank || other == mate) return;
      const int others_mate = pass.mate(other);
      const int leader = lesser(other, others_mate);
      if (leader > rank || touches(other) == touches(others_mate)) {
        overlaps = touches(other);
      } else if (const int verdict = load_shared(arrays.verdicts + leader); verdict >> 1 == pass.number) {
        overlaps = touches(verdict % 2 == 1 ? others_mate : other);
      } else {
        waits = true;
      }
    });
    if (waits && !overlaps) {
      ++waiting[0];
    } else {
      store_shared(arrays.verdicts + rank, 2 * pass.number + (overlaps ? 0 : 1));
    }
  }
};

template <class T>
CAROM_HD void exchange(T& a, T& b) {
  const T kept = a;
  a = b;
  b = kept;
}

/// Carries an accepted attempt out. Counts the attempts, and those accepted.
struct Exchange {
  static constexpr int width = 2;
  Pass pass;

  template <Model M>
  CAROM_HD void operator()(const Store<M>& store, int rank, Sums<width>& counts) const {
    const Arrays& arrays = pass.arrays;
    const int mate = pass.mate(rank);
    if (mate <= rank) return;
    ++counts[0];
    if (arrays.verdicts[rank] % 2 == 0) return;
    ++counts[1];

    const Particles<M>& particles = store.particles;
    const int a = arrays.slots[rank];
    const int b = arrays.slots[mate];
    exchange_velocities(store.rules, particles.flights[a], particles.flights[b]);
    if (Spin* spins = particles.sides.arrays[std::type_identity<Spin>{}].values) exchange(spins[a], spins[b]);
    exchange(particles.bodies[a], particles.bodies[b]);
    exchange(particles.bodies_by_id[particles.ids[a]], particles.bodies_by_id[particles.ids[b]]);
    exchange(particles.origins_by_id[particles.ids[a]], particles.origins_by_id[particles.ids[b]]);
    exchange(arrays.ranks[a], arrays.ranks[b]);
    exchange(arrays.slots[rank], arrays.slots[mate]);
  }
};

/// The task: all the passes of one window.
struct Window {
  Arrays arrays;
  int buckets;

  CAROM_TEAM_CODE
  template <class Team, class World>
  CAROM_HD void run(Team& team, const World& world) const {
    const int count = world.particles.count;
    team.each(world, count, CountSites{arrays});
    team.scan(arrays.bucket_sizes, arrays.bucket_starts, buckets + 1);
    team.each(world, count, FillSites{arrays});
    std::int64_t waited = 0;
    for (int number = 0; number < world.rules.physics.swaps.passes; ++number) {
      const Pass pass{
          arrays,
          {world.rules.seed, world.rules.stream, arrays.first_pass + number, count, arrays.is_discrete},
          number};
      for (std::int64_t before = -1; before != waited;) {
        before = waited;
        team.sum(world, count, Decide{pass}, world.counters->probe.data());
        waited = team.read(world.counters->probe.data()).value();
        team.sync();
      }
      team.sum(world, count, Exchange{pass}, world.counters->swaps.data());
    }
  }
};

}  // namespace carom::swaps
