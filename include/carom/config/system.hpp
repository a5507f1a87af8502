#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "carom/dynamics/box.hpp"
#include "carom/interactions.hpp"

// The part of a config that describes the particles and their box.

namespace carom {

enum class Start { random, fcc, bcc, sc, hex, square, file, hcp, nacl, cscl, alb2, mgzn2, nazn13, basis };
/// `streaming` keeps a file's velocities, less the flow of the first stage's shear.
enum class Velocities { keep, draw, streaming };

/// An entry of the key `columns`: the column of a file that holds a quantity, such as "diameter".
struct ColumnChoice {
  std::string quantity;
  std::string name;
  /// From 1, in place of the name. With neither, the file does not hold the quantity.
  std::int64_t number = 0;

  bool operator==(const ColumnChoice&) const = default;
};

/// At most one of the two is given.
struct Density {
  std::optional<double> packing_fraction;
  std::optional<double> number_density;

  bool operator==(const Density&) const = default;
};

/// A dense layer across the middle of the box. Its thickness follows from the three densities.
struct Slab {
  /// The normal: 0, 1 or 2 for x, y or z. If absent, the last of the longest axes.
  std::optional<int> axis;
  Density inside;
  /// With neither density, the rest of the box is empty.
  Density outside;
  /// A crystal of so many cells, which also sets the box.
  Start start = Start::random;
  std::vector<std::int64_t> cells{};

  bool operator==(const Slab&) const = default;
};

/// A ball of crystal in the middle of the box.
struct Nucleus {
  Start start = Start::fcc;
  std::int64_t particles = 0;
  Density density{};

  bool operator==(const Nucleus&) const = default;
};

struct BasisSite {
  std::string species;
  /// In shares of the cell's edges.
  Vec3 place;

  bool operator==(const BasisSite&) const = default;
};

/// The unit cell of a lattice.
struct Basis {
  /// Its edges, one for each dimension.
  std::vector<Vec3> cell;
  std::vector<BasisSite> sites;

  bool operator==(const Basis&) const = default;
};

struct ContainerConfig {
  Shape shape = Shape::sphere;
  int axis = 2;
  /// If absent, the widest that fits the box.
  std::optional<double> diameter;

  bool operator==(const ContainerConfig&) const = default;
};

struct ObstacleConfig {
  Shape shape = Shape::sphere;
  /// If absent, that of the box.
  std::optional<Vec3> centre;
  /// The key `axis` or `normal`, of any length.
  Vec3 direction;
  double diameter = 0;

  bool operator==(const ObstacleConfig&) const = default;
};

struct SystemConfig {
  /// If absent: as the start file, lattice, box or boundary implies, and otherwise 3.
  std::optional<int> dimensions;
  std::optional<std::int64_t> particles;
  /// `cells`, `box`, `aspect` and `walled` are empty, or hold one entry an axis.
  std::vector<std::int64_t> cells;
  std::optional<double> packing_fraction;
  std::optional<double> number_density;
  std::vector<double> box;
  std::vector<double> aspect;
  /// The key `boundary`.
  std::vector<bool> walled;
  Start start = Start::random;
  /// As typed: see `Config::path_of`.
  std::string file;
  /// Negative counts from the end.
  std::int64_t frame = -1;
  /// If absent, a file's are kept if it has some.
  std::optional<Velocities> velocities;
  /// Of drawn velocities; 1 if absent.
  std::optional<double> temperature;
  double overlap_tolerance = 1e-6;
  std::optional<Slab> slab = {};
  std::optional<Tilt> tilt = {};
  std::optional<ContainerConfig> container = {};
  std::vector<ColumnChoice> columns = {};
  /// Of a LAMMPS data file, as in its input script.
  std::string atom_style = {};
  /// With this, `start` is `Start::basis`.
  std::optional<Basis> basis = {};
  std::optional<Nucleus> nucleus = {};

  bool operator==(const SystemConfig&) const = default;
};

struct Sizes {
  enum class Kind { equal, lognormal, normal, uniform, file, rosin_rammler, power_law };
  /// What the rows of a file are: particles, a histogram, or sieves.
  enum class Reading { list, number, volume, passing, passing_by_number, retained, oversize };
  Kind kind = Kind::equal;
  /// The standard deviation over the mean.
  double spread = 0;
  /// A list or table of diameters, as typed: see `Config::path_of`.
  std::string file;
  /// If absent, the file's header must tell it.
  std::optional<Reading> reading = {};
  /// The ends of a Rosin-Rammler or power law.
  double smallest = 0;
  double largest = 0;
  /// Rosin-Rammler: the mass finer than d is 1 - exp(-(d / d63)^exponent). Power law: by number, p(d) goes as
  /// d^exponent.
  double exponent = 0;
  double d63 = 0;
  std::vector<ColumnChoice> columns = {};

  bool operator==(const Sizes&) const = default;
};

struct SpeciesConfig {
  std::string name;
  std::optional<double> number_fraction;
  std::optional<std::int64_t> count;
  /// The number mean. If absent: that of `sizes` or the start file, or 1.
  std::optional<double> diameter;
  /// If both are absent: the start file's mass, or 1.
  std::optional<double> mass;
  std::optional<double> mass_density;
  Sizes sizes;
  /// As in `Material`. If absent: the start file's, or the default.
  std::optional<double> inertia{};
  std::optional<bool> fixed{};

  bool operator==(const SpeciesConfig&) const = default;
};

/// A liquid bridge forms at contact, and breaks at this distance for this energy.
struct BridgeConfig {
  /// Over the mean of the two diameters.
  double distance = 0;
  double energy = 0;

  bool operator==(const BridgeConfig&) const = default;
};

/// A `PairPotential`, with its species by name.
struct PairConfig {
  /// Two names, or none for every pair.
  std::vector<std::string> species;
  double core = 1;
  std::vector<Step> steps;
  std::optional<BridgeConfig> bridge{};

  bool operator==(const PairConfig&) const = default;
};

/// In the user's lengths.
struct BondLimits {
  double shortest = 0;
  double longest = 0;

  bool operator==(const BondLimits&) const = default;
};

/// Chains take the lowest ids, bead after bead, in the config's order.
struct ChainConfig {
  std::int64_t count = 1;
  /// Beads in each chain: a multiple of the sequence's length.
  std::int64_t length = 0;
  /// Names of species, repeated along the chain. Empty for the only species, or for a start file's.
  std::vector<std::string> sequence;
  BondLimits bond;
  bool ring = false;

  bool operator==(const ChainConfig&) const = default;
};

/// Bonds of any topology. At most one of `pairs`, `file` and `type` is given; with none, the entry is for
/// every bond of the start file.
struct BondConfig {
  /// Ids, from 0.
  std::vector<std::array<std::uint32_t, 2>> pairs;
  /// A list of such pairs, as typed: see `Config::path_of`.
  std::string file;
  /// A bond type of the LAMMPS data file that the run starts from.
  std::optional<std::int64_t> type;
  BondLimits length;

  [[nodiscard]] bool lists_pairs() const { return !pairs.empty() || !file.empty(); }

  bool operator==(const BondConfig&) const = default;
};

}  // namespace carom
