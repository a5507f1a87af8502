#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "carom/dynamics/physics.hpp"
#include "carom/interactions.hpp"

// A config file as plain structs; docs/config.md describes every key. An empty optional is a key that was not
// given, and whose default depends on the system.

namespace carom {

/// Times within a stage. Exactly one form is in use: `every`, `first` with `factor`, or `at`.
struct Schedule {
  double every = 0;
  double first = 0;
  double factor = 0;
  /// Positive and increasing.
  std::vector<double> at;
  /// If positive, the times of `first` or `at` that are below it form a block, which begins anew this often.
  double repeat = 0;

  bool operator==(const Schedule&) const = default;
};

/// The k-th time of a schedule, with no accumulated error: 0 for k = 0, and `never` past the last one.
double schedule_time(const Schedule& schedule, std::int64_t k);

/// How many times a block has, with its start; 1 for a schedule that does not repeat.
std::int64_t block_length(const Schedule& schedule);

enum class Start { random, fcc, bcc, sc, hex, square, file, hcp };
enum class Velocities { keep, draw };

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

/// A `PairPotential`, with its species by name.
struct PairConfig {
  /// Two names, or none for every pair.
  std::vector<std::string> species;
  double core = 1;
  std::vector<Step> steps;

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

/// At least one of the two targets is given, and the first one reached ends the stage.
struct Compression {
  enum class By { box, diameters };
  std::optional<double> packing_fraction;
  /// The key `until_Z`.
  std::optional<double> until_z;
  /// Relative growth per thermal time.
  double rate = 0.001;
  By by = By::box;
  /// With none, the box keeps its shape.
  std::array<bool, 3> axes{};

  bool operator==(const Compression&) const = default;
};

struct Thermostat {
  double temperature = 1;
  /// Kicks per particle and unit time.
  double kick_rate = 0;
  /// With these, the temperature goes evenly from `temperature` to this one in that time. The stage's `time`
  /// is the default, and may not be longer.
  std::optional<double> final_temperature{};
  std::optional<double> ramp_time{};

  bool operator==(const Thermostat&) const = default;
};

struct WallConfig {
  double restitution = 1;
  /// If absent, the stage's.
  std::optional<double> tangential_restitution;
  std::optional<double> friction;
  Vec3 velocity;
  /// The key `vibration`.
  double amplitude = 0;
  double frequency = 0;

  bool operator==(const WallConfig&) const = default;
};

struct PairRestitutionConfig {
  std::string first;
  std::string second;
  double restitution = 1;

  bool operator==(const PairRestitutionConfig&) const = default;
};

struct BarostatConfig {
  double pressure = 0;
  std::array<bool, 3> axes{};
  std::optional<double> response_time;

  bool operator==(const BarostatConfig&) const = default;
};

struct SwapConfig {
  std::optional<double> every;
  double attempts_per_particle = 1;

  bool operator==(const SwapConfig&) const = default;
};

/// A measurement that has no option but its schedule.
struct MeasureOptions {
  std::optional<Schedule> schedule;

  bool operator==(const MeasureOptions&) const = default;
};

struct RdfOptions {
  std::optional<Schedule> schedule;
  std::optional<double> bin_width;
  std::optional<double> range;

  bool operator==(const RdfOptions&) const = default;
};

struct StructureFactorOptions {
  std::optional<Schedule> schedule;
  std::optional<double> q_max;
  std::optional<double> bin_width;
  /// Every wave vector, and not a sample of them. If absent, only where the box changes.
  std::optional<bool> grid{};

  bool operator==(const StructureFactorOptions&) const = default;
};

struct SelfScatteringOptions {
  std::optional<Schedule> schedule;
  std::optional<double> q;

  bool operator==(const SelfScatteringOptions&) const = default;
};

struct ProfileOptions {
  std::optional<Schedule> schedule;
  /// 0, 1 or 2 for x, y or z, and 3 for the distance from the container's centre.
  std::optional<int> axis;
  std::optional<double> bin_width;

