#pragma once

#include "measure/descriptor.hpp"

namespace carom::measure {

/// Finds the solid particles and their clusters, on the device.
class CrystalFinder {
 public:
  struct Census {
    /// Of the species that the rule looks at.
    double solid_fraction = 0;
    std::int64_t largest_cluster = 0;
    std::int64_t clusters = 0;
    /// The mean of q_l, or of psi_n, after each is averaged over its neighbours.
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

/// Whether the rule's `lattice` is a binary crystal, which is told by its large particles.
bool keeps_to_first_species(const CrystalOptions& rule);

void check_criterion(const Checker& checker, const CrystalOptions& given);

}  // namespace carom::measure
