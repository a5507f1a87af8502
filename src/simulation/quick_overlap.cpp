#include "simulation/quick_overlap.hpp"

#include <algorithm>
#include <numeric>

#include "formats/frame.hpp"
#include "setup/geometry.hpp"

namespace carom {
namespace {

/// Beyond this the general search has threads to its advantage, and can be stopped.
constexpr std::size_t most_quick_particles = 100'000;
constexpr int most_in_a_cell = 16;

/// Spheres in the order of their cells, x first, so that three cells in a row are one run of them.
class PlainGrid {
 public:
  /// Cells are wider than any sphere, and hold about one.
  explicit PlainGrid(const System& system) : box_(system.box) {
    const double spacing =
        dimension_root(box_.dimensions, box_.volume() / static_cast<double>(system.size()));
    const double side = std::max(2.001 * std::ranges::max(system.radius), spacing);
    for (int axis = 0; axis < box_.dimensions; ++axis) {
      // With three cells to a periodic axis, no neighbour is met twice.
      if (box_.length[axis] / side < (box_.walled[axis] ? 1 : 3)) return;
    }
    for (int axis = 0; axis < box_.dimensions; ++axis)
      cells_[axis] = static_cast<int>(box_.length[axis] / side);
    sort(system);
  }

  [[nodiscard]] bool is_usable() const { return !spheres_.empty(); }

  /// The least distance over contact distance, or 1.
  [[nodiscard]] double closest() const {
    double closest = 1;
    for (int z = 0; z < cells_[2]; ++z) {
      for (int y = 0; y < cells_[1]; ++y) {
        // Half of the neighbouring rows: the other half look this way.
        for (const auto& [dy, dz] : {std::pair{0, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}}) {
          closest = std::min(closest, closest_between_rows(y, z, y + dy, z + dz));
        }
      }
    }
    return closest;
  }

 private:
  struct Sphere {
    Vec3 position;
    double radius;
    int column;
  };

  [[nodiscard]] int row_of(int y, int z) const { return (z * cells_[1] + y) * cells_[0]; }

  void sort(const System& system) {
    std::vector<Sphere> unsorted(system.size());
    std::vector<int> cell_of(system.size());
    start_.resize(static_cast<std::size_t>(row_of(0, cells_[2])) + 2);
    for (std::size_t i = 0; i < system.size(); ++i) {
      Vec3 position = system.position[i];
      std::array<int, 3> at{};
      for (int axis = 0; axis < box_.dimensions; ++axis) {
        if (Wraps unused{}; !(position[axis] >= 0 && position[axis] < box_.length[axis])) {
          position = wrap_inside(box_, position, unused);
        }
        at[axis] = static_cast<int>(
            std::clamp(position[axis] / box_.length[axis] * cells_[axis], 0.0, cells_[axis] - 1.0));
      }
      unsorted[i] = {position, system.radius[i], at[0]};
      cell_of[i] = row_of(at[1], at[2]) + at[0];
      if (++start_[cell_of[i] + 2] > most_in_a_cell) return;
    }
    std::partial_sum(start_.begin(), start_.end(), start_.begin());
    spheres_.resize(system.size());
    for (std::size_t i = 0; i < system.size(); ++i) spheres_[start_[cell_of[i] + 1]++] = unsorted[i];
  }

  /// Brings a cell's index into the box, and sets the shift to its image. False if it lies behind a wall.
  bool fold(int axis, int& index, Vec3& image) const {
    if (index >= 0 && index < cells_[axis]) return true;
    image[axis] = index < 0 ? -box_.length[axis] : box_.length[axis];
    index += index < 0 ? cells_[axis] : -cells_[axis];
    return box_.periodic(axis);
  }

  [[nodiscard]] double closest_between_rows(int y, int z, int other_y, int other_z) const {
    Vec3 image;
    if (!fold(1, other_y, image) || !fold(2, other_z, image)) return 1;
    const int* own = &start_[row_of(y, z)];
    const int* other = &start_[row_of(other_y, other_z)];
    const int columns = cells_[0];
    double closest = 1;
    const auto search = [&](const Sphere& sphere, int first, int last, double image_x) {
      for (int j = first; j < last; ++j) {
        const Vec3 r = (spheres_[j].position - sphere.position) + Vec3{image_x, image.y, image.z};
        const double contact = sphere.radius + spheres_[j].radius;
        const double square = r.x * r.x + r.y * r.y + r.z * r.z;
        if (square < contact * contact) closest = std::min(closest, std::sqrt(square) / contact);
      }
    };
    for (int i = own[0]; i < own[columns]; ++i) {
      const Sphere& sphere = spheres_[i];
      const int x = sphere.column;
      search(sphere, own == other ? i + 1 : other[std::max(x - 1, 0)], other[std::min(x + 2, columns)], 0);
      if (box_.walled[0]) continue;
      if (x == 0) search(sphere, other[columns - 1], other[columns], -box_.length.x);
      if (x == columns - 1) search(sphere, other[0], other[1], box_.length.x);
    }
    return closest;
  }

  Box box_;
  std::array<int, 3> cells_{1, 1, 1};
  /// Where each cell's spheres begin.
  std::vector<int> start_;
  std::vector<Sphere> spheres_;
};

}  // namespace

std::optional<double> quick_worst_overlap(const System& system) {
  if (system.size() > most_quick_particles) return std::nullopt;
  const PlainGrid grid(system);
  if (!grid.is_usable()) return std::nullopt;
  return std::max(1 - grid.closest(), worst_wall_overlap(system).relative);
}

}  // namespace carom
