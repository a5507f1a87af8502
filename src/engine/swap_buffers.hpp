#pragma once

#include "carom/device.hpp"
#include "dynamics/state.hpp"
#include "engine/job.hpp"

namespace carom {

/// The indices of the bodies in the order of their ranks: by radius, and then by index.
std::vector<int> ranked_bodies(std::span<const Body> bodies);

bool has_discrete_sizes(std::span<const Body> bodies, std::span<const int> ranked);

/// Owns the device memory behind `swaps::Arrays`.
class SwapBuffers {
 public:
  static constexpr std::size_t bytes_per_particle = sizeof(Site) + sizeof(double) + 8 * sizeof(int);

  /// Takes none for a stage without swaps.
  void load(Device& device, const State& state);

  /// Makes a job into the swaps of one window.
  void prepare(Job<>& job, std::int64_t window) const;

 private:
  bool is_discrete_ = false;
  double largest_radius_ = 0;
  Buffer<int> bucket_sizes_;
  Buffer<int> bucket_starts_;
  Buffer<Site> sites_;
  Buffer<int> scratch_;
  Buffer<double> radii_;
  Buffer<int> ranks_by_origin_;
};

}  // namespace carom
