#pragma once

#include "measure/subject.hpp"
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

}  // namespace carom::measure
