#pragma once

// The whole `argmin` loop of a small system in one block, with the flights and plans in shared memory.

#include <cub/block/block_reduce.cuh>

#include "argmin_kernels.cuh"
#include "engine/backend.hpp"

namespace carom::cuda {

inline constexpr int padded_flight_bytes = sizeof(Flight) + 16;

/// The shared memory that `loop_kernel` takes for each particle.
inline constexpr std::size_t loop_bytes_per_particle =
    padded_flight_bytes + sizeof(Vec3) + sizeof(double) + sizeof(Partner) + sizeof(int);

/// What a launch tells the host.
struct StepReport {
  double status = 0;
  /// From a profiled `loop_kernel`.
  std::array<std::uint64_t, step_phase_count> nanoseconds{};
  int steps = 0;
};

__device__ inline void copy_loop_state(const argmin::Arrays& to, const argmin::Arrays& from, int count) {
  for (auto particle = static_cast<int>(threadIdx.x); particle < count;
       particle += static_cast<int>(blockDim.x)) {
    to.flight(particle) = from.flight(particle);
    to.times[particle] = from.times[particle];
    to.partners[particle] = from.partners[particle];
  }
  if (threadIdx.x == 0) *to.control = *from.control;
  __syncthreads();
}

/// A target's search is cut into this many slices, which the warps take in turn.
inline constexpr int loop_slices = 8;
inline constexpr int loop_targets = 8;

/// Predicts for up to `loop_targets` targets. The last warp does not search: it predicts what needs no
/// partner.
template <int Threads>
__device__ void predict_in_block(const argmin::World& world, const argmin::Arrays& arrays, const int* targets,
                                 int count, Encounter* partials) {
  constexpr int searching_warps = Threads / warp_size - 1;
  const auto warp = static_cast<int>(threadIdx.x / warp_size);
  const auto lane = static_cast<int>(threadIdx.x % warp_size);
  const auto partial = [&](int index, int slice) -> Encounter& {
    return partials[index * (loop_slices + 1) + slice];
  };
  if (warp < searching_warps) {
    for (int unit = warp; unit < count * loop_slices; unit += searching_warps) {
      const Encounter best = predict_slice(world, arrays, targets[unit / loop_slices], unit,
                                           std::countr_zero(unsigned{loop_slices}));
      if (lane == 0) partial(unit / loop_slices, unit % loop_slices) = best;
    }
  } else if (lane < count) {
    partial(lane, loop_slices) = argmin::predict_alone(world, arrays, targets[lane], arrays.control->now);
  }
  __syncthreads();
  if (warp < count) {
    const Encounter best = earliest_in_warp(lane <= loop_slices ? partial(warp, lane) : Encounter{});
    if (lane == 0) argmin::set_plan(arrays, targets[warp], best);
  }
}

/// The full order, on the bits of the times: integers compare sooner than doubles do.
struct FirstKey {
  __device__ ulonglong2 operator()(ulonglong2 a, ulonglong2 b) const {
    return b.x < a.x || (b.x == a.x && b.y < a.y) ? b : a;
  }
};

/// Takes up to `steps` steps. The argmin runs over whole keys here, so no tie is left for `move` to settle,
/// and `move` runs beside `collide` unless the two are being timed.
template <int Threads>
__global__ void __launch_bounds__(Threads, 1)
    loop_kernel(const __grid_constant__ argmin::World world, int steps, StepReport* report) {
  using BlockReduce = cub::BlockReduce<ulonglong2, Threads>;
  constexpr int movers = Threads - warp_size;
  extern __shared__ uint4 memory[];
  __shared__ std::uint64_t control_words[sizeof(argmin::Control) / 8];
  __shared__ uint4 partial_words[loop_targets * (loop_slices + 1)];
  __shared__ std::uint64_t billed[step_phase_count];
  __shared__ typename BlockReduce::TempStorage scratch;
  static_assert(sizeof(Encounter) == sizeof(uint4));
  const int count = world.particles.count;
  const auto lane = static_cast<int>(threadIdx.x);
  argmin::Arrays arrays{reinterpret_cast<argmin::Control*>(control_words),
                        reinterpret_cast<std::byte*>(memory), padded_flight_bytes};
  arrays.moved = reinterpret_cast<Vec3*>(arrays.flights + count * padded_flight_bytes);
  arrays.times = reinterpret_cast<double*>(arrays.moved + count);
  arrays.partners = reinterpret_cast<Partner*>(arrays.times + count);
  arrays.targets = reinterpret_cast<int*>(arrays.partners + count);
  argmin::Control& control = *arrays.control;
  if (lane < step_phase_count) billed[lane] = 0;
  copy_loop_state(arrays, world.arrays, count);

  std::uint64_t billed_until = world.profile ? nanoseconds() : 0;
  const auto finish = [&](StepPhase phase) {
    __syncthreads();
    if (!world.profile || lane != 0) return;
    const std::uint64_t now = nanoseconds();
    billed[static_cast<int>(phase)] += now - billed_until;
    billed_until = now;
  };
  int step = 0;
  for (; step < steps; ++step) {
    // Few threads with several keys each are quicker than a wide reduction.
    const int selectors = lesser(count, 4 * warp_size);
    ulonglong2 best{~0ULL, ~0ULL};
    for (int particle = lane; particle < count && lane < selectors; particle += selectors) {
      best =
          FirstKey{}(best, {ordered(arrays.times[particle]), rank_of(particle, arrays.partners[particle])});
    }
    best = BlockReduce(scratch).Reduce(best, FirstKey{}, selectors);
    if (lane == 0) {
      control.selected_time = from_ordered(best.x);
      control.selected_rank = best.y;
      control.active = argmin::may_step(control, from_ordered(best.x)) ? 1 : 0;
      control.target_count = 0;
    }
    finish(StepPhase::select);
    if (control.active == 0) break;

    const Key event{control.selected_time, control.selected_rank};
    for (int particle = lane; particle < count && lane < movers; particle += movers) {
      argmin::enlist(arrays, event, particle);
      if (!argmin::takes_part(event, particle))
        arrays.moved[particle] = position_at(world.rules, arrays.flight(particle), event.time);
    }
    if (world.profile) finish(StepPhase::move);
    if (lane == movers) {
      argmin::collide(world, arrays, event);
      const auto first = static_cast<int>(first_of(event.rank));
      const auto second = static_cast<int>(second_of(event.rank).index());
      arrays.moved[first] = position_at(world.rules, arrays.flight(first), event.time);
      if (second < count) arrays.moved[second] = arrays.flight(second).position;
    }
    finish(StepPhase::collide);

    for (int first = 0, targets = control.target_count; first < targets; first += loop_targets) {
      predict_in_block<Threads>(world, arrays, arrays.targets + first, lesser(targets - first, loop_targets),
                                reinterpret_cast<Encounter*>(partial_words));
      finish(StepPhase::predict);
    }
  }

  copy_loop_state(world.arrays, arrays, count);
  if (lane != 0) return;
  report->status = step < steps ? argmin::stopped : control.status;
  if (!world.profile) return;
  for (int phase = 0; phase < step_phase_count; ++phase) report->nanoseconds[phase] = billed[phase];
  report->steps = step;
}

}  // namespace carom::cuda
