#pragma once

#include <optional>
#include <string>
#include <vector>

#include "carom/system.hpp"
#include "formats/account.hpp"

namespace carom {

/// What a file says of the dynamics, and a config must say in each stage.
struct StageSetting {
  enum class Key {
    restitution,
    gravity,
    thermostat,
    wall_temperature,
    compress,
    tangential_restitution,
    shear_rate,
    wall,
    wall_roughness,
    contact_time
  };
  Key key;
  /// Such as "a thermostat".
  std::string what;
  /// As TOML.
  std::string keys;

  [[nodiscard]] std::string advice() const {
    return "it has " + what + ", which Carom sets in a stage: add " + keys + " to each [[stage]]";
  }
};

/// One frame of a text file, in id order. What the file lacks is absent or empty.
struct Frame {
  struct Depth {
    double length;
    bool walled;
  };
  /// 2 if the file has no z, a box of no depth, or z = 0 in a thin box centred on 0.
  int dimensions = 3;
  /// That of the thin box.
  std::optional<Depth> dropped_depth;
  std::optional<Vec3> box_length;
  std::optional<std::array<bool, 3>> walled;
  Tilt tilt;
  Container container;
  /// By wall: the sides that are neither periodic nor walled, so that the box's length is only a guide.
  std::array<bool, wall_count> open{};
  std::optional<double> time;
  /// LAMMPS's TIMESTEP.
  std::optional<double> step;
  /// Whether the file states the box's low corner.
  bool corner_known = false;
  /// Measured from the box's low corner if the file states it, and not wrapped.
  std::vector<Vec3> position;
  /// The box lengths to add to each position, if the file has image flags or unwrapped columns.
  std::vector<Wraps> wraps;
  /// By axis: whether it has those, so that displacements can be told.
  std::array<bool, 3> tells_image{};
  /// By axis: whether the positions themselves are said to be unwrapped.
  std::array<bool, 3> is_unwrapped{};
  std::vector<Vec3> velocity;
  /// Whether the velocities are known to leave out the flow of a shear.
  bool flow_is_removed = false;
  std::vector<Vec3> spin;
  std::vector<double> radius;
  std::vector<double> mass;
  /// Kept only if the file lacks the sizes that would turn them into masses.
  std::vector<double> mass_density;
  /// Kept only if the file lacks the masses that would turn them into velocities.
  std::vector<Vec3> momentum;
  /// Indices into `species_names`. A file without species has one, named "A".
  std::vector<std::int32_t> species;
  std::vector<std::string> species_names;
  /// Whether the names only describe types that the file numbers.
  bool species_are_numbered = false;
  Interactions interactions;
  std::vector<Material> materials;
  std::vector<Obstacle> obstacles;
  Swings swings{};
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

  [[nodiscard]] std::size_t size() const { return position.size(); }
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
