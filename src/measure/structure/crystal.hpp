#pragma once

#include "measure/descriptor.hpp"

namespace carom::measure {

/// Finds the solid particles and their clusters, on the device.
class CrystalFinder {
 public:
  struct Census {
    double solid_fraction = 0;
    std::int64_t largest_cluster = 0;
    std::int64_t clusters = 0;
    /// The mean of q6, or of psi6, after each is averaged over its neighbours.
    double order = 0;
  };

  /// `subject` must outlive it.
  CrystalFinder(const Subject& subject, const CrystalOptions& options);
  ~CrystalFinder();

  Census examine(const Snapshot& snapshot);
  /// Of the last snapshot. Clusters are numbered from 0 by falling size, and other particles have -1.
  [[nodiscard]] std::vector<Property> properties() const;

 private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
};

void check_criterion(const Checker& checker, const CrystalOptions& given);

/// Tests a stage's `stop`, with a criterion of its own.
class StopTest {
 public:
  StopTest(const StopConfig& stop, const System& system, Device& device)
      : stop_(stop), subject_(mobile_part(system), device), finder_(subject_, stop.criterion) {}

  CrystalFinder::Census examine(const Snapshot& snapshot) { return finder_.examine(snapshot); }

  [[nodiscard]] bool is_met(const CrystalFinder::Census& census) const {
    return (stop_.largest_cluster && census.largest_cluster >= *stop_.largest_cluster) ||
           census.solid_fraction >= stop_.solid_fraction.value_or(never);
  }

 private:
  StopConfig stop_;
  Subject subject_;
  CrystalFinder finder_;
};

}  // namespace carom::measure
