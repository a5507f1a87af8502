#include "engine/cpu/thread_governor.hpp"

#include <gtest/gtest.h>

namespace carom::cpu {
namespace {

/// The speed over one thread's on 16 cores, of which `free_cores` are not in other hands.
double speedup(ThreadGovernor& governor, int free_cores, int jobs) {
  constexpr double work = 0.1;
  double total = 0;
  for (int job = 0; job < jobs; ++job) {
    const int threads = governor.threads(16);
    const double seconds = threads <= free_cores ? work / (0.8 * threads + 0.2) : 10 * work;
    governor.learn(threads, seconds, work);
    total += seconds;
  }
  return jobs * work / total;
}

TEST(ThreadGovernor, KeepsAllThreadsOnAnIdleMachine) {
  ThreadGovernor governor;
  EXPECT_NEAR(speedup(governor, 16, 1000), 13, 1e-9);
}

TEST(ThreadGovernor, BacksOffOnABusyMachineAndReturns) {
  ThreadGovernor governor;
  EXPECT_GT(speedup(governor, 1, 10'000), 0.95);
  EXPECT_GT(speedup(governor, 5, 10'000), 3);
  speedup(governor, 16, 10'000);
  EXPECT_EQ(governor.threads(16), 16);
}

}  // namespace
}  // namespace carom::cpu
