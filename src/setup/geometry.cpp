#include "setup/geometry.hpp"

#include <omp.h>

#include <atomic>
#include <numbers>
#include <tuple>

#include "base/bond_graph.hpp"
#include "base/interruption.hpp"
#include "base/pair_search.hpp"
#include "dynamics/flight.hpp"
#include "setup/compensated_sum.hpp"
#include "setup/config/sections.hpp"
#include "setup/pair_table.hpp"

namespace carom {
namespace {

constexpr int container_code =
    static_cast<int>(Partner::first_wall) - 1 - static_cast<int>(Partner::container);
constexpr int first_obstacle_code = container_code - 1;

/// Which pairs can touch, and where.
class CoreSearch {
 public:
  explicit CoreSearch(const System& system)
      : system_(system),
        table_(system),
        graph_(system),
        radii_(table_.is_additive() ? std::vector<double>() : table_.core_radii(system)) {}

  [[nodiscard]] PairSearch within(double reach) const {
    return {system_, table_.is_additive() ? system_.radius : radii_, reach};
  }
  [[nodiscard]] double contact(std::int32_t a, std::int32_t b) const {
    return graph_.link(a, b) == nullptr && !(system_.is_fixed(a) && system_.is_fixed(b))
               ? table_.contact(system_, a, b)
               : 0;
  }