  bool operator==(const ProfileOptions&) const = default;
};

struct ClusterOptions {
  std::optional<Schedule> schedule;
  /// Particles this close are bonded. If absent, those inside an attractive step are.
  std::optional<double> range;

  bool operator==(const ClusterOptions&) const = default;
};

/// A particle is solid if its order's normalised product with `connections` of its nearest `neighbours` is
/// above `threshold`.
struct CrystalOptions {
  std::optional<Schedule> schedule;
  std::optional<std::int64_t> neighbours;
  std::optional<std::int64_t> connections;
  std::optional<double> threshold;

  bool operator==(const CrystalOptions&) const = default;
};

struct RelaxationOptions {
  std::optional<Schedule> schedule;
  std::vector<double> q;

  bool operator==(const RelaxationOptions&) const = default;
};

struct SpectralDensityOptions {
  std::optional<Schedule> schedule;
  std::optional<double> q_max;
  std::optional<double> bin_width;

  bool operator==(const SpectralDensityOptions&) const = default;
};

struct InsertionOptions {
  std::optional<Schedule> schedule;
  /// In each sample, for each species.
  std::optional<std::int64_t> insertions;

  bool operator==(const InsertionOptions&) const = default;
};

/// Contacts are measured once, after the stage, and so take no schedule.
struct ContactOptions {
  std::optional<Schedule> schedule;
  std::optional<std::int64_t> collisions_per_particle;

  bool operator==(const ContactOptions&) const = default;
};

/// The first of the two to be reached ends the stage.
struct StopConfig {
  std::optional<std::int64_t> largest_cluster;
  std::optional<double> solid_fraction;
  CrystalOptions criterion;

  bool operator==(const StopConfig&) const = default;
};

/// The measurements that a stage asks for.
struct MeasureConfig {
  std::optional<RdfOptions> rdf;
  std::optional<StructureFactorOptions> structure_factor;
  std::optional<MeasureOptions> msd;
  std::optional<SelfScatteringOptions> self_scattering;
  std::optional<MeasureOptions> psi6;
  /// The key `Q6`.
  std::optional<MeasureOptions> q6;
  std::optional<ProfileOptions> density_profile;
  std::optional<ProfileOptions> temperature_profile;
  std::optional<MeasureOptions> viscosity;
  std::optional<MeasureOptions> thermal_conductivity;
  std::optional<MeasureOptions> heat_capacity{};
  std::optional<MeasureOptions> chain_size{};
  std::optional<ClusterOptions> bonded_clusters{};
  std::optional<ProfileOptions> slab{};
  std::optional<ProfileOptions> velocity_profile{};
  std::optional<ProfileOptions> stress_profile{};
  std::optional<ProfileOptions> porosity_profile{};
  std::optional<MeasureOptions> velocity_distribution{};
  std::optional<MeasureOptions> velocity_autocorrelation{};
  std::optional<MeasureOptions> time_series{};
  std::optional<InsertionOptions> chemical_potential{};
  std::optional<CrystalOptions> crystal{};
  std::optional<RelaxationOptions> relaxation{};
  std::optional<SpectralDensityOptions> spectral_density{};
  std::optional<ContactOptions> contacts{};

  bool operator==(const MeasureConfig&) const = default;
};

struct StageConfig {
  /// Unique, and fit to name an HDF5 group: "stage0", "stage1" and so on by default.
  std::string name;
  /// At least one of these three, `compress` or `stop` is given, and the first one reached ends the stage.
  std::optional<double> time;
  std::optional<std::int64_t> collisions;
  std::optional<double> collisions_per_particle;
  std::optional<Compression> compress;
  double restitution = 1;
  std::optional<double> contact_time;
  Vec3 gravity;
  std::optional<Thermostat> thermostat;
  /// 0 leaves a wall specular.
  std::array<double, wall_count> wall_temperature{};
  std::optional<Schedule> frames;
  bool collision_log = false;
  MeasureConfig measure;

