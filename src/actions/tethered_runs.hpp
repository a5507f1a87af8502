#pragma once

// Short, independent runs of a crystal whose particles are tethered to their sites. With Z(l) the integral
// over its configurations at tether length l, each run estimates d ln Z / d ln l for each particle, from the
// momentum that the tethers take.

#include <span>

#include "carom/simulation.hpp"

namespace carom {

class TetheredRuns {
 public:
  /// One point of the Gauss-Legendre rule over ln l.
  struct Node {
    double length;
    double weight;
  };

  /// `sites` is the crystal with each particle at its mean place. `stream` is the stage's.
  TetheredRuns(System sites, double shortest, double longest, std::size_t lengths, std::uint64_t seed,
               std::uint32_t stream);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }

  /// Run k is at node k modulo their number. For some seconds, or until a stop, it fills in the slopes that
  /// are NaN. Small systems run side by side. The values depend neither on that nor on the device.
  void fill(std::span<double> slopes, const std::shared_ptr<Device>& device, const RunOptions& options) const;

 private:
  /// NaN after a stop.
  [[nodiscard]] double slope(std::size_t run, const std::shared_ptr<Device>& device,
                             const RunOptions& options) const;

  System sites_;
  double longest_;
  std::vector<Node> nodes_;
  std::uint64_t seed_;
  std::uint32_t stream_;
};

}  // namespace carom
