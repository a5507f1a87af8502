#pragma once

#include <vector>

#include "carom/config.hpp"
#include "formats/size_table.hpp"

namespace carom {

/// A distribution of diameters by number, in pieces that are each one size or a power law.
class SizeDistribution {
 public:
  /// Classes from fine to coarse, whose shares are of d^`moment`: 0 by number, and 3 by the volume of
  /// spheres.
  SizeDistribution(const std::vector<SizeClass>& classes, int moment);
  /// The Rosin-Rammler or power law of a config.
  SizeDistribution(const Sizes& law, int dimensions);

  /// The diameter below which this share of the particles lie.
  [[nodiscard]] double quantile(double share) const;
  /// The mean of d^`power`.
  [[nodiscard]] double moment(int power) const;

 private:
  struct Piece {
    double low;
    double high;
    /// log(high / low).
    double span;
    /// The share of the particles up to `high`.
    double end;
  };

  /// Within each piece, the number of particles per unit of log d goes as d^`slope_`.
  double slope_ = 0;
  std::vector<Piece> pieces_;
};

}  // namespace carom