  /// If absent: -1, or 0 where there is friction.
  std::optional<double> tangential_restitution{};
  std::optional<double> friction{};
  /// The key `pair_restitution`. A later entry overrides an earlier one.
  std::vector<PairRestitutionConfig> pair_restitutions{};
  double shear_rate = 0;
  /// The key `wall`, in the order of `Physics::walls`.
  std::array<WallConfig, std::tuple_size_v<Walls>> walls{};
  std::optional<BarostatConfig> barostat{};
  std::optional<SwapConfig> swap{};
  std::optional<StopConfig> stop{};

  bool operator==(const StageConfig&) const = default;
};

struct OutputConfig {
  /// Relative to the working folder. Empty stands for the config's name with .h5md.
  std::string file;
  double checkpoint_minutes = 10;

  bool operator==(const OutputConfig&) const = default;
};

struct SweepAxis {
  /// Dotted, as `--set` takes it.
  std::string key;
  /// Canonical TOML text: `key + "=" + value` is an override.
  std::vector<std::string> values;

  bool operator==(const SweepAxis&) const = default;
};

struct SweepConfig {
  std::int64_t replicas = 1;
  /// In the file's order. An override of a swept key pins it, which removes its axis.
  std::vector<SweepAxis> axes;

  bool operator==(const SweepConfig&) const = default;
};

/// What a config is parsed from.
struct ConfigSource {
  std::string text;
  /// The name in messages. Start files and diameter lists are relative to its folder.
  std::filesystem::path path = "config";
  /// KEY=VALUE, as `--set` takes them, applied in order.
  std::vector<std::string> overrides;
  /// False lets a config have no [[stage]], as a Simulation's may.
  bool needs_stages = true;
};

struct Config {
  /// Below 2^63, as TOML's integers are.
  std::uint64_t seed = 1;
  SystemConfig system;
  /// Empty if the config names none.
  std::vector<SpeciesConfig> species;
  std::vector<StageConfig> stages;
  OutputConfig output;
  std::optional<SweepConfig> sweep;
  /// In these three, a later entry overrides an earlier one, and any overrides the start file.
  std::vector<PairConfig> pairs;
  std::vector<ChainConfig> chains;
  std::vector<BondConfig> bonds;
  /// If there are any, they replace those of a start file.
  std::vector<ObstacleConfig> obstacles;

  ConfigSource source;
  /// What is legal but probably not meant, for the caller to show.
  std::vector<std::string> warnings;
  /// Where each key was given, by its dotted name with stages and species by index.
  std::map<std::string, std::string, std::less<>> origins;

  /// "FILE:LINE" or "--set ..." for a key such as "stage.0.gravity", or else for the nearest table around it.
  [[nodiscard]] std::string where(std::string_view key) const;
  /// The path of a file that the config names.
  [[nodiscard]] std::filesystem::path path_of(const std::string& file) const;
  /// The start file, lists of sizes and lists of bonds, as typed.
  [[nodiscard]] std::vector<std::string> input_files() const;
};

/// These three throw `InputError`, naming the file, line and cause. A swept key that is not given otherwise
/// takes its first value.
Config parse_config(const ConfigSource& source);
Config load_config(const std::filesystem::path& path, const std::vector<std::string>& overrides = {});
/// Parses the config's source again, with further overrides.
Config with_overrides(const Config& config, const std::vector<std::string>& overrides);

/// The stage that would follow the config's, from the keys of one [[stage]]. Whether its name is new is left
/// to the caller. Throws `InputError`.
StageConfig parse_stage(const Config& config, std::string_view keys,
                        std::vector<std::string>* warnings = nullptr);

/// Canonical TOML, with overrides applied and defaults spelled out. It parses back to the same settings, and
/// equal settings give equal text.
std::string resolved_text(const Config& config);

}  // namespace carom
