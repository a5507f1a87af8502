#include "engine/rounds/crowding.hpp"

#include <algorithm>
#include <random>

namespace carom {
namespace {

using Cell = std::array<double, 3>;

/// A random sample of about 16 sqrt(N) positions, which holds some hundreds of close pairs.
std::vector<Vec3> sample_positions(const State& state) {
  const double share = 16 / std::sqrt(static_cast<double>(state.flights.size()));
  std::minstd_rand random;
  std::geometric_distribution<std::size_t> gap(std::min(share, 0.999));
  std::vector<Vec3> sample;
  for (std::size_t id = 0; id < state.flights.size(); id += 1 + gap(random)) {
    Wraps ignored{};
    sample.push_back(wrap(state.box, state.flights[id].position, ignored));
  }
  return sample;
}

/// How many other sampled positions share a cell of this width with one, on average.
double companions(const std::vector<Vec3>& sample, double width) {
  std::vector<Cell> cells(sample.size());
  std::ranges::transform(sample, cells.begin(), [&](Vec3 at) {
    return Cell{std::floor(at.x / width), std::floor(at.y / width), std::floor(at.z / width)};
  });
  std::ranges::sort(cells);
  double pairs = 0;
  for (std::size_t index = 0, first = 0; index < cells.size(); ++index) {
    if (cells[index] != cells[first]) first = index;
    pairs += static_cast<double>(index - first);
  }
  return 2 * pairs / static_cast<double>(cells.size());
}

}  // namespace

Crowding::Crowding(const State& state, double diameter) : occupied(state.box.length) {
  const int dimensions = state.box.dimensions;
  const auto particles = static_cast<double>(state.flights.size());
  const double mean_spacing = std::pow(state.box.volume() / particles, 1.0 / dimensions);
  spacing = mean_spacing;
  // A dense system has no room to be much denser anywhere.
  if (mean_spacing < 1.3 * diameter) return;
  const std::vector<Vec3> sample = sample_positions(state);
  // A cell two spacings wide holds 2^d particles. Twice as many are no chance.
  const double crowded = (2 << dimensions) * static_cast<double>(sample.size()) / particles;
  while (spacing > 0x1p-32 * mean_spacing && companions(sample, 2 * spacing) > crowded) spacing /= 1.5;
  if (spacing == mean_spacing) return;

  const double width = 2 * spacing;
  std::vector<double> slabs(sample.size());
  for (int axis = 0; axis < dimensions; ++axis) {
    std::ranges::transform(sample, slabs.begin(), [&](Vec3 at) { return std::floor(at[axis] / width); });
    std::ranges::sort(slabs);
    const auto distinct = std::unique(slabs.begin(), slabs.end()) - slabs.begin();
    occupied[axis] = std::min(occupied[axis], width * static_cast<double>(distinct));
  }
}

}  // namespace carom
