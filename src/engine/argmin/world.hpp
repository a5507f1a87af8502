#pragma once

// The memory of the `argmin` engine, as its phases see it. Slots are ids here: nothing is ever sorted.

#include "engine/store/store.hpp"

namespace carom::argmin {

/// The partner of a step that only predicts again, before a particle could reach a further periodic image.
inline constexpr std::uint32_t look_ahead = Partner::kick + 1;

/// The value of `Control::status` once no further step may be taken.
inline constexpr double stopped = -1;

inline constexpr std::uint64_t no_rank = ~std::uint64_t{0};

/// The loop's variables. They stay on the device, and so does the stop test.
struct Control {
  /// What is left of it.
  Budget budget;
  int steps_left = 0;
  int logged = 0;
  double now = 0;
  /// The one scalar that the host reads after a launch: the last step's time, or `stopped`.
  double status = 0;

  /// The result of the argmin, laid out as CUB's pair of key and value.
  int selected = 0;
  double selected_time = never;
  /// The rank of the selected particle's event, and the least among other events at that same time.
  std::uint64_t selected_rank = no_rank;
  std::uint64_t tied_rank = no_rank;
  /// Whether this step passed the stop test.
  int active = 0;
  int target_count = 0;
  /// Nonzero if the steps stopped because a row of the captures is full.
  int captures_full = 0;

  [[nodiscard]] CAROM_HD bool has_budget() const {
    return steps_left > 0 && captures_full == 0 && budget.collisions > 0 && budget.events > 0;
  }
};

/// A particle at the time of the current step.
struct alignas(16) Motion {
  Vec3 position;
  Vec3 velocity;
};

/// What a step changes. It stands apart from the constants, so that one block can keep it in shared memory.
struct Arrays {
  Control* control = nullptr;
  /// `flight_stride` bytes apart: a gap between them spreads them over the banks of shared memory.
  std::byte* flights = nullptr;
  int flight_stride = sizeof(Flight);
  /// Each particle's next event.
  double* times = nullptr;
  Partner* partners = nullptr;
  Motion* moved = nullptr;
  /// The particles to predict for in this step.
  int* targets = nullptr;

  [[nodiscard]] CAROM_HD Flight& flight(int particle) const {
    return *reinterpret_cast<Flight*>(flights + std::ptrdiff_t{particle} * flight_stride);
  }
};

template <Model M = DrivenModel>
struct World : Store<M> {
  Arrays arrays;
  /// With `Feature::shells`. A pair that leaves its last step keeps its entry until the host lays them out
  /// anew.
  Captures captures;
  /// The least distance to an image that a prediction leaves out.
  double image_distance = never;
  /// The sum of the two longest reaches, as at the start of the stage.
  double widest_contact = 0;
  double gravity = 0;
  /// A little more than the radii's scale ever is in this lap.
  double largest_scale = 1;
  /// The box is so small that predictions take in the images around the nearest.
  bool multi_image = false;
  /// See `steepest_flow`.
  double flow_gradient = 0;
};

}  // namespace carom::argmin
