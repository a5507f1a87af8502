#include "engine/swap_buffers.hpp"

#include <algorithm>
#include <numeric>

namespace carom {

std::vector<int> ranked_bodies(std::span<const Body> bodies) {
  std::vector<int> order(bodies.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return bodies[a].radius < bodies[b].radius; });
  return order;
}

bool has_discrete_sizes(std::span<const Body> bodies, std::span<const int> ranked) {
  int sizes = 1;
  for (std::size_t rank = 1; rank < ranked.size(); ++rank)
    sizes += bodies[ranked[rank]].radius != bodies[ranked[rank - 1]].radius ? 1 : 0;
  return sizes <= SwapPairs::most_discrete_sizes;
}

void SwapBuffers::load(Device& device, const State& state) {
  *this = {};
  if (state.physics.swaps.every == 0) return;
  const std::size_t count = state.bodies.size();
  const std::vector<int> ranked = ranked_bodies(state.bodies);
  std::vector<double> radii(count);
  std::vector<int> ranks(count);
  for (std::size_t rank = 0; rank < count; ++rank) {
    radii[rank] = state.bodies[ranked[rank]].radius;
    ranks[ranked[rank]] = static_cast<int>(rank);
  }
  is_discrete_ = has_discrete_sizes(state.bodies, ranked);
  largest_radius_ = radii.back();
  bucket_sizes_.fit(device, count + CellGrid::segment + 1);
  bucket_sizes_.zero();
  bucket_starts_.fit(device, bucket_sizes_.size());
  sites_.fit(device, count);
  scratch_.fit(device, 4 * count);
  radii_ = {device, radii};
  ranks_by_origin_ = {device, ranks};
}

void SwapBuffers::prepare(Job<>& job, std::int64_t window) const {
  Rules<>& rules = job.world.rules;
  const std::size_t count = sites_.size();
  const double range = 2 * largest_radius_ * rules.lap_start_scale;
  int* scratch = scratch_.data();
  job.task = Task::swap;
  job.swap_arrays = {CellGrid(rules.box, {range / 2, range, range}, count),
                     bucket_sizes_.data(),
                     bucket_starts_.data(),
                     sites_.data(),
                     scratch,
                     scratch + count,
                     scratch + 2 * count,
                     scratch + 3 * count,
                     radii_.data(),
                     ranks_by_origin_.data(),
                     is_discrete_,
                     static_cast<std::uint64_t>(window * rules.physics.swaps.passes)};
  job.swap_buckets = static_cast<int>(job.swap_arrays.grid.buckets());
  // Only this job needs it, so the dynamics keeps a leaner model.
  rules.features.set(Feature::swaps, true);
}

}  // namespace carom
