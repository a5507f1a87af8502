#include "engine/stage_tables.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "carom/errors.hpp"
#include "dynamics/laps.hpp"
#include "engine/mobile_ids.hpp"

namespace carom {

StageTables::StageTables(const State& state, Grid kind) : obstacles_(state.obstacles), fixed_(state.fixed) {
  if (!state.spins.empty()) list_species(state);
  list_tethers(state);
  if (fixed_.empty()) return;
  lay_out_grid(state, kind);
  fill_grid(state.box);
  count_empty_layers();
}

void StageTables::list_species(const State& state) {
  for (const Material& material : state.materials)
    inertias_.push_back(material.inertia_in(state.box.dimensions));
  if (state.restitutions.empty()) return;
  const std::size_t count = inertias_.size();
  restitutions_.assign(count * count, state.physics.restitution);
  for (const auto& [a, b, restitution] : state.restitutions)
    restitutions_[a * count + b] = restitutions_[b * count + a] = restitution;
}

void StageTables::list_tethers(const State& state) {
  tethers_ = every_tether(state);
  if (tethers_.empty()) return;
  std::ranges::stable_sort(tethers_, {}, &Tether::particle);
  tether_starts_.resize(state.flights.size() + 1);
  for (const Tether& tether : tethers_) ++tether_starts_[tether.particle + 1];
  std::partial_sum(tether_starts_.begin(), tether_starts_.end(), tether_starts_.begin());
}

void StageTables::lay_out_grid(const State& state, Grid kind) {
  const Box& box = state.box;
  double mean_radius = 0;
  for (const FixedParticle& one : fixed_) {
    grid_.largest_radius = std::max(grid_.largest_radius, one.radius);
    mean_radius += one.radius / static_cast<double>(fixed_.size());
  }
  const double most_cells =
      kind == Grid::blind ? 1 : std::min(16 * static_cast<double>(fixed_.size()), 0x1p28);
  const auto along = [&](int axis) { return std::max(1.0, std::floor(box.length[axis] / grid_.cell_width)); };
  for (grid_.cell_width = 2 * mean_radius; along(0) * along(1) * along(2) > most_cells;)
    grid_.cell_width *= 1.1;
  // What exceeds a mobile particle's radius is how far it can look beyond its cell.
  const double largest = std::ranges::max(state.bodies, {}, &Body::radius).radius;
  grid_.padding = std::min({1.5 * largest, grid_.cell_width, shortest_period(box) / 2});
  for (int axis = 0; axis < box.dimensions; ++axis) {
    grid_.cells[axis] = static_cast<int>(along(axis));
    grid_.cells_per_length[axis] = along(axis) / box.length[axis];
    grid_.cell_sides[axis] = box.length[axis] / along(axis);
    if (box.periodic(axis) && 2 * grid_.largest_radius > box.length[axis])
      throw InputError("a fixed particle is wider than the box");
  }
  grid_.step = (kind == Grid::blind ? 4 : 1 / 32000.0) * longest_offset(box);
}

/// No entry's centre is further than this from its cell's, along any axis.
double StageTables::longest_offset(const Box& box) const {
  double span = 0;
  for (int axis = 0; axis < box.dimensions; ++axis) {
    double outside = 1.001 * (grid_.largest_radius + grid_.padding);
    for (const FixedParticle& one : fixed_) {
      if (!box.periodic(axis))
        outside = std::max({outside, -one.position[axis], one.position[axis] - box.length[axis]});
    }
    span = std::max(span, grid_.cell_sides[axis] / 2 + outside);
  }
  return span;
}

void StageTables::fill_grid(const Box& box) {
  const std::array<int, 3>& cells = grid_.cells;
  const auto for_each_entry = [&](auto use) {
    for (std::int32_t index = 0; index < std::ssize(fixed_); ++index) {
      const auto cell_at = [&](int axis, double side) {
        const double whole = std::floor(
            (fixed_[index].position[axis] + side * 1.001 * (fixed_[index].radius + grid_.padding)) *
            grid_.cells_per_length[axis]);
        return static_cast<int>(box.periodic(axis) ? whole : std::clamp(whole, 0.0, cells[axis] - 1.0));
      };
      const std::array low{cell_at(0, -1), cell_at(1, -1), cell_at(2, -1)};
      const std::array spans{cell_at(0, 1) - low[0] + 1, cell_at(1, 1) - low[1] + 1,
                             cell_at(2, 1) - low[2] + 1};
      for (int number = 0; number < spans[0] * spans[1] * spans[2]; ++number) {
        const std::array steps{number % spans[0], number / spans[0] % spans[1], number / spans[0] / spans[1]};
        FixedEntry entry{index};
        int cell = 0;
        for (int axis = 2; axis >= 0; --axis) {
          const int unbounded = low[axis] + steps[axis];
          const int inside = (unbounded % cells[axis] + cells[axis]) % cells[axis];
          entry.image[axis] = static_cast<std::int8_t>((inside - unbounded) / cells[axis]);
          entry.lowest |= steps[axis] == 0 ? 1 << axis : 0;
          entry.centre[axis] = static_cast<std::int16_t>(std::lround(
              (fixed_[index].position[axis] - (unbounded + 0.5) * grid_.cell_sides[axis]) / grid_.step));
          cell = cell * cells[axis] + inside;
        }
        // One step rounds it up, and one covers the rounding of the centre.
        entry.radius = static_cast<std::uint16_t>(fixed_[index].radius / grid_.step + 2);
        use(cell_starts_[cell], entry);
      }
    }
  };
  // A counting sort. Each cell's number is its size, then its end, and at last its start.
  cell_starts_.resize(cells[0] * cells[1] * cells[2] + 1);
  for_each_entry([room = std::numeric_limits<int>::max()](int& size, FixedEntry /*entry*/) mutable {
    if (--room == 0) throw InputError("there are too many fixed particles; the limit is about 30 million");
    ++size;
  });
  std::partial_sum(cell_starts_.begin(), cell_starts_.end(), cell_starts_.begin());
  entries_.resize(cell_starts_.back());
  for_each_entry([&](int& filled_from, FixedEntry entry) { entries_[--filled_from] = entry; });
}

void StageTables::count_empty_layers() {
  constexpr int most_layers = 4;
  const std::size_t count = cell_starts_.size() - 1;
  std::vector<std::uint8_t> empty(count);
  for (std::size_t cell = 0; cell < count; ++cell)
    empty[cell] = cell_starts_[cell] == cell_starts_[cell + 1] ? 1 : 0;
  empty_layers_ = empty;
  // Each pass takes a layer off the empty regions. It goes round through walls too, which only understates.
  for (int layer = 1; layer < most_layers; ++layer) {
    std::size_t stride = 1;
    for (const int cells : grid_.cells) {
      const std::vector<std::uint8_t> before = empty;
      const std::size_t period = stride * cells;
      for (std::size_t first = 0; first < count; first += period) {
        for (std::size_t place = 0; place < period; ++place) {
          const std::size_t next = place + stride < period ? place + stride : place + stride - period;
          empty[first + place] &= before[first + next];
          empty[first + next] &= before[first + place];
        }
      }
      stride = period;
    }
    std::ranges::transform(empty_layers_, empty, empty_layers_.begin(), std::plus<std::uint8_t>());
  }
}

}  // namespace carom
