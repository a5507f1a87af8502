#pragma once

// Swap Monte Carlo at the start of a lap. The result is that of the attempts in their serial order
// (actions/swap_pairs.hpp): one waits only if its outcome hangs on an earlier one beside it.

#include "actions/swap_pairs.hpp"
#include "base/cell_grid.hpp"
#include "engine/store/store.hpp"

namespace carom::swaps {

/// The earlier attempts on which a waiting one hangs. Each is twice its leader's rank, and 1 more if its
/// being accepted would be in the way, and not its being refused.
struct alignas(16) Rivals {
  static constexpr int room = 7;
  /// It may exceed the room, and is 0 once the attempt is settled.
  int count = 0;
  std::array<int, room> codes{};
};

struct Arrays {
  CellGrid grid;
  /// One more of each than the grid has buckets. The sizes are 0 between jobs.
  int* bucket_sizes = nullptr;
  int* bucket_starts = nullptr;
  /// Their ids are ranks.
  Site* sites = nullptr;
  /// By site.
  Rivals* rivals = nullptr;
  /// By slot.
  int* places = nullptr;
  /// By rank.
  int* slots = nullptr;
  int* site_numbers = nullptr;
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
    arrays.places[slot] =
        atomic_add(arrays.bucket_sizes + arrays.address_of(store.particles.flights[slot]).bucket, 1);
  }
};

struct FillSites {
  Arrays arrays;

  template <Model M>
  CAROM_HD void operator()(const Store<M>& store, int slot) const {
    const Particles<M>& particles = store.particles;
    const int rank = arrays.ranks_by_origin[particles.origins_by_id[particles.ids[slot]]];
    const Flight& flight = particles.flights[slot];
    const CellGrid::Address at = arrays.address_of(flight);
    const int site = arrays.bucket_starts[at.bucket] + arrays.places[slot];
    arrays.sites[site] = {arrays.grid.wrapped(flight.position), rank, at.tag};
    arrays.slots[rank] = slot;
    arrays.site_numbers[rank] = site;
    arrays.verdicts[rank] = -1;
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

/// Settles the attempt that a site's particle leads, or counts it as waiting. Only the smaller particle can
/// come to overlap.
struct Decide {
  static constexpr int width = 1;
  Pass pass;
  bool is_first;

  template <Model M>
  CAROM_HD void operator()(const Store<M>& store, int site, Sums<width>& waiting) const {
    const Arrays& arrays = pass.arrays;
    Rivals& rivals = arrays.rivals[site];
    if (!is_first && rivals.count == 0) return;
    const Rivals before = rivals;
    rivals.count = 0;
    const Site own = arrays.sites[site];
    if (is_first && pass.mate(own.id) <= own.id) return;
    int count = 0;
    bool overlaps = false;
    const auto meet = [&](int code, int verdict) {
      if (verdict >> 1 == pass.number) {
        overlaps = overlaps || verdict % 2 == code % 2;
      } else if (count++ < Rivals::room) {
        rivals.codes[count - 1] = code;
      }
    };
    if (is_first || before.count > Rivals::room) {
      look_around(store, own, overlaps,
                  [&](int code) { meet(code, load_shared(arrays.verdicts + code / 2)); });
    } else {
      // All the verdicts are on their way at once.
      std::array<int, Rivals::room> verdicts{};
      CAROM_UNROLL
      for (int k = 0; k < Rivals::room; ++k) {
        if (k < before.count) verdicts[k] = load_shared(arrays.verdicts + before.codes[k] / 2);
      }
      CAROM_UNROLL
      for (int k = 0; k < Rivals::room; ++k) {
        if (k < before.count) meet(before.codes[k], verdicts[k]);
      }
    }
    if (count > 0 && !overlaps) {
      rivals.count = count;
      ++waiting[0];
    } else {
      store_shared(arrays.verdicts + own.id, 2 * pass.number + (overlaps ? 0 : 1));
    }
  }

  /// Calls `meet(code)` for each rival, until the attempt is sure to overlap something.
  template <Model M, class Meet>
  CAROM_HD void look_around(const Store<M>& store, const Site& own, bool& overlaps, Meet meet) const {
    const Arrays& arrays = pass.arrays;
    const int rank = own.id;
    const int mate = pass.mate(rank);
    const double scale = store.rules.lap_start_scale;
    const double radius = arrays.radii[mate];
    overlaps =
        store.rules.box.has_walls() &&
        !fits_inside(store.rules, store.particles.flights[arrays.slots[rank]].position, scale * radius);
    const SortedSites sorted{arrays.grid, reinterpret_cast<const std::uint32_t*>(arrays.bucket_starts),
                             arrays.sites};
    const double range = scale * (radius + arrays.radii[store.particles.count - 1]);
    sorted.around(own.position, range, 0, [&](const Site& neighbour, Vec3 apart) {
      const double square = apart.x * apart.x + apart.y * apart.y + apart.z * apart.z;
      const int other = neighbour.id;
      if (overlaps || square >= range * range || other == rank || other == mate) return;
      const auto touches = [&](int size) {
        return square < scale * (radius + arrays.radii[size]) * (scale * (radius + arrays.radii[size]));
      };
      // If their diameters are equal, it touches both or neither.
      const int others_mate = pass.pairs.mate(other);
      const int leader = lesser(other, others_mate);
      const bool touches_now = touches(other);
      const bool touches_then = touches(others_mate);
      if (leader > rank || touches_now == touches_then) {
        overlaps = touches_now;
      } else {
        meet(2 * leader + (touches_then ? 1 : 0));
      }
    });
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
    exchange(arrays.sites[arrays.site_numbers[rank]].id, arrays.sites[arrays.site_numbers[mate]].id);
    exchange(arrays.site_numbers[rank], arrays.site_numbers[mate]);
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
    int sweeps = 0;
    // What the last two sweeps left in their counters.
    std::int64_t last = 0;
    std::int64_t earlier = 0;
    for (int number = 0; number < world.rules.physics.swaps.passes; ++number) {
      const Pass pass{
          arrays,
          {world.rules.seed, world.rules.stream, arrays.first_pass + number, count, arrays.is_discrete},
          number};
      for (bool is_first = true, waits = true; waits; is_first = false) {
        // Two counters take turns, so that none is added to while a slower member of the team still reads it.
        Counter* waiting = &world.counters->probe[sweeps++ % 2];
        team.sum(world, count, Decide{pass, is_first}, waiting);
        const std::int64_t total = team.read(waiting).value();
        waits = total != earlier;
        earlier = last;
        last = total;
      }
      team.sum(world, count, Exchange{pass}, world.counters->swaps.data());
    }
  }
};

}  // namespace carom::swaps
