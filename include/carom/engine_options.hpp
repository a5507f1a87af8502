#pragma once

#include <cstdint>
#include <functional>

#include "carom/dynamics/bins.hpp"

namespace carom {

enum class EngineKind { rounds, argmin };

/// Overrides for what `rounds` tunes by itself; 0 leaves a value to it. None changes the trajectory.
struct Tuning {
  /// The horizon's advance in a round, in mean free times.
  double step = 0;
  /// How far a particle may stray within an epoch, in mean diameters.
  double leash = 0;
  /// Events that the log holds, per particle.
  double log_size = 0;
  /// If nonzero, seeds a shuffled work order on the CPU.
  std::uint64_t shuffle = 0;
  /// Thread blocks of the resident GPU kernel, or CPU threads. On a GPU, -1 launches a kernel for each phase.
  int blocks = 0;
  /// The share of the leash that the lists of neighbours allow for. Contacts beyond them cut an epoch short.
  double cover = 0;
};

struct EngineOptions {
  EngineKind kind = EngineKind::rounds;
  /// For `argmin`; 0 takes the default.
  int steps_per_launch = 0;
  /// Keep every event for `Engine::take_events`.
  bool record_events = false;
  /// Time the phases for `Engine::profile`, at some cost in speed.
  bool profile = false;
  Tuning tuning;
  /// Called by `Engine::advance` at the end of each lap. It must not use the engine.
  std::function<void()> on_lap_end{};
  /// For `Engine::take_binned_virial`, which counts in units of the quantum.
  Bins virial_bins{};
  double virial_quantum = 1;
};

}  // namespace carom
