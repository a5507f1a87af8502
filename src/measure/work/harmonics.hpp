#pragma once

#include "measure/work/bonds.hpp"

namespace carom::measure {

/// The order of bonds at any degree: exp(i n theta) of their projections on the xy plane, or the real
/// spherical harmonics. They are scaled and ordered as those of `Hexatic` and `Steinhardt`.
struct Harmonics {
  static constexpr int highest_degree = 24;

  bool is_planar = false;
  int degree = 6;

  [[nodiscard]] CAROM_HD int components() const { return is_planar ? 2 : 2 * degree + 1; }

  /// Calls `use(component, mean over the bonds)` for each component, and returns the norm of them all.
  template <int Most, class Use>
  CAROM_HD double for_each_mean(const ShortestBonds<Most>& shortest, Use use) const {
    double squared = 0;
    int component = 0;
    // The square of the factor that normalises the polar part of order m.
    double weight = 1;
    for (int m = is_planar ? degree : 0; m <= degree; ++m) {
      if (m > 0 && !is_planar)
        weight *= (m == 1 ? 2.0 : 1.0) * (2 * m - 1) * (2 * m - 1) / ((degree + m) * (degree - m + 1));
      Complex sum{0, 0};
      for (int k = 0; k < shortest.count; ++k) {
        const Complex term = unnormalised(shortest.bonds[k], m);
        sum = {sum.real + term.real, sum.imaginary + term.imaginary};
      }
      const double factor = std::sqrt(weight) / greater(shortest.count, 1);
      use(component++, factor * sum.real);
      if (m > 0) use(component++, factor * sum.imaginary);
      squared += factor * factor * (sum.real * sum.real + sum.imaginary * sum.imaginary);
    }
    return std::sqrt(squared);
  }

 private:
  /// (x + i y)^m of the unit bond, times the m-th derivative of Legendre's polynomial over (2 m - 1)!!.
  [[nodiscard]] CAROM_HD Complex unnormalised(Vec3 bond, int m) const {
    if (is_planar) bond.z = 0;
    if (square(bond) == 0) return {0, 0};
    const Vec3 unit = (1 / std::sqrt(square(bond))) * bond;
    double before = 0;
    double polar = 1;
    for (int l = m + 1; l <= degree; ++l) {
      const double next = ((2 * l - 1) * unit.z * polar - (l + m - 1) * before) / (l - m);
      before = polar;
      polar = next;
    }
    Complex term{polar, 0};
    for (int power = 0; power < m; ++power) term = term * Complex{unit.x, unit.y};
    return term;
  }
};

/// Sums each particle's mean over its bonds, after the search's slot: the norm, and then the components.
struct SumHarmonics {
  NearestSearch search;
  Harmonics order;
  int neighbours;

  template <class Sums>
  CAROM_HD void operator()(std::size_t item, Sums& sums) const {
    ShortestBonds<most_neighbours> shortest{neighbours};
    if (!search.find(search.cells.sites[item], shortest, sums)) return;
    const double own = order.for_each_mean(
        shortest, [&](int k, double mean) { sums.add(2 + k, nearest_integer(fixed_one * mean)); });
    sums.add(1, nearest_integer(fixed_one * own));
  }
};

}  // namespace carom::measure
