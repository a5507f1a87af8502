#pragma once

#include <algorithm>

#include "measure/launch.hpp"
#include "measure/structure/cell_list.hpp"
#include "measure/work/bonds.hpp"

namespace carom::measure {

/// Runs the passes of a `NearestSearch`. Dense regions go first, in narrow cells. Few particles of any one
/// region are left for each wider pass, so a drop in its vapour costs no more than a few uniform systems.
class NearestNeighbours {
 public:
  /// `species` is as in `NearestSearch`.
  explicit NearestNeighbours(const Subject& subject, int species = NearestSearch::all_species)
      : subject_(&subject), species_(species), cells_(subject), done_(*subject.device, subject.size) {}

  /// How many particles take part.
  [[nodiscard]] double count() const {
    return species_ == NearestSearch::all_species ? static_cast<double>(subject_->size)
                                                  : subject_->counts[species_];
  }

  /// Adds up the sums of `work_of(search)` over the passes.
  template <class MakeWork>
  std::vector<std::int64_t> sum(const Snapshot& snapshot, Reduction& reduce, const MakeWork& work_of) {
    done_.zero();
    std::vector<std::int64_t> total;
    double radius = first_radius(snapshot.box);
    SortedSites sorted = cells_.sort(snapshot, radius, 1e-12 * radius);
    radius = std::min(radius, cells_.width());
    for (;;) {
      // The last radius holds every particle, and twelve images along any periodic axis.
      const auto sums = reduce(
          subject_->size,
          work_of(NearestSearch{sorted, radius, 7 * norm(snapshot.box.length), done_.data(), species_}));
      total.resize(sums.size());
      for (std::size_t slot = 0; slot < total.size(); ++slot) total[slot] += sums[slot];
      if (sums.front() == 0) return total;
      radius *= std::pow(NearestSearch::widening, NearestSearch::widenings + 1);
      sorted = cells_.sort(snapshot, radius, radius);
    }
  }

 private:
  /// A radius that holds the nearest neighbours of most particles in a uniform system. It sets only the
  /// speed.
  [[nodiscard]] double first_radius(const Box& box) const {
    const double room = box.volume() / count();
    double radius = box.dimensions == 2 ? 1.6 * std::sqrt(room) : 1.55 * std::cbrt(room);
    // A particle's own images are neighbours too.
    for (int axis = 0; axis < 3; ++axis)
      if (box.periodic(axis)) radius = std::min(radius, 7 * box.length[axis]);
    return radius;
  }

  const Subject* subject_;
  int species_;
  CellList cells_;
  Buffer<std::uint8_t> done_;
};

}  // namespace carom::measure
