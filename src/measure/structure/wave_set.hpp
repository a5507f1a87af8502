#pragma once

#include "measure/observable.hpp"
#include "measure/work/waves.hpp"

namespace carom::measure {

/// Wave vectors of nearly one length: a range of the list of all.
struct Shell {
  std::size_t begin, end;
  double wave_number;
};

/// A bounded number of wave vectors for each bin, which depend on the box and not on the run's seed.
struct WaveSet {
  std::vector<Wave> waves;
  std::vector<Shell> shells;

  WaveSet(const Subject& subject, double largest, std::optional<double> bin_width);
};

/// The structure factor at every wave vector, and the points along each axis of its mesh.
ObservablePointer make_grid_structure_factor(const Subject& subject, const StructureFactorOptions& options);
std::array<int, 3> mesh_points(const StructureFactorOptions& options, const Box& box, double diameter);

}  // namespace carom::measure
