#pragma once

// The whole `argmin` loop of a small system in one block, with the flights and plans in shared memory.

#include <cub/block/block_reduce.cuh>

#include "argmin_kernels.cuh"
#include "engine/backend.hpp"

namespace carom::cuda {

/// Eight warps that share the particles, and one for what a single thread does.
inline constexpr int loop_workers = 8 * warp_size;
inline constexpr int loop_threads = loop_workers + warp_size;
/// Targets are taken this many at a time: one for each of the eight.
inline constexpr int loop_targets = loop_workers / warp_size;

inline constexpr int padded_flight_bytes = sizeof(Flight) + 16;

/// The shared memory that `loop_kernel` takes for each particle.
inline constexpr std::size_t loop_bytes_per_particle = padded_flight_bytes + sizeof(argmin::Motion) +
                                                       sizeof(double) + sizeof(Partner) + sizeof(int) +
                                                       loop_targets * sizeof(std::uint16_t);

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

/// For each target, the particles that it may meet and its event with none of them.
struct Shortlists {
  std::uint16_t* candidates;
  int* lengths;
  Encounter* alone;
};

/// All workers make the shortlists, which leaves one warp a target with a single pass of exact tests.
template <Model M>
__device__ void predict_in_block(const argmin::World<M>& world, const argmin::Arrays& arrays,
                                 const int* targets, int count, const Shortlists& lists) {
  const auto warp = static_cast<int>(threadIdx.x / warp_size);
  const auto lane = static_cast<int>(threadIdx.x % warp_size);
  const int particles = world.particles.count;
  if (threadIdx.x < loop_workers) {
    for (int other = static_cast<int>(threadIdx.x); other < particles; other += loop_workers) {
      const argmin::Motion motion = arrays.moved[other];
      const double reach = world.particles.reach(other);
      unsigned met = 0;
      // Four targets at once keep the arithmetic busy; past the last one, it is tested again for nothing.
      for (int first = 0; first < count; first += 4) {
#pragma unroll
        for (int index = first; index < first + 4; ++index) {
          const int target = targets[lesser(index, count - 1)];
          const bool meets = argmin::may_meet(world, arrays.moved[target], motion,
                                              reach + world.particles.reach(target), arrays.control->now);
          met |= (static_cast<unsigned>(meets) & static_cast<unsigned>(target != other)) << index;
        }
      }
      for (met &= (1U << count) - 1; met != 0; met &= met - 1) {
        const int index = lowest_bit(met);
        lists.candidates[index * particles + atomicAdd(lists.lengths + index, 1)] =
            static_cast<std::uint16_t>(other);
      }
    }
  } else if (lane < count) {
    lists.alone[lane] = argmin::predict_alone(world, arrays, targets[lane], arrays.control->now);
  }
  __syncthreads();
  if (warp >= count) return;
  Encounter best = lists.alone[warp];
  for (int index = lane; index < lists.lengths[warp]; index += warp_size) {
    best = argmin::Earlier{}(
        best, argmin::predict_pair(world, arrays, targets[warp], lists.candidates[warp * particles + index],
                                   arrays.control->now));
  }
  best = earliest_in_warp(best);
  __syncwarp();
  if (lane != 0) return;
  argmin::set_plan(arrays, targets[warp], best);
  lists.lengths[warp] = 0;
}

struct Least {
  __device__ std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const { return lesser(a, b); }
};

/// Takes up to `steps` steps. The argmin finds the least time and then the least rank at that time, so no tie
/// is left for `move` to settle, and `move` runs beside `collide` unless the two are being timed.
template <Model M>
__global__ void __launch_bounds__(loop_threads, 1)
    loop_kernel(const __grid_constant__ argmin::World<M> world, int steps, StepReport* report) {
  using BlockReduce = cub::BlockReduce<std::uint64_t, loop_threads>;
  extern __shared__ uint4 memory[];
  __shared__ std::uint64_t control_words[sizeof(argmin::Control) / 8];
  __shared__ uint4 alone_words[loop_targets];
  __shared__ int lengths[loop_targets];
  __shared__ std::uint64_t billed[step_phase_count];
  __shared__ typename BlockReduce::TempStorage scratch;
  static_assert(sizeof(Encounter) == sizeof(uint4));
  const int count = world.particles.count;
  const auto lane = static_cast<int>(threadIdx.x);
  argmin::Arrays arrays{reinterpret_cast<argmin::Control*>(control_words),
                        reinterpret_cast<std::byte*>(memory), padded_flight_bytes};
  arrays.moved = reinterpret_cast<argmin::Motion*>(arrays.flights + count * padded_flight_bytes);
  arrays.times = reinterpret_cast<double*>(arrays.moved + count);
  arrays.partners = reinterpret_cast<Partner*>(arrays.times + count);
  arrays.targets = reinterpret_cast<int*>(arrays.partners + count);
  const Shortlists lists{reinterpret_cast<std::uint16_t*>(arrays.targets + count), lengths,
                         reinterpret_cast<Encounter*>(alone_words)};
  argmin::Control& control = *arrays.control;
  if (lane < loop_targets) lengths[lane] = 0;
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
    // Integers compare sooner than doubles do.
    std::uint64_t least = ordered(never);
#pragma unroll 1
    for (int particle = lane; particle < count; particle += loop_threads)
      least = lesser(least, ordered(arrays.times[particle]));
    const std::uint64_t first_time = BlockReduce(scratch).Reduce(least, Least{});
    if (lane == 0) {
      control.selected_time = from_ordered(first_time);
      control.selected_rank = argmin::no_rank;
    }
    __syncthreads();
    const double time = control.selected_time;
    for (int particle = lane; particle < count && least == ordered(time); particle += loop_threads) {
      if (arrays.times[particle] == time)
        atomic_min(&control.selected_rank, rank_of(particle, arrays.partners[particle]));
    }
    if (lane == loop_threads - 1) {
      control.active = argmin::may_step(control, time) ? 1 : 0;
      control.target_count = 0;
    }
    finish(StepPhase::select);
    if (control.active == 0) break;

    const Key event{time, control.selected_rank};
    // A step that only looks ahead collides nothing, so its particle is moved like the rest.
    const bool collides = second_of(event.rank).index() != argmin::look_ahead;
    for (int particle = lane; particle < count && lane < loop_workers; particle += loop_workers) {
      argmin::enlist(arrays, event, particle);
      if (collides && argmin::takes_part(event, particle)) continue;
      arrays.moved[particle] = argmin::motion_at(world.rules, arrays.flight(particle), event.time);
    }
    if (world.profile) finish(StepPhase::move);
    if (lane == loop_workers) argmin::collide(world, arrays, event);
    finish(StepPhase::collide);

    for (int first = 0, targets = control.target_count; first < targets; first += loop_targets) {
      predict_in_block(world, arrays, arrays.targets + first, lesser(targets - first, loop_targets), lists);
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