 private:
  const System& system_;
  PairTable table_;
  BondGraph graph_;
  std::vector<double> radii_;
};

/// Distance over contact distance, then the two parties: the least is the worst overlap.
using Closest = std::tuple<double, std::int64_t, std::int64_t>;
constexpr Closest nothing_close{1, -1, -1};

/// The closest pair among those within `reach`. Sets `crowded`, and stops early, on finding a heap of spheres
/// so deep in one another that a shorter reach will do.
Closest closest_pair(const System& system, const CoreSearch& cores, double reach, int threads,
                     bool& crowded) {
  const PairSearch search = cores.within(reach);
  Closest closest = nothing_close;
  std::atomic<bool> gave_up = false;
  // In batches, since an interruption cannot leave a parallel region.
  constexpr std::size_t batch = 1 << 18;
  for (std::size_t first = 0; first < system.size() && !gave_up; first += batch) {
    allow_interruption();
    const std::size_t end = std::min(first + batch, system.size());
#pragma omp parallel num_threads(std::min(threads, static_cast <int>(system.size() / 1000 + 1)))
    {
      Closest own = nothing_close;
#pragma omp for schedule(dynamic, 256) nowait
      for (std::size_t slot = first; slot < end; ++slot) {
        if (gave_up.load(std::memory_order_relaxed)) continue;
        int visits = 0;
        search.pairs_of(slot, [&](std::int32_t a, std::int32_t b, double squared) {
          ++visits;
          const double contact = cores.contact(a, b);
          if (squared < contact * contact)
            own = std::min(own, {std::sqrt(squared) / contact, std::min(a, b), std::max(a, b)});
        });
        if (visits > 100 && std::get<0>(own) < 0.9 * reach) gave_up = true;
      }
#pragma omp critical(carom_closest_pair)
      closest = std::min(closest, own);
    }
  }
  crowded = gave_up;
  return closest;
}

Overlap as_overlap(const Closest& closest) {
  return {1 - std::get<0>(closest), std::get<1>(closest), std::get<2>(closest)};
}

using Pair = std::pair<std::int32_t, std::int32_t>;

/// In a small box two spheres may touch through several images, and each is a contact.
std::vector<Pair> touching_pairs(const System& system, double gap) {
  const CoreSearch cores(system);
  std::vector<Pair> pairs;
  cores.within(1 + gap).for_each_pair([&](std::int32_t a, std::int32_t b, double squared) {
    if (std::sqrt(squared) <= (1 + gap) * cores.contact(a, b) && cores.contact(a, b) > 0)
      pairs.emplace_back(a, b);
  });
  for (const Bond& bond : system.interactions.bonds) {
    if (bond_excess(system, bond) >= -gap) pairs.emplace_back(bond.first, bond.second);
  }
  return pairs;
}

}  // namespace

double particle_volume(int dimensions, double radius) {
  return std::numbers::pi * radius * radius * (dimensions == 3 ? 4 * radius / 3 : 1);
}

double packing_fraction(const System& system) {
  CompensatedSum volume;
  for (std::size_t i = 0; i < system.radius.size(); ++i) {
    allow_interruption(i);
    volume += particle_volume(system.box.dimensions, system.radius[i]);
  }
  return volume.value() / system.box.volume();
}

double kinetic_energy(const System& system) {
  double twice = 0;
  for (std::size_t id = 0; id < system.size(); ++id)
    twice += system.mass[id] * dot(system.velocity[id], system.velocity[id]);
  return twice / 2;
}

double dimension_root(int dimensions, double x) {
  if (dimensions == 2) return std::sqrt(x);
  if (x == 0 || !std::isfinite(x)) return x;
  // Newton's method, from a third of the exponent: libm's cbrt differs between machines.
  int exponent = 0;
  std::frexp(x, &exponent);
  double root = std::ldexp(1.0, exponent / 3);
  for (int step = 0; step < 10; ++step) root += (x / (root * root) - root) / 3;
  return root;
}

Vec3 shortest_way(const Box& box, Vec3 way) {
  if (box.tilt.any()) {
    Vec3 turns = box.edges().fractions(way);
    for (int axis = 0; axis < 3; ++axis) turns[axis] = box.periodic(axis) ? std::rint(turns[axis]) : 0;
    return way - box.edges().times(turns);
  }
  for (int axis = 0; axis < 3; ++axis) {
    const double length = box.length[axis];
    if (box.periodic(axis) && std::abs(way[axis]) > length / 2) way[axis] = std::remainder(way[axis], length);
  }
  return way;
}

Vec3 shortest_way(const System& system, std::size_t from, std::size_t to) {
  return shortest_way(system.box, system.position[to] - system.position[from]);
}

void for_each_surface(const System& system, Vec3 position, const std::function<void(int, double)>& visit) {
  const Box& box = system.box;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (!box.has_flat_walls(axis)) continue;
    visit(-1 - 2 * axis, position[axis]);
    visit(-2 - 2 * axis, box.length[axis] - position[axis]);
  }
  if (box.container.exists())
    visit(container_code, box.container.diameter / 2 - norm(box.from_centre(position)));
  int code = first_obstacle_code;
  for (const auto& [shape, centre, direction, radius] : system.obstacles) {
    const Vec3 offset = shortest_way(box, position - centre);
    const double along = shape == Shape::sphere ? 0 : dot(offset, direction);
    visit(code--, shape == Shape::plane ? along : norm(offset - along * direction) - radius);
  }
}

std::string surface_name(int code) {
  if (code <= first_obstacle_code) return "obstacle " + std::to_string(first_obstacle_code - code);
  return code == container_code ? "the container" : "the wall " + std::string(wall_words[-1 - code]);
}

Vec3 clear_of_walls(const Box& box, Vec3 position, double radius) {
  for (int axis = 0; axis < box.dimensions; ++axis) {
    if (box.walled[axis])
      position[axis] = std::max(radius, std::min(position[axis], box.length[axis] - radius));
  }
  return position;
}

Overlap worst_pair_overlap(const System& system, int threads) {
  const CoreSearch cores(system);
  for (double reach = 1;;) {
    bool crowded = false;
    const Closest closest =
        closest_pair(system, cores, reach, threads > 0 ? threads : omp_get_max_threads(), crowded);
    reach = std::get<0>(closest);
    if (!crowded || reach < 1e-9) return as_overlap(closest);
  }
}

