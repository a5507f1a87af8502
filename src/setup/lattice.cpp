#include "setup/lattice.hpp"

#include <algorithm>

#include "base/interruption.hpp"
#include "carom/system.hpp"
#include "setup/config/sections.hpp"
#include "setup/geometry.hpp"
#include "setup/unit_cell.hpp"

namespace carom {

Lattice::Lattice(const Config& config, std::size_t particles) : kind_(config.system.start) {
  const SystemConfig& system = config.system;
  if (kind_ == Start::hex || kind_ == Start::square) dimensions_ = 2;
  if (kind_ == Start::fcc) basis_ = {{0, 0, 0}, {1, 1, 0}, {1, 0, 1}, {0, 1, 1}};
  if (kind_ == Start::bcc) basis_ = {{0, 0, 0}, {1, 1, 1}};
  if (kind_ == Start::hex) basis_ = {{0, 0, 0}, {1, 1, 0}};
  if (kind_ == Start::hex) cell_shape_.y = std::sqrt(3.0);
  if (basis_.size() > 1) layers_ = {2, 2, 2};
  if (kind_ == Start::hcp) {
    // Close-packed planes are square to z.
    basis_ = {{0, 0, 0}, {1, 3, 0}, {1, 1, 1}, {0, 4, 1}};
    layers_ = {2, 6, 2};
    cell_shape_ = {1, std::sqrt(3.0), std::sqrt(8.0 / 3)};
  }
  species_.assign(basis_.size(), any_species);
  if (const std::optional<UnitCell> cell = ordered_cell(config)) {
    if (kind_ == Start::basis) dimensions_ = static_cast<int>(system.basis.value().cell.size());
    basis_ = cell->sites;
    species_ = cell->species;
    cell_shape_ = cell->edges.length;
    cell_tilt_ = cell->edges.tilt;
  }

  if (!system.cells.empty()) {
    auto sites = static_cast<double>(basis_.size());
    for (int axis = 0; axis < dimensions_; ++axis)
      sites *= static_cast<double>(cells_[axis] = system.cells[axis]);
    if (sites > max_particles)
      refuse(config.where("system.cells"), "system.cells holds {} particles, and the limit is {}", sites,
             max_particles);
    return;
  }
  const std::vector<double>& shape = system.box.empty() ? system.aspect : system.box;
  const auto count = static_cast<std::int64_t>(particles);
  if (const auto cells = cells_for(count, shape)) {
    cells_ = *cells;
    return;
  }
  std::vector<std::string> nearest;
  // The search is quick for a box that follows the lattice, and short for any other.
  const std::int64_t furthest = shape.empty() ? 10'000'000 : 10'000;
  for (const int direction : {-1, 1}) {
    for (std::int64_t step = 1; step <= furthest && count + direction * step > 0; ++step) {
      allow_interruption();
      if (!cells_for(count + direction * step, shape)) continue;
      nearest.push_back(std::to_string(count + direction * step));
      break;
    }
  }
  refuse(config.where("system.particles"),
         "{} particles do not fill the {} lattice{}; {}give system.cells, or use start = \"random\"",
         particles, start_words[static_cast<int>(kind_)], shape.empty() ? "" : " in a box of this shape",
         nearest.empty() ? "" : "the nearest counts that do are " + joined(nearest, " and ") + "; or ");
}

std::optional<Lattice::Triple> Lattice::cells_for(std::int64_t particles,
                                                  const std::vector<double>& shape) const {
  if (particles % std::ssize(basis_) != 0) return std::nullopt;
  const std::int64_t total = particles / std::ssize(basis_);
  const auto whole_root = [&](std::int64_t n) {
    return std::llround(dimension_root(dimensions_, static_cast<double>(n)));
  };
  if (shape.empty() && cell_shape_.x == cell_shape_.y &&
      (dimensions_ == 2 || cell_shape_.x == cell_shape_.z)) {
    const std::int64_t side = whole_root(total);
    const Triple cube{side, side, dimensions_ == 3 ? side : 1};
    return cube[0] * cube[1] * cube[2] == total ? std::optional(cube) : std::nullopt;
  }
  // Hard disks are conventionally n rows of n.
  if (const std::int64_t side = whole_root(particles);
      shape.empty() && kind_ == Start::hex && side * side == particles)
    return Triple{side, side / 2, 1};

  // Otherwise take the factors of the total that strain the cells least.
  Vec3 ideal{1, 1, 1};
  for (int axis = 0; axis < dimensions_; ++axis)
    ideal[axis] = (shape.empty() ? 1 : shape[axis]) / cell_shape_[axis];
  ideal = dimension_root(dimensions_, static_cast<double>(total) / (ideal.x * ideal.y * ideal.z)) * ideal;
  const double most_strain = shape.empty() ? 1.8 : 1.3;
  const auto bound = [&](double cells) {
    return static_cast<std::int64_t>(std::clamp(cells, 1.0, static_cast<double>(total)));
  };
  std::optional<Triple> best;
  double least = most_strain;
  for (std::int64_t x = bound(ideal.x / most_strain); x <= bound(ideal.x * most_strain); ++x) {
    if (total % x != 0) continue;
    const std::int64_t first = dimensions_ == 3 ? bound(ideal.y / most_strain) : total / x;
    for (std::int64_t y = first; y <= (dimensions_ == 3 ? bound(ideal.y * most_strain) : first); ++y) {
      if (total / x % y != 0) continue;
      const Triple cells{x, y, total / x / y};
      std::array<double, 3> squeeze{};
      for (int axis = 0; axis < 3; ++axis) squeeze[axis] = static_cast<double>(cells[axis]) / ideal[axis];
      const auto [low, high] = std::minmax_element(squeeze.begin(), squeeze.begin() + dimensions_);
      if (*high / *low < least) std::tie(best, least) = std::pair{cells, *high / *low};
    }
  }
  return best;
}

Vec3 Lattice::shape() const {
  Vec3 result;
  for (int axis = 0; axis < dimensions_; ++axis)
    result[axis] = static_cast<double>(cells_[axis]) * cell_shape_[axis];
  return result;
}

Tilt Lattice::tilt(Vec3 length) const {
  const Vec3 own = shape();
  const auto along_y = static_cast<double>(cells_[1]);
  const auto along_z = static_cast<double>(cells_[2]);
  return {cell_tilt_.xy * along_y * length.x / own.x, cell_tilt_.xz * along_z * length.x / own.x,
          cell_tilt_.yz * along_z * length.y / own.y};
}

std::vector<std::int32_t> Lattice::site_species() const {
  std::vector<std::int32_t> all(size());
  for (std::size_t site = 0; site < all.size(); ++site) all[site] = species_[site % species_.size()];
  return all;
}

void Lattice::fit(const Box& box, double largest_radius) {
  box_ = box;
  for (int axis = 0; axis < dimensions_; ++axis) {
    const auto layers = static_cast<double>(cells_[axis] * layers_[axis]);
    spacing_[axis] = box.length[axis] / layers;
    const auto [lowest, highest] = std::ranges::minmax(basis_, {}, [&](Vec3 site) { return site[axis]; });
    // From the last layer of one cell to the first of the next.
    const double between = is_ordered() ? 1 - (highest[axis] - lowest[axis]) : 1;
    double margin = between * spacing_[axis] / 2;
    const double clearance = std::min(1.001 * largest_radius, box.length[axis] / 2);
    if (box.walled[axis] && margin < clearance) {
      margin = clearance;
      spacing_[axis] = (box.length[axis] - 2 * clearance) / (layers - between);
    }
    first_layer_[axis] = margin - lowest[axis] * spacing_[axis];
  }
}

double Lattice::nearest_distance() const {
  double nearest = never;
  for (std::int64_t code = 1; code < 63; ++code) {
    const Triple offset{code % 3, code / 3 % 7, code / 21};
    Vec3 site;
    for (int axis = 0; axis < 3; ++axis) site[axis] = static_cast<double>(offset[axis] % layers_[axis]);
    bool exists = std::find(basis_.begin(), basis_.end(), site) != basis_.end();
    Vec3 separation;
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t layers = axis < dimensions_ ? cells_[axis] * layers_[axis] : 1;
      exists = exists && (box_.periodic(axis) || offset[axis] < layers);
      separation[axis] = static_cast<double>(offset[axis]) * spacing_[axis];
    }
    if (exists) nearest = std::min(nearest, norm(separation));
  }
  return nearest;
}

std::vector<Vec3> Lattice::sites() const {
  std::vector<Vec3> result;
  result.reserve(size());
  for (Triple cell{}; cell[2] < cells_[2]; ++cell[2]) {
    for (cell[1] = 0; cell[1] < cells_[1]; ++cell[1]) {
      for (cell[0] = 0; cell[0] < cells_[0]; ++cell[0]) {
        for (const Vec3& site : basis_) {
          allow_interruption(result.size());
          Vec3& position = result.emplace_back();
          for (int axis = 0; axis < dimensions_; ++axis) {
            position[axis] = first_layer_[axis] +
                             (static_cast<double>(cell[axis] * layers_[axis]) + site[axis]) * spacing_[axis];
          }
        }
      }
    }
  }
  return result;
}

}  // namespace carom
