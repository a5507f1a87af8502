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

/// Calls `meet(code)` for each rival of the attempt that a site's particle leads, until it is sure to overlap
/// something. Only the smaller particle can come to overlap. `Side` and `part` are as in `SortedSites`.
template <int Side, Model M, class Meet>
CAROM_HD void look_around(const Store<M>& store, const Pass& pass, const Site& own, int part, bool& overlaps,
                          Meet meet) {
  const Arrays& arrays = pass.arrays;
  const int rank = own.id;
  const int mate = pass.mate(rank);
  const double scale = store.rules.lap_start_scale;
  const double radius = arrays.radii[mate];
  overlaps = store.rules.box.has_walls() &&
             !fits_inside(store.rules, store.particles.flights[arrays.slots[rank]].position, scale * radius);
  const SortedSites sorted{arrays.grid, reinterpret_cast<const std::uint32_t*>(arrays.bucket_starts),
                           arrays.sites};
  const double range = scale * (radius + arrays.radii[store.particles.count - 1]);
  const auto visit = [&](const Site& neighbour, Vec3 apart) {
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
  };
  sorted.around<Side>(own.position, range, 0, visit, part);
}

/// Where threads would idle, several share the look around a site. They note its rivals, or refuse its
/// attempt.
struct FindRivals {
  static constexpr int side = 3;
  static constexpr int parts = side * side;
  Pass pass;

  template <Model M>
  CAROM_HD void operator()(const Store<M>& store, int index) const {
    const Arrays& arrays = pass.arrays;
    const Site own = arrays.sites[index / parts];
    if (pass.mate(own.id) <= own.id) return;
    Rivals& rivals = arrays.rivals[index / parts];
    bool overlaps = false;
    look_around<side>(store, pass, own, index % parts, overlaps, [&](int code) {
      if (const int place = atomic_add(&rivals.count, 1); place < Rivals::room) rivals.codes[place] = code;
    });
    if (overlaps) store_shared(arrays.verdicts + own.id, 2 * pass.number);
  }
};

/// Settles the attempt that a site's particle leads, or counts it as waiting.
struct Decide {
  static constexpr int width = 1;
  Pass pass;
  bool is_first;
  /// Whether `FindRivals` has run.
  bool has_rivals;

  template <Model M>
  CAROM_HD void operator()(const Store<M>& store, int site, Sums<width>& waiting) const {
    const Arrays& arrays = pass.arrays;
    Rivals& rivals = arrays.rivals[site];
    if (!is_first && rivals.count == 0) return;
    const Rivals before = rivals;
    rivals.count = 0;
    const Site own = arrays.sites[site];
    if (is_first && pass.mate(own.id) <= own.id) return;
    if (is_first && has_rivals && load_shared(arrays.verdicts + own.id) >> 1 == pass.number) return;
    int count = 0;
    bool overlaps = false;
    const auto meet = [&](int code, int verdict) {
      if (verdict >> 1 == pass.number) {
        overlaps = overlaps || verdict % 2 == code % 2;
      } else if (count++ < Rivals::room) {
        rivals.codes[count - 1] = code;
      }
    };
    const auto settles = [&] {
      if (count > 0 && !overlaps) return false;
      store_shared(arrays.verdicts + own.id, 2 * pass.number + (overlaps ? 0 : 1));
      return true;
    };
    if ((is_first && !has_rivals) || before.count > Rivals::room) {
      look_around<1>(store, pass, own, 0, overlaps,
                     [&](int code) { meet(code, load_shared(arrays.verdicts + code / 2)); });
      if (settles()) return;
    } else {
      // While all the attempts run at once, looking again is quicker than another sweep.
      for (int looks = has_rivals ? 6 : 1; looks > 0; --looks) {
        // All the verdicts are on their way at once.
        std::array<int, Rivals::room> verdicts{};
        CAROM_UNROLL
        for (int k = 0; k < Rivals::room; ++k) {
          if (k < before.count) verdicts[k] = load_shared(arrays.verdicts + before.codes[k] / 2);
        }
        count = 0;
        CAROM_UNROLL
        for (int k = 0; k < Rivals::room; ++k) {
          if (k < before.count) meet(before.codes[k], verdicts[k]);
        }
        if (settles()) return;
      }
    }
    rivals.count = count;
    ++waiting[0];
  }
};

/// Two values that are to change places. A GPU reads many of these at once, if no write comes between.
template <class T>
class Trade {
 public:
  CAROM_HD Trade(T& a, T& b) : a_(&a), b_(&b), of_a_(a), of_b_(b) {}

  CAROM_HD void make() const {
    *a_ = of_b_;
    *b_ = of_a_;
  }

 private:
  T* a_;
  T* b_;
  T of_a_;
  T of_b_;
};

template <class... T>
CAROM_HD void make_all(const Trade<T>&... trades) {
  (trades.make(), ...);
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
    Flight of_a = particles.flights[a];
    Flight of_b = particles.flights[b];
    make_all(Trade(particles.bodies[a], particles.bodies[b]),
             Trade(particles.bodies_by_id[particles.ids[a]], particles.bodies_by_id[particles.ids[b]]),
             Trade(particles.origins_by_id[particles.ids[a]], particles.origins_by_id[particles.ids[b]]),
             Trade(arrays.sites[arrays.site_numbers[rank]].id, arrays.sites[arrays.site_numbers[mate]].id),
             Trade(arrays.site_numbers[rank], arrays.site_numbers[mate]),
             Trade(arrays.slots[rank], arrays.slots[mate]));
    exchange_velocities(store.rules, of_a, of_b);
    particles.flights[a].velocity = of_a.velocity;
    particles.flights[b].velocity = of_b.velocity;
    if (Spin* spins = particles.sides.arrays[std::type_identity<Spin>{}].values)
      Trade(spins[a], spins[b]).make();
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
    const bool shares_looks = count <= team.lanes() / 2;
    int sweeps = 0;
    // What the last two sweeps left in their counters.
    std::int64_t last = 0;
    std::int64_t earlier = 0;
    for (int number = 0; number < world.rules.physics.swaps.passes; ++number) {
      const Pass pass{
          arrays,
          {world.rules.seed, world.rules.stream, arrays.first_pass + number, count, arrays.is_discrete},
          number};
      if (shares_looks) team.each(world, FindRivals::parts * count, FindRivals{pass});
      for (bool is_first = true, waits = true; waits; is_first = false) {
        // Two counters take turns, so that none is added to while a slower member of the team still reads it.
        Counter* waiting = &world.counters->probe[sweeps++ % 2];
        team.sum(world, count, Decide{pass, is_first, shares_looks}, waiting);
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