Overlap worst_wall_overlap(const System& system) {
  Closest closest = nothing_close;
  for (std::size_t i = 0; (system.box.has_walls() || !system.obstacles.empty()) && i < system.size(); ++i) {
    allow_interruption(i);
    if (system.is_fixed(i)) continue;
    for_each_surface(system, system.position[i], [&](int code, double distance) {
      closest = std::min(closest, {distance / system.radius[i], i, code});
    });
  }
  return as_overlap(closest);
}

double bond_excess(const System& system, const Bond& bond) {
  const double length = norm(shortest_way(system, bond.first, bond.second));
  return std::max(length / bond.longest - 1, bond.shortest > 0 ? 1 - length / bond.shortest : -1);
}

void scale_bonds(std::vector<Bond>& bonds, double factor) {
  for (Bond& bond : bonds) {
    bond.shortest *= factor;
    bond.longest *= factor;
  }
}

Overlap worst_bond_excess(const System& system) {
  Overlap worst;
  std::size_t turn = 0;
  for (const Bond& bond : system.interactions.bonds) {
    allow_interruption(turn++);
    if (const double excess = bond_excess(system, bond); excess > worst.relative)
      worst = {excess, std::min(bond.first, bond.second), std::max(bond.first, bond.second)};
  }
  return worst;
}

Overlap worst_overlap(const System& system, int threads) {
  return std::max(
      {worst_pair_overlap(system, threads), worst_wall_overlap(system), worst_bond_excess(system)},
      [](const Overlap& a, const Overlap& b) { return a.relative < b.relative; });
}

Contacts find_contacts(const System& system, double gap) {
  const std::size_t size = system.size();
  std::vector<std::vector<std::int32_t>> neighbours(size);
  std::size_t turn = 0;
  for (const auto& [a, b] : touching_pairs(system, gap)) {
    allow_interruption(turn++);
    neighbours[a].push_back(b);
    neighbours[b].push_back(a);
  }
  Contacts contacts;
  std::vector<std::int64_t> held_by(size);
  for (std::int32_t i = 0; i < static_cast<std::int32_t>(size); ++i) {
    if (system.is_fixed(i)) {
      held_by[i] = std::numeric_limits<std::int64_t>::max();
      continue;
    }
    for_each_surface(system, system.position[i], [&](int code, double distance) {
      if (distance <= (1 + gap) * system.radius[i]) neighbours[i].push_back(code);
    });
    held_by[i] = std::ssize(neighbours[i]);
    if (held_by[i] <= system.box.dimensions) contacts.rattlers.push_back(i);
  }
  // Taking a rattler away may free its neighbours.
  for (std::size_t done = 0; done < contacts.rattlers.size(); ++done) {
    for (const std::int32_t other : neighbours[contacts.rattlers[done]]) {
      if (other >= 0 && --held_by[other] == system.box.dimensions) contacts.rattlers.push_back(other);
    }
  }
  std::sort(contacts.rattlers.begin(), contacts.rattlers.end());

  std::int64_t ends = 0;
  std::int64_t held = 0;
  for (std::int32_t i = 0; i < static_cast<std::int32_t>(size); ++i) {
    if (held_by[i] <= system.box.dimensions) continue;
    ends += system.is_fixed(i) ? 0 : held_by[i];
    held += system.is_fixed(i) ? 0 : 1;
    std::ranges::sort(neighbours[i]);
    for (const std::int32_t other : neighbours[i]) {
      if (other >= 0 && (other < i || held_by[other] <= system.box.dimensions)) continue;
      ++(other < 0 ? contacts.wall_contacts : contacts.pairs);
      contacts.list.emplace_back(i, other);
    }
  }
  if (ends > 0) contacts.mean_contact_number = static_cast<double>(ends) / static_cast<double>(held);
  return contacts;
}

// Contacts have gaps of about 1 / Z, and the weakest of them far wider ones; the nearest misses do not depend
// on Z.
double contact_gap(double compressibility) {
  return std::min(1e4 / compressibility, 0.1 / std::sqrt(compressibility));
}

}  // namespace carom
