// The CPU's code for the model CAROM_MODEL. The shared phases are inlined into the functions marked
// CAROM_PHASE, and so get each instruction set's instructions too.

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "engine/cpu/kernels.hpp"
#include "engine/cpu/targets.hpp"
#include "engine/rounds/flat/act.hpp"
#include "engine/rounds/shares.hpp"
#include "engine/stopwatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/rounds_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "engine/cpu/team-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::cpu::HWY_NAMESPACE {

template <Model M>
static double perform_in(const Job<M>& job, int thread, int threads) {
  // Without vectors a lean model gains little, so that version is not built.
  using Full = std::conditional_t<has_shells<M>, DrivenSteppedModel, DrivenModel>;
  if constexpr (HWY_TARGET == HWY_SCALAR && !M::features().covers(Full::features())) {
    return cpu::perform_share(std::bit_cast<Job<Full>>(job), thread, threads);
  } else {
    const Stopwatch stopwatch;
    ThreadTeam<M> team(job, thread, threads);
    perform(team, job);
    team.finish();
    return stopwatch.seconds() - team.waiting_seconds();
  }
}

static double perform_with_team(const Job<CAROM_MODEL>& job, int thread, int threads) {
  return perform_in(job, thread, threads);
}

}  // namespace carom::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom::cpu {

HWY_EXPORT(perform_with_team);

template <>
double perform_share(const Job<CAROM_MODEL>& job, int thread, int threads) {
  return HWY_DYNAMIC_DISPATCH(perform_with_team)(job, thread, threads);
}

}  // namespace carom::cpu
#endif
