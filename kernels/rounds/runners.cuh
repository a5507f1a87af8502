#pragma once

// The kernels of `rounds` are built twice. The lean build has only what `rounds::is_lean` allows, and is
// faster by the registers and calls that the rest would take.

#include "gpu.cuh"

#ifdef CAROM_LEAN
#define CAROM_BUILD lean
#else
#define CAROM_BUILD general
#endif

namespace carom::cuda {

inline constexpr int merged_jobs_per_multiprocessor = 2;
inline constexpr int most_merged_jobs = 512;

/// One way to get a job done on a GPU.
class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;
  virtual Ledger run(const Job& job) = 0;
};

using RunnerMaker = std::unique_ptr<Runner>(const Context& context);

// A resident runner launches one kernel a job, on as many blocks as suit its size. A phased one launches a
// kernel a phase, each with the occupancy that its own registers allow. A merged one takes a block a job, in
// a kernel shared with the jobs of other threads.
namespace general {
RunnerMaker resident_runner, phased_runner, merged_runner;
}
namespace lean {
RunnerMaker resident_runner, phased_runner, merged_runner;
}

}  // namespace carom::cuda
