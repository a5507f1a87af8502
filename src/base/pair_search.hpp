#pragma once

#include <span>
#include <vector>

#include "base/cell_grid.hpp"
#include "base/interruption.hpp"
#include "carom/system.hpp"

namespace carom {

/// Numbers the factors of two by which a radius is below the largest. Each such class has cells of its own
/// size, so that a large sphere does not widen the small ones' search.
inline std::size_t size_class_of(double radius, double largest_radius) {
  // The difference of two positive doubles' bits counts the factors of two between them.
  return (bits_as<std::uint64_t>(largest_radius) - bits_as<std::uint64_t>(radius)) >> 52;
}

struct SizeCensus {
  std::size_t spheres = 0;
  double largest_radius = 0;
};

/// By `size_class_of`. Any class but the first may be empty.
std::vector<SizeCensus> census_of(std::span<const double> radii);

/// Finds the pairs that are no further apart than `reach` times the sum of their radii. Time and memory are
/// linear in the number of spheres, for any sizes and in a box of any emptiness. The system must outlive it.
class PairSearch {
 public:
  PairSearch(const System& system, double reach) : PairSearch(system, system.radius, reach) {}
  /// With other radii than the system's, which must be positive and outlive it too.
  PairSearch(const System& system, const std::vector<double>& radii, double reach);

  /// Calls visit(id, other id, squared distance) for the pairs that belong to one slot, with every image that
  /// is in reach and some beyond. The slots from 0 to the system's size give each pair once.
  template <class Visit>
  void pairs_of(std::size_t slot, const Visit& visit) const {
    const Site& self = sites_[slot];
    const double radius = (*radius_)[self.id];
    // A sphere looks at the larger classes, which come first, and at the later slots of its own.
    for (const SizeClass& others : classes_) {
      const bool own = slot < others.starts.back();
      const double range = reach_ * (radius + others.largest_radius);
      const SortedSites sorted{others.grid, others.starts.data(), sites_.data()};
      sorted.around(self.position, range, own ? slot + 1 : 0, [&](const Site& other, Vec3 apart) {
        const double squared = apart.x * apart.x + apart.y * apart.y + apart.z * apart.z;
        if (squared <= range * range * (1 + 1e-9)) visit(self.id, other.id, squared);
      });
      if (own) return;
    }
  }

  /// The same for every slot in turn.
  template <class Visit>
  void for_each_pair(const Visit& visit) const {
    for (std::size_t slot = 0; slot < sites_.size(); ++slot) {
      allow_interruption(slot);
      pairs_of(slot, visit);
    }
  }

 private:
  struct SizeClass {
    double largest_radius;
    CellGrid grid;
    /// Slots, by bucket.
    std::vector<std::uint32_t> starts;
  };

  const std::vector<double>* radius_;
  double reach_;
  std::vector<SizeClass> classes_;
  std::vector<Site> sites_;
};

}  // namespace carom
