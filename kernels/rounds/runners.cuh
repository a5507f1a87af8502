#pragma once

// The ways to get a job done on a GPU.

#include "engine/gpu_limits.hpp"
#include "gpu.cuh"

namespace carom::cuda {

/// A run of up to so many particles is fastest in one block, even with the GPU to itself.
inline constexpr int most_particles_in_one_block = 400;
inline constexpr int most_merged_jobs = 640;

class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;
  virtual JobCounters run(const Job<>& job) = 0;
};

using RunnerMaker = std::unique_ptr<Runner>(const Context& context);

/// A kernel a phase, each with the occupancy that its own registers allow. It is compiled once for each
/// model.
template <Model M>
std::unique_ptr<Runner> phased_runner(const Context& context);
/// One kernel a job, on as many blocks as suit its size.
std::unique_ptr<Runner> lone_runner(const Context& context);
/// A block or a cluster a job, beside the jobs of other threads.
std::unique_ptr<Runner> sharing_runner(const Context& context);

}  // namespace carom::cuda
