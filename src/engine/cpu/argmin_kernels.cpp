// The CPU's code for `argmin`, compiled once for each instruction set.

#include <algorithm>

#include "engine/argmin/step.hpp"
#include "engine/cpu/kernels.hpp"
#include "engine/cpu/targets.hpp"
#include "engine/cpu/vector_instructions.hpp"
#include "engine/stopwatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/argmin_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Inlining gives the shared code this instruction set. The scalar fallback has none to give.
#undef CAROM_STEP
#if HWY_TARGET == HWY_SCALAR
#define CAROM_STEP
#else
#define CAROM_STEP HWY_FLATTEN
#endif

HWY_BEFORE_NAMESPACE();
namespace carom::cpu::HWY_NAMESPACE {

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

template <Model M>
CAROM_STEP void predict_in(const argmin::World<M>& world, int target, double now) {
  argmin::set_plan(world.arrays, target,
                   argmin::Earlier{}(argmin::predict_alone(world, world.arrays, target, now),
                                     argmin::predict_pairs(world, world.arrays, target, 0, 1, now)));
}

template <Model M>
CAROM_STEP void step_in(const argmin::World<M>& world, StepLauncher& launcher) {
  argmin::Control& control = *world.arrays.control;
  const int count = world.particles.count;
  Stopwatch stopwatch;
  const auto bill = [&](StepPhase phase) {
    if (!world.profile) return;
    launcher.seconds[static_cast<int>(phase)] += stopwatch.restart();
    ++launcher.calls[static_cast<int>(phase)];
  };

  control.selected =
      static_cast<int>(std::min_element(world.arrays.times, world.arrays.times + count) - world.arrays.times);
  control.selected_time = world.arrays.times[control.selected];
  bill(StepPhase::select);
  for (int particle = 0; particle < count; ++particle) argmin::move(world, world.arrays, particle);
  bill(StepPhase::move);
  if (control.active == 0) {
    control.status = argmin::stopped;
    return;
  }
  const Key event = argmin::selected_event(control);
  argmin::collide(world, world.arrays, event);
  for (int particle = 0; particle < count; ++particle) argmin::enlist(world.arrays, event, particle);
  bill(StepPhase::collide);
  control.tied_rank = argmin::no_rank;
  for (int index = 0; index < control.target_count; ++index)
    predict_in(world, world.arrays.targets[index], control.now);
  bill(StepPhase::predict);
}

void predict_one(const argmin::World<>& world, int target, double now) {
  Models::choose<Place::cpu_argmin>(world.rules.features, [&]<Model M>(M /*model*/) {
    predict_in(std::bit_cast<argmin::World<M>>(world), target, now);
  });
}

void take_step(const argmin::World<>& world, StepLauncher& launcher) {
  Models::choose<Place::cpu_argmin>(world.rules.features, [&]<Model M>(M /*model*/) {
    step_in(std::bit_cast<argmin::World<M>>(world), launcher);
  });
}

}  // namespace carom::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom::cpu {

HWY_EXPORT(target_name);
HWY_EXPORT(predict_one);
HWY_EXPORT(take_step);

const char* vector_instructions() { return HWY_DYNAMIC_DISPATCH(target_name)(); }
void step(const argmin::World<>& world, StepLauncher& launcher) {
  HWY_DYNAMIC_DISPATCH(take_step)(world, launcher);
}
void predict(const argmin::World<>& world, int target, double now) {
  HWY_DYNAMIC_DISPATCH(predict_one)(world, target, now);
}

// It is a small part of a step's work, so one version serves every processor.
void commit(const argmin::World<>& world, int entries) {
  Models::choose<Place::cpu_argmin>(world.rules.features, [&]<Model M>(M /*model*/) {
    const auto own = std::bit_cast<argmin::World<M>>(world);
    EventSums sums{};
    for (int entry = 0; entry < entries; ++entry) Commit{}(own, entry, sums);
    for (int k = 0; k < Commit::width; ++k) world.counters->tally[k].add(sums[k]);
  });
}

}  // namespace carom::cpu
#endif
