#pragma once

// The three ways to get a job done on a GPU. The first two are compiled once for each model.

#include "gpu.cuh"

namespace carom::cuda {

inline constexpr int merged_jobs_per_multiprocessor = 2;
inline constexpr int most_merged_jobs = 512;

class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;
  virtual JobCounters run(const Job<>& job) = 0;
};

using RunnerMaker = std::unique_ptr<Runner>(const Context& context);

/// One kernel a job, on as many blocks as suit its size.
template <Model M>
std::unique_ptr<Runner> resident_runner(const Context& context);
/// A kernel a phase, each with the occupancy that its own registers allow.
template <Model M>
std::unique_ptr<Runner> phased_runner(const Context& context);
/// A block a job, in a kernel shared with the jobs of other threads.
std::unique_ptr<Runner> merged_runner(const Context& context);

}  // namespace carom::cuda
