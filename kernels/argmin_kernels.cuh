#pragma once

// The kernels of the `argmin` engine: one for each phase, and one that holds the whole loop of a small
// system.

#include <cub/block/block_reduce.cuh>

#include "block_group.cuh"
#include "carom/argmin/step.hpp"
#include "engine/backend.hpp"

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

__device__ inline Encounter predict_slice(const argmin::World& world, const argmin::Arrays& arrays,
                                          int target, int unit, int bits) {
  const int first = (unit & ((1 << bits) - 1)) * warp_size + static_cast<int>(threadIdx.x % warp_size);
  return earliest_in_warp(argmin::predict_pairs(world, arrays, target, first, warp_size << bits));
}

/// Where the warps that share a target meet. There is one of each for every warp.
struct Meeting {
  Encounter* partials;
  unsigned* arrivals;
};

/// The last warp to finish a target merges its slices.
__device__ inline void predict_in_grid(const argmin::World& world, Targets targets, double now,
                                       Meeting meeting) {
  const auto warps = static_cast<int>(gridDim.x * phase_threads / warp_size);
  const auto lane = static_cast<int>(threadIdx.x % warp_size);
  const int bits = slice_bits(warps, targets.count, world.particles.count);
  const unsigned slices = 1U << bits;
  for (auto unit = static_cast<int>((blockIdx.x * phase_threads + threadIdx.x) / warp_size);
       unit < targets.count << bits; unit += warps) {
    const int index = unit >> bits;
    const int target = targets[index];
    Encounter best = predict_slice(world, world.arrays, target, unit, bits);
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

/// On Hopper a phase is launched while the one before it runs, and waits for it here.
__device__ inline void await_previous_phase() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

__global__ void place_all(const __grid_constant__ argmin::World world, double now) {
  const int particle = own_particle();
  if (particle < world.particles.count)
    world.arrays.moved[particle] = position_at(world.rules, world.arrays.flights[particle], now);
}

__global__ void __launch_bounds__(phase_threads)
    predict_run(const __grid_constant__ argmin::World world, Targets targets, double now, Meeting meeting) {
  predict_in_grid(world, targets, now, meeting);
}

__global__ void __launch_bounds__(phase_threads) move_kernel(const __grid_constant__ argmin::World world) {
  await_previous_phase();
  if (own_particle() < world.particles.count) argmin::move(world, world.arrays, own_particle());
}

__global__ void __launch_bounds__(phase_threads) collide_kernel(const __grid_constant__ argmin::World world) {
  await_previous_phase();
  if (own_particle() < world.particles.count) argmin::collide(world, world.arrays, own_particle());
}

__global__ void __launch_bounds__(phase_threads)
    predict_kernel(const __grid_constant__ argmin::World world, Meeting meeting) {
  await_previous_phase();
  const argmin::Control control = *world.arrays.control;
  if (control.active == 0) return;
  if (own_particle() == 0) world.arrays.control->tied_rank = argmin::no_rank;
  predict_in_grid(world, {world.arrays.targets, 0, control.target_count}, control.now, meeting);
}

/// The shared memory that `loop_kernel` takes for each particle.
inline constexpr std::size_t loop_bytes_per_particle =
    sizeof(Flight) + sizeof(Vec3) + sizeof(double) + sizeof(Partner) + sizeof(int);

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
    to.flights[particle] = from.flights[particle];
    to.times[particle] = from.times[particle];
    to.partners[particle] = from.partners[particle];
  }
  if (threadIdx.x == 0) *to.control = *from.control;
  __syncthreads();
}

/// All warps but the last search slices. The last one has a lane for each target: it predicts what needs no
/// partner, and then merges.
template <int Threads>
__device__ void predict_in_block(const argmin::World& world, const argmin::Arrays& arrays,
                                 Encounter* partials) {
  constexpr int warps = Threads / warp_size - 1;
  const auto warp = static_cast<int>(threadIdx.x / warp_size);
  const auto lane = static_cast<int>(threadIdx.x % warp_size);
  const int count = arrays.control->target_count;
  for (int first = 0; first < count; first += warps) {
    const int targets = lesser(count - first, warps);
    const int bits = slice_bits(warps, targets, world.particles.count);
    const bool merges = warp == warps && lane < targets;
    Encounter best;
    if (first > 0) __syncthreads();
    if (warp < targets << bits) {
      best = predict_slice(world, arrays, arrays.targets[first + (warp >> bits)], warp, bits);
      if (lane == 0) partials[warp] = best;
    } else if (merges) {
      best = argmin::predict_alone(world, arrays, arrays.targets[first + lane], arrays.control->now);
    }
    __syncthreads();
    if (!merges) continue;
    for (int slice = 0; slice < 1 << bits; ++slice)
      best = argmin::Earlier{}(best, partials[(lane << bits) + slice]);
    argmin::set_plan(arrays, arrays.targets[first + lane], best);
  }
}

/// Up to `steps` steps in one block, with the flights and plans in shared memory.
template <int Threads>
__global__ void __launch_bounds__(Threads, 1)
    loop_kernel(const __grid_constant__ argmin::World world, int steps, StepReport* report) {
  using Candidate = cub::KeyValuePair<int, double>;
  using BlockReduce = cub::BlockReduce<Candidate, Threads>;
  extern __shared__ uint4 memory[];
  __shared__ std::uint64_t control_words[sizeof(argmin::Control) / 8];
  __shared__ std::uint64_t partial_words[Threads / warp_size * sizeof(Encounter) / 8];
  __shared__ std::uint64_t billed[step_phase_count];
  __shared__ typename BlockReduce::TempStorage scratch;
  const int count = world.particles.count;
  const auto lane = static_cast<int>(threadIdx.x);
  argmin::Arrays arrays{reinterpret_cast<argmin::Control*>(control_words), reinterpret_cast<Flight*>(memory)};
  arrays.moved = reinterpret_cast<Vec3*>(arrays.flights + count);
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
  for (; step < steps && control.status != argmin::stopped; ++step) {
    // Few threads with several times each are quicker than a wide reduction.
    const int selectors = lesser(count, count <= 512 ? 2 * warp_size : 4 * warp_size);
    Candidate best{0, double{never}};
    for (int particle = lane; particle < count && lane < selectors; particle += selectors) {
      if (arrays.times[particle] < best.value) best = {particle, arrays.times[particle]};
    }
    best = BlockReduce(scratch).Reduce(best, cub::ArgMin(), selectors);
    if (lane == 0) {
      control.selected = best.key;
      control.selected_time = best.value;
      control.tied_rank = argmin::no_rank;
    }
    finish(StepPhase::select);
    for (int particle = lane; particle < count; particle += Threads) argmin::move(world, arrays, particle);
    finish(StepPhase::move);
    for (int particle = lane; particle < count; particle += Threads) argmin::collide(world, arrays, particle);
    finish(StepPhase::collide);
    predict_in_block<Threads>(world, arrays, reinterpret_cast<Encounter*>(partial_words));
    finish(StepPhase::predict);
  }

  copy_loop_state(world.arrays, arrays, count);
  if (lane != 0) return;
  report->status = control.status;
  if (!world.profile) return;
  for (int phase = 0; phase < step_phase_count; ++phase) report->nanoseconds[phase] = billed[phase];
  report->steps = step;
}

}  // namespace carom::cuda
