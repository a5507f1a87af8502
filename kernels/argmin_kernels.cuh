#pragma once

// The kernels of the `argmin` engine: one for each phase, and one that holds the whole loop of a small
// system.

#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "block_group.cuh"
#include "carom/argmin/step.hpp"
#include "engine/backend.hpp"

namespace carom::cuda {

inline constexpr int phase_threads = 256;
inline constexpr int loop_threads = 1024;

/// Where the warps that share a target meet. There is one of each for every warp.
struct Meeting {
  Encounter* partials;
  unsigned* arrivals;
};

/// The particles to predict for: a list, or if that is null a run of ids.
struct Targets {
  const int* list;
  int first;
  int count;
};

/// Each target's search is cut into as many slices as there are warps for; the last warp to finish merges
/// them.
template <bool OneBlock>
__device__ void predict_targets(const argmin::World& world, Targets targets, double now, Meeting meeting) {
  using WarpReduce = cub::WarpReduce<Encounter>;
  __shared__ WarpReduce::TempStorage scratch[loop_threads / warp_size];
  WarpReduce reduce(scratch[threadIdx.x / warp_size]);
  const auto fence = [] { OneBlock ? __threadfence_block() : __threadfence(); };
  const auto warps = static_cast<int>(gridDim.x * blockDim.x / warp_size);
  const auto lane = static_cast<int>(threadIdx.x % warp_size);
  const int slices =
      greater(lesser(warps / targets.count, (world.particles.count + warp_size - 1) / warp_size), 1);

  for (auto unit = static_cast<int>((blockIdx.x * blockDim.x + threadIdx.x) / warp_size);
       unit < targets.count * slices; unit += warps) {
    const int index = unit / slices;
    const int slice = unit - index * slices;
    const int target = targets.list != nullptr ? targets.list[index] : targets.first + index;
    Encounter best = argmin::predict_pairs(world, target, slice * warp_size + lane, slices * warp_size);
    if (slice == slices - 1) best = argmin::Earlier{}(best, argmin::predict_alone(world, target, now));
    best = reduce.Reduce(best, argmin::Earlier{});
    if (slices > 1) {
      unsigned arrived = 0;
      if (lane == 0) {
        meeting.partials[unit] = best;
        fence();
        arrived = atomicInc(meeting.arrivals + index, slices - 1) + 1;
      }
      if (__shfl_sync(~0U, arrived, 0) != static_cast<unsigned>(slices)) continue;
      fence();
      best = {};
      for (int part = lane; part < slices; part += warp_size) {
        const Encounter& partial = meeting.partials[index * slices + part];
        best = argmin::Earlier{}(best, {load_shared(&partial.time), {load_shared(&partial.partner.code)}});
      }
      best = reduce.Reduce(best, argmin::Earlier{});
    }
    if (lane == 0) argmin::set_plan(world, target, best);
  }
}

__device__ inline int own_particle() { return static_cast<int>(blockIdx.x * phase_threads + threadIdx.x); }

__global__ void place_all(const __grid_constant__ argmin::World world, double now) {
  const int particle = own_particle();
  if (particle < world.particles.count)
    world.moved[particle] = position_at(world.rules, world.particles.flights[particle], now);
}

__global__ void __launch_bounds__(phase_threads)
    predict_run(const __grid_constant__ argmin::World world, Targets targets, double now, Meeting meeting) {
  predict_targets<false>(world, targets, now, meeting);
}

__global__ void __launch_bounds__(phase_threads) move_kernel(const __grid_constant__ argmin::World world) {
  if (own_particle() < world.particles.count) argmin::move(world, own_particle());
}

__global__ void __launch_bounds__(phase_threads) collide_kernel(const __grid_constant__ argmin::World world) {
  if (own_particle() < world.particles.count) argmin::collide(world, own_particle());
}

__global__ void __launch_bounds__(phase_threads)
    predict_kernel(const __grid_constant__ argmin::World world, Meeting meeting) {
  argmin::Control& control = *world.control;
  if (control.active == 0) return;
  if (own_particle() == 0) control.tied_rank = argmin::no_rank;
  predict_targets<false>(world, {world.targets, 0, control.target_count}, control.now, meeting);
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

template <class T>
__device__ void copy_in_block(T* to, const T* from, int count) {
  for (auto index = static_cast<int>(threadIdx.x); index < count; index += loop_threads)
    to[index] = from[index];
}

__device__ inline void copy_loop_state(const argmin::World& to, const argmin::World& from) {
  const int count = from.particles.count;
  copy_in_block(to.particles.flights, from.particles.flights, count);
  copy_in_block(to.times, from.times, count);
  copy_in_block(to.partners, from.partners, count);
  copy_in_block(to.control, from.control, 1);
  __syncthreads();
}

/// Up to `steps` steps in one block, with the flights and plans in shared memory.
__global__ void __launch_bounds__(loop_threads, 1)
    loop_kernel(const __grid_constant__ argmin::World stored, int steps, StepReport* report) {
  using Candidate = cub::KeyValuePair<int, double>;
  using BlockReduce = cub::BlockReduce<Candidate, loop_threads>;
  extern __shared__ uint4 arrays[];
  __shared__ uint4 world_words[sizeof(argmin::World) / sizeof(uint4)];
  __shared__ std::uint64_t control_words[sizeof(argmin::Control) / 8];
  __shared__ std::uint64_t partial_words[loop_threads / warp_size * sizeof(Encounter) / 8];
  __shared__ unsigned arrivals[loop_threads / warp_size];
  __shared__ std::uint64_t billed[step_phase_count];
  __shared__ BlockReduce::TempStorage scratch;
  auto& world = *reinterpret_cast<argmin::World*>(world_words);
  auto& control = *reinterpret_cast<argmin::Control*>(control_words);
  const int count = stored.particles.count;
  const auto lane = static_cast<int>(threadIdx.x);
  if (lane == 0) {
    world = stored;
    world.control = &control;
    world.particles.flights = reinterpret_cast<Flight*>(arrays);
    world.moved = reinterpret_cast<Vec3*>(world.particles.flights + count);
    world.times = reinterpret_cast<double*>(world.moved + count);
    world.partners = reinterpret_cast<Partner*>(world.times + count);
    world.targets = reinterpret_cast<int*>(world.partners + count);
  }
  if (lane < loop_threads / warp_size) arrivals[lane] = 0;
  if (lane < step_phase_count) billed[lane] = 0;
  __syncthreads();
  copy_loop_state(world, stored);

  std::uint64_t billed_until = stored.profile ? nanoseconds() : 0;
  const auto finish = [&](StepPhase phase) {
    __syncthreads();
    if (!stored.profile || lane != 0) return;
    const std::uint64_t now = nanoseconds();
    billed[static_cast<int>(phase)] += now - billed_until;
    billed_until = now;
  };
  int step = 0;
  for (; step < steps && control.status != argmin::stopped; ++step) {
    Candidate best{0, double{never}};
    for (int particle = lane; particle < count; particle += loop_threads)
      best = cub::ArgMin()(best, Candidate{particle, world.times[particle]});
    best = BlockReduce(scratch).Reduce(best, cub::ArgMin(), lesser(count, loop_threads));
    if (lane == 0) {
      control.selected = best.key;
      control.selected_time = best.value;
      control.tied_rank = argmin::no_rank;
    }
    finish(StepPhase::select);
    for (int particle = lane; particle < count; particle += loop_threads) argmin::move(world, particle);
    finish(StepPhase::move);
    for (int particle = lane; particle < count; particle += loop_threads) argmin::collide(world, particle);
    finish(StepPhase::collide);
    if (control.active != 0) {
      predict_targets<true>(world, {world.targets, 0, control.target_count}, control.now,
                            {reinterpret_cast<Encounter*>(partial_words), arrivals});
    }
    finish(StepPhase::predict);
  }

  copy_loop_state(stored, world);
  if (lane != 0) return;
  report->status = control.status;
  if (!stored.profile) return;
  for (int phase = 0; phase < step_phase_count; ++phase) report->nanoseconds[phase] = billed[phase];
  report->steps = step;
}

}  // namespace carom::cuda
