#pragma once

// The CPU's hot loops. Each call goes to the version compiled for this processor's vector instructions.

#include "engine/backend.hpp"

namespace carom::cpu {

/// One thread's part in a job. With several, all the threads of an OpenMP region call it.
/// Returns the seconds that it worked, without those at barriers. It is compiled once for each model.
template <Model M>
double perform_share(const Job<M>& job, int thread, int threads);

/// One step of `argmin`; if the world is profiled its phases are billed to `launcher`.
void step(const argmin::World<>& world, StepLauncher& launcher);
void predict(const argmin::World<>& world, int target, double now);
void commit(const argmin::World<>& world, int entries);

}  // namespace carom::cpu
