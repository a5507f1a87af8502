#pragma once

#include "measure/work/cells.hpp"

namespace carom::measure {

struct Complex {
  double real, imaginary;
};

CAROM_HD Complex operator*(Complex a, Complex b) {
  return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}

/// exp(6 i theta) of a bond's projection on the xy plane.
struct Hexatic {
  static constexpr int neighbours = 6;
  static constexpr int components = 2;

  CAROM_HD static void add(Vec3 bond, std::array<double, components>& sum) {
    const double squared = bond.x * bond.x + bond.y * bond.y;
    if (squared == 0) return;
    const Complex twice{(bond.x * bond.x - bond.y * bond.y) / squared, 2 * bond.x * bond.y / squared};
    const Complex sixfold = twice * twice * twice;
    sum[0] += sixfold.real;
    sum[1] += sixfold.imaginary;
  }
};

/// Adds the cosine and sine harmonics of each order m > 0, given their polar factors.
template <std::size_t Degree>
CAROM_HD void add_harmonics(Vec3 unit, const std::array<double, Degree>& polar,
                            std::array<double, 2 * Degree + 1>& sum) {
  Complex azimuthal{1, 0};
  for (std::size_t m = 0; m < Degree; ++m) {
    azimuthal = azimuthal * Complex{unit.x, unit.y};
    sum[2 * m + 1] += polar[m] * azimuthal.real;
    sum[2 * m + 2] += polar[m] * azimuthal.imaginary;
  }
}

/// The real spherical harmonics of degree 6, scaled so that their squares add up to 1.
struct Steinhardt {
  static constexpr int neighbours = 12;
  static constexpr int components = 13;

  CAROM_HD static void add(Vec3 bond, std::array<double, components>& sum) {
    const Vec3 unit = (1 / std::sqrt(square(bond))) * bond;
    const double z = unit.z;
    const double zz = z * z;
    sum[0] += (((231 * zz - 315) * zz + 105) * zz - 5) / 16;
    // The m-th derivative of that Legendre polynomial, times sqrt(2 (6 - m)! / (6 + m)!).
    const std::array<double, 6> polar{std::sqrt(21.0) / 8 * ((33 * zz - 30) * zz + 5) * z,
                                      std::sqrt(210.0) / 32 * ((33 * zz - 18) * zz + 1),
                                      std::sqrt(210.0) / 16 * (11 * zz - 3) * z,
                                      std::sqrt(63.0) / 16 * (11 * zz - 1),
                                      std::sqrt(1386.0) / 16 * z,
                                      std::sqrt(462.0) / 32};
    add_harmonics(unit, polar, sum);
  }
};

/// The same of degree 4.
struct Cubatic {
  static constexpr int components = 9;

  CAROM_HD static void add(Vec3 bond, std::array<double, components>& sum) {
    const Vec3 unit = (1 / std::sqrt(square(bond))) * bond;
    const double z = unit.z;
    const double zz = z * z;
    sum[0] += ((35 * zz - 30) * zz + 3) / 8;
    const std::array<double, 4> polar{std::sqrt(10.0) / 4 * (7 * zz - 3) * z,
                                      std::sqrt(5.0) / 4 * (7 * zz - 1), std::sqrt(70.0) / 4 * z,
                                      std::sqrt(35.0) / 8};
    add_harmonics(unit, polar, sum);
  }
};

inline constexpr int most_neighbours = 24;

/// The shortest bonds offered so far, in order. Ties go by direction, so the order of the offers is
/// immaterial.
template <int Most>
struct ShortestBonds {
  int wanted = Most;
  int count = 0;
  std::array<Vec3, Most> bonds{};
  std::array<std::int32_t, Most> ids{};

  CAROM_HD static bool precedes(Vec3 a, Vec3 b) {
    if (square(a) != square(b)) return square(a) < square(b);
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
  }

  CAROM_HD void offer(Vec3 bond, std::int32_t id) {
    if (count == wanted && !precedes(bond, bonds[wanted - 1])) return;
    int place = count < wanted ? count++ : wanted - 1;
    for (; place > 0 && precedes(bond, bonds[place - 1]); --place) {
      bonds[place] = bonds[place - 1];
      ids[place] = ids[place - 1];
    }
    bonds[place] = bond;
    ids[place] = id;
  }
};

/// One pass of the search for each particle's nearest neighbours. A particle whose neighbours are too far
/// away waits for a pass with wider cells.
struct NearestSearch {
  /// The search widens so many times, by this factor, until it has enough neighbours.
  static constexpr int widenings = 3;
  static constexpr double widening = 1.3;
  static constexpr int all_species = -1;

  SortedSites cells;
  double first_radius;
  /// A search that has passed this radius makes do with the neighbours that it has.
  double last_radius;
  /// By id.
  std::uint8_t* done;
  /// The only one that takes part.
  int species = all_species;

  [[nodiscard]] CAROM_HD bool takes(const Site& site) const {
    return species == all_species || site.species == species;
  }

  /// False if the particle is done, or must wait, which slot 0 counts.
  template <int Most, class Sums>
  CAROM_HD bool find(const Site& self, ShortestBonds<Most>& shortest, Sums& sums) const {
    if (done[self.id] != 0 || !takes(self)) return false;
    double radius = first_radius;
    for (int widened = 0; widened <= widenings; ++widened, radius *= widening) {
      shortest.count = 0;
      cells.around(self.position, radius, 0, [&](const Site& other, Vec3 bond) {
        const double squared = square(bond);
        if (squared > 0 && squared < radius * radius && takes(other)) shortest.offer(bond, other.id);
      });
      if (shortest.count < shortest.wanted && radius <= last_radius) continue;
      done[self.id] = 1;
      return true;
    }
    sums.add(0, 1);
    return false;
  }
};

/// Sums each particle's mean over its bonds, after the search's slot, as [species, the components and then
/// their norm].
template <class Order>
struct SumBondOrder {
  static constexpr int slots = Order::components + 1;

  NearestSearch search;

  template <class Sums>
  CAROM_HD void operator()(std::size_t item, Sums& sums) const {
    const Site self = search.cells.sites[item];
    ShortestBonds<Order::neighbours> shortest;
    if (!search.find(self, shortest, sums) || shortest.count == 0) return;

    std::array<double, Order::components> sum{};
    for (int k = 0; k < shortest.count; ++k) Order::add(shortest.bonds[k], sum);
    const double weight = fixed_one / shortest.count;
    double squared = 0;
    for (int k = 0; k < Order::components; ++k) {
      sums.add(1 + self.species * slots + k, nearest_integer(weight * sum[k]));
      squared += sum[k] * sum[k];
    }
    sums.add(1 + self.species * slots + Order::components, nearest_integer(weight * std::sqrt(squared)));
  }
};

}  // namespace carom::measure
