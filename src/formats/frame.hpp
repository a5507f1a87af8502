#pragma once

#include <optional>
#include <string>
#include <vector>

#include "carom/system.hpp"

namespace carom {

/// One frame of a text file, in id order. What the file lacks is absent or empty.
struct Frame {
  /// 2 if the file has no z, or a box of no depth.
  int dimensions = 3;
  std::optional<Vec3> box_length;
  std::optional<std::array<bool, 3>> walled;
  std::optional<double> time;
  /// Whether the file states the box's low corner.
  bool corner_known = false;
  /// Measured from the box's low corner if the file states it, and not wrapped.
  std::vector<Vec3> position;
  std::vector<Vec3> velocity;
  std::vector<double> radius;
  std::vector<double> mass;
  /// Indices into `species_names`. A file without species has one, named "A".
  std::vector<std::int32_t> species;
  std::vector<std::string> species_names;
  /// Why the sizes could not be read, if the file has a column that may be either radii or diameters.
  std::string size_doubt;
  /// Likewise for the velocities.
  std::string velocity_doubt;
  /// The line that each particle came from.
  std::vector<std::int64_t> line;

  [[nodiscard]] std::size_t size() const { return position.size(); }
};

/// The first particle whose z differs from particle 0's, or that moves along z.
std::optional<std::size_t> first_off_plane(const Frame& frame);

/// Makes a frame two-dimensional by dropping z.
void flatten(Frame& frame);

/// As `wrap`, but the result is in [0, length) whatever the rounding, so wrapping it again changes nothing.
Vec3 wrap_inside(const Box& box, Vec3 position, Wraps& wraps);

/// The frame wrapped into its box, with unit masses if it has none, and no velocities if it has none. Throws
/// `InputError`, naming `file`, if it has no box or no sizes.
System to_system(Frame frame, const std::string& file);

}  // namespace carom
