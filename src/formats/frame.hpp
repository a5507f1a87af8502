#pragma once

#include <optional>
#include <string>
#include <vector>

#include "carom/system.hpp"
#include "formats/account.hpp"

namespace carom {

struct StageConfig;

/// What a file says of the dynamics, and a config must say in each stage.
struct StageSetting {
  /// Such as "a thermostat".
  std::string what;
  /// As TOML.
  std::string keys;
  /// Whether a stage has such keys already.
  bool (*is_in)(const StageConfig& stage);

  [[nodiscard]] std::string advice() const {
    return "it has " + what + ", which Carom sets in a stage: add " + keys + " to each [[stage]]";
  }
};

/// One frame of a text file, in id order. What the file lacks is absent or empty, and so are the box's
/// lengths 0. Positions count from the box's low corner if the file states it, and are not wrapped. A file
/// without species has one, named "A".
struct Frame : System {
  struct Depth {
    double length;
    bool walled;
  };
  /// The box has two dimensions if the file has no z, a box of no depth, or z = 0 in a thin box centred on 0.
  /// This is the depth of such a thin box.
  std::optional<Depth> dropped_depth;
  /// Whether the file says which axes are periodic.
  bool boundary_known = false;
  /// By wall: the sides that are neither periodic nor walled, so that the box's length is only a guide.
  std::array<bool, wall_count> open{};
  std::optional<double> time;
  /// LAMMPS's TIMESTEP.
  std::optional<double> step;
  /// Whether the file states the box's low corner.
  bool corner_known = false;
  /// By axis: whether the file has image flags or unwrapped columns, so that displacements can be told.
  std::array<bool, 3> tells_image{};
  /// By axis: whether the positions themselves are said to be unwrapped.
  std::array<bool, 3> is_unwrapped{};
  /// Whether the velocities are known to leave out the flow of a shear.
  bool flow_is_removed = false;
  /// Kept only if the file lacks the sizes that would turn them into masses.
  std::vector<double> mass_density;
  /// Kept only if the file lacks the masses that would turn them into velocities.
  std::vector<Vec3> momentum;
  /// Whether the species' names only describe types that the file numbers.
  bool species_are_numbered = false;
  /// Of a file that gives each bond a type and no limits.
  std::vector<std::int64_t> bond_types;
  std::vector<StageSetting> stage_settings;
  /// Why the sizes could not be read, if the file has a column that may be either radii or diameters.
  std::string size_doubt;
  /// Likewise for the velocities.
  std::string velocity_doubt;
  /// The line that each particle came from.
  std::vector<std::int64_t> line;
  Account account;

  [[nodiscard]] bool has_box() const { return box.length.x != 0; }
};

/// The first particle whose z differs from particle 0's, or that moves along z.
std::optional<std::size_t> first_off_plane(const Frame& frame);

/// Makes a frame two-dimensional by dropping z.
void flatten(Frame& frame);

/// What the log says of a frame that has a `dropped_depth`.
inline constexpr const char* thin_box_note =
    "read as two-dimensional, since nothing leaves the middle plane of its thin box; system.dimensions = 3 "
    "keeps the box";

/// Makes a frame that has a `dropped_depth` three-dimensional again.
void restore_depth(Frame& frame);

/// A file's density is that of a sphere in two dimensions too, as LAMMPS has it.
double sphere_mass(double mass_density, double radius);

/// As `wrap`, but the result is in [0, length) whatever the rounding, so wrapping it again changes nothing.
Vec3 wrap_inside(const Box& box, Vec3 position, Wraps& wraps);

/// The frame wrapped into its box, with unit masses if it has none, and no velocities if it has none. Throws
/// `InputError`, naming `file`, if it has no box or no sizes.
System to_system(Frame frame, const std::string& file);

}  // namespace carom
