#pragma once

#include "actions/declarations.hpp"

namespace carom {

/// Monte Carlo moves that exchange the diameters, masses, species and velocities of two particles.
struct Swaps {
  /// 0 stands for none.
  double every = 0;
  /// In each pass nearly every particle takes part in one attempt.
  std::int64_t passes = 0;

  bool operator==(const Swaps&) const = default;
};

constexpr auto sections_of(const Swaps*) {
  return std::tuple{Section("every", &Swaps::every), Section("passes", &Swaps::passes)};
}

struct SwapProgress {
  std::int64_t windows = 0;
  std::int64_t attempts = 0;
  std::int64_t accepted = 0;
  /// As in `Windows`.
  double head_start = 0;
};

constexpr auto sections_of(const SwapProgress*) {
  return std::tuple{Section("swap_windows", &SwapProgress::windows),
                    Section("swap_attempts", &SwapProgress::attempts),
                    Section("swaps_accepted", &SwapProgress::accepted),
                    Section("swap_head_start", &SwapProgress::head_start)};
}

extern const KeyTable<struct SwapConfig> swap_keys;
extern const Action& swaps_action;

}  // namespace carom
