#pragma once

#include <vector>

#include "carom/config.hpp"

namespace carom {

/// A block of unit cells, stretched to fill a box.
class Lattice {
 public:
  using Triple = std::array<std::int64_t, 3>;
  static constexpr std::int32_t any_species = -1;

  /// The config's `cells`, or else the cells that hold `particles` in a box of the config's shape. Refuses a
  /// count that does not fit.
  Lattice(const Config& config, std::size_t particles);

  [[nodiscard]] std::size_t size() const { return cells_[0] * cells_[1] * cells_[2] * basis_.size(); }
  /// The proportions of a box that does not strain the lattice.
  [[nodiscard]] Vec3 shape() const;
  /// That of a box of these lengths, if the cell's edges are not at right angles.
  [[nodiscard]] Tilt tilt(Vec3 length) const;
  /// Whether each site belongs to one species.
  [[nodiscard]] bool is_ordered() const { return species_.front() != any_species; }
  /// In the order of `sites`.
  [[nodiscard]] std::vector<std::int32_t> site_species() const;

  /// Sets the spacing. The outer layers keep clear of walls by `largest_radius`.
  void fit(const Box& box, double largest_radius);
  /// Of a lattice that is not ordered.
  [[nodiscard]] double nearest_distance() const;
  [[nodiscard]] std::vector<Vec3> sites() const;

 private:
  [[nodiscard]] std::optional<Triple> cells_for(std::int64_t particles,
                                                const std::vector<double>& shape) const;

  Start kind_;
  int dimensions_ = 3;
  /// A unit cell has this many evenly spaced layers along each axis, and `basis_` gives its sites' layers.
  /// An ordered lattice has one layer, and its sites lie anywhere in that.
  Triple layers_{1, 1, 1};
  std::vector<Vec3> basis_{Vec3{}};
  std::vector<std::int32_t> species_;
  Vec3 cell_shape_{1, 1, 1};
  Tilt cell_tilt_;
  Triple cells_{1, 1, 1};
  Box box_;
  Vec3 first_layer_;
  Vec3 spacing_;
};

}  // namespace carom
