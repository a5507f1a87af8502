#pragma once

// The kernels of the `argmin` engine: one for each phase, and one that holds the whole loop of a small
// system.

#include "block_group.cuh"
#include "engine/argmin/step.hpp"
#include "gpu.cuh"

namespace carom::cuda {

inline constexpr int phase_threads = 256;
/// The particles to predict for: a list, or if that is null a run of ids.
struct Targets {
  const int* list;
  int first;
  int count;

  __device__ int operator[](int index) const { return list != nullptr ? list[index] : first + index; }
};

/// Every lane gets the earliest of the warp's encounters.
__device__ inline Encounter earliest_in_warp(Encounter own) {
#if __CUDA_ARCH__ >= 800
  // Three one-instruction reductions, a word at a time from the most significant.
  const std::uint64_t time = ordered(own.time);
  const unsigned high = __reduce_min_sync(~0U, static_cast<unsigned>(time >> 32));
  const unsigned low = __reduce_min_sync(~0U, time >> 32 == high ? static_cast<unsigned>(time) : ~0U);
  const std::uint64_t least = std::uint64_t{high} << 32 | low;
  return {from_ordered(least), {__reduce_min_sync(~0U, time == least ? own.partner.code : ~0U)}};
#else
  for (int distance = warp_size / 2; distance > 0; distance /= 2) {
    own = argmin::Earlier{}(
        own, {__shfl_xor_sync(~0U, own.time, distance), {__shfl_xor_sync(~0U, own.partner.code, distance)}});
  }
  return own;
#endif
}

/// Each target's search is cut into 2^this slices, a warp each: as many as there are warps and particles for.
__device__ inline int slice_bits(int warps, int targets, int particles) {
  int bits = 0;
  while (targets << (bits + 1) <= warps && warp_size << bits < particles) ++bits;
  return bits;
}

/// Where the warps that share a target meet. There is one of each for every warp.
struct Meeting {
  Encounter* partials;
  unsigned* arrivals;
};

/// The last warp to finish a target merges its slices.
template <Model M>
__device__ void predict_in_grid(const argmin::World<M>& world, Targets targets, double now, Meeting meeting) {
  const auto warps = static_cast<int>(gridDim.x * phase_threads / warp_size);
  const auto lane = static_cast<int>(threadIdx.x % warp_size);
  const int bits = slice_bits(warps, targets.count, world.particles.count);
  const unsigned slices = 1U << bits;
  for (auto unit = static_cast<int>((blockIdx.x * phase_threads + threadIdx.x) / warp_size);
       unit < targets.count << bits; unit += warps) {
    const int index = unit >> bits;
    const int target = targets[index];
    const int first = (unit - (index << bits)) * warp_size + lane;
    Encounter best =
        earliest_in_warp(argmin::predict_pairs(world, world.arrays, target, first, warp_size << bits, now));
    if (unit == index << bits)
      best = argmin::Earlier{}(best, argmin::predict_alone(world, world.arrays, target, now));
    if (bits > 0) {
      unsigned arrived = 0;
      if (lane == 0) {
        meeting.partials[unit] = best;
        __threadfence();
        arrived = atomicInc(meeting.arrivals + index, slices - 1) + 1;
      }
      if (__shfl_sync(~0U, arrived, 0) != slices) continue;
      __threadfence();
      for (unsigned part = lane; part < slices; part += warp_size) {
        const Encounter& partial = meeting.partials[(index << bits) + part];
        best = argmin::Earlier{}(best, {__ldcg(&partial.time), {__ldcg(&partial.partner.code)}});
      }
      best = earliest_in_warp(best);
    }
    if (lane == 0) argmin::set_plan(world.arrays, target, best);
  }
}

__device__ inline int own_particle() { return static_cast<int>(blockIdx.x * phase_threads + threadIdx.x); }

template <Model M>
__global__ void place_all(const __grid_constant__ argmin::World<M> world, double now) {
  const int particle = own_particle();
  if (particle < world.particles.count)
    world.arrays.moved[particle] = argmin::motion_at(world.rules, world.arrays.flight(particle), now);
}

template <Model M>
__global__ void __launch_bounds__(phase_threads) predict_run(const __grid_constant__ argmin::World<M> world,
                                                             Targets targets, double now, Meeting meeting) {
  predict_in_grid(world, targets, now, meeting);
}

template <Model M>
__global__ void __launch_bounds__(phase_threads) move_kernel(const __grid_constant__ argmin::World<M> world) {
  await_previous_phase();
  if (own_particle() < world.particles.count) argmin::move(world, world.arrays, own_particle());
}

/// The first block is there for the one thread that collides.
template <Model M>
__global__ void __launch_bounds__(phase_threads)
    collide_kernel(const __grid_constant__ argmin::World<M> world) {
  await_previous_phase();
  argmin::Control& control = *world.arrays.control;
  const Key event = argmin::selected_event(control);
  const int particle = own_particle() - phase_threads;
  if (control.active == 0) {
    if (own_particle() == 0) control.status = argmin::stopped;
  } else if (own_particle() == 0) {
    argmin::collide(world, world.arrays, event);
  } else if (particle >= 0 && particle < world.particles.count) {
    argmin::enlist(world.arrays, event, particle);
  }
}

template <Model M>
__global__ void __launch_bounds__(phase_threads)
    predict_kernel(const __grid_constant__ argmin::World<M> world, Meeting meeting) {
  await_previous_phase();
  const argmin::Control control = *world.arrays.control;
  if (control.active == 0) return;
  if (own_particle() == 0) world.arrays.control->tied_rank = argmin::no_rank;
  predict_in_grid(world, {world.arrays.targets, 0, control.target_count}, control.now, meeting);
}

template <Model M>
__global__ void __launch_bounds__(phase_threads)
    commit_kernel(const __grid_constant__ argmin::World<M> world, int entries) {
  EventSums sums{};
  if (own_particle() < entries) Commit{}(world, own_particle(), sums);
  BlockGroup<phase_threads>::add_up(sums, world.counters->tally.data());
}

}  // namespace carom::cuda
