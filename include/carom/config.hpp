#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "carom/config/measure.hpp"
#include "carom/config/system.hpp"

// A config file as plain structs; docs/config.md describes every key. An empty optional is a key that was not
// given, and whose default depends on the system.

namespace carom {

struct Setting;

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
  /// Here and in the baths below, none stands for all.
  std::vector<std::string> species{};

  bool operator==(const Thermostat&) const = default;
};

struct BrownianConfig {
  /// Of a free particle of the mean diameter.
  double diffusion = 0;
  double temperature = 1;
  /// How far that particle moves along an axis in one time step, as a root mean square.
  std::optional<double> step{};

  bool operator==(const BrownianConfig&) const = default;
};

struct LangevinConfig {
  double temperature = 1;
  double damping_rate = 0;
  std::vector<std::string> species{};

  bool operator==(const LangevinConfig&) const = default;
};

struct WhiteNoiseConfig {
  /// The rise of a free particle's kT in unit time.
  double heating_rate = 0;
  std::vector<std::string> species{};

  bool operator==(const WhiteNoiseConfig&) const = default;
};

struct ActiveConfig {
  double speed = 0;
  double rotational_diffusion = 0;
  std::vector<std::string> species{};

  bool operator==(const ActiveConfig&) const = default;
};

struct SpeciesForce {
  std::string species;
  /// On each of its particles.
  Vec3 force;

  bool operator==(const SpeciesForce&) const = default;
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
  /// The key `restitution.at_speed`.
  std::optional<double> restitution_speed{};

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

/// It waits for rest, or for the first of the two that tell a crystal.
struct StopConfig {
  std::optional<std::int64_t> largest_cluster;
  std::optional<double> solid_fraction;
  /// Its schedule serves `at_rest` too.
  CrystalOptions criterion;
  bool at_rest = false;

  bool operator==(const StopConfig&) const = default;
};

/// Keeps particles within `length` of a point each. With neither list, that is every particle.
struct TetherConfig {
  double length = 0;
  std::vector<std::string> species{};
  std::vector<std::int64_t> particles{};
  /// One for each of `particles`. If empty, they are where the particles start the stage.
  std::vector<Vec3> points{};

  bool operator==(const TetherConfig&) const = default;
};

struct FreeEnergyConfig {
  /// The standard error to reach, for each particle and in kT.
  double error = 0.001;
  /// How many lengths of tether the integral is taken at.
  std::int64_t lengths = 20;

  bool operator==(const FreeEnergyConfig&) const = default;
};

struct StageConfig {
  /// Unique, and fit to name an HDF5 group: "stage0", "stage1" and so on by default.
  std::string name;
  /// At least one of these three, `compress`, `stop` or `free_energy` is given, and the first one reached
  /// ends the stage.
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
  /// The key `wall`: the flat walls, the container and the obstacles.
  std::array<WallConfig, obstacle_wall + 1> walls{};
  std::optional<BarostatConfig> barostat{};
  std::optional<SwapConfig> swap{};
  std::optional<StopConfig> stop{};
  std::optional<TetherConfig> tether{};
  std::optional<FreeEnergyConfig> free_energy{};
  std::optional<BrownianConfig> brownian{};
  std::optional<LangevinConfig> langevin{};
  std::optional<WhiteNoiseConfig> white_noise{};
  std::optional<ActiveConfig> active{};
  /// The key `force`.
  std::vector<SpeciesForce> forces{};
  /// The key `restitution.at_speed`. With it, restitutions hold at this speed of impact, and fall as it
  /// rises.
  std::optional<double> restitution_speed{};
  std::optional<double> delta{};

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
  /// Groups of two or more of their keys, whose lists are equally long and vary in step.
  std::vector<std::vector<std::string>> together{};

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
  /// The table [every_stage], or null. `stages` have its keys already, and `parse_stage` gives them to
  /// others.
  std::shared_ptr<const Setting> every_stage;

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

/// The stage that would follow the config's, from the keys of one [[stage]] and those of [every_stage].
/// Whether its name is new is left to the caller. Throws `InputError`.
StageConfig parse_stage(const Config& config, std::string_view keys,
                        std::vector<std::string>* warnings = nullptr);

/// Canonical TOML, with overrides applied and defaults spelled out. It parses back to the same settings, and
/// equal settings give equal text. Each stage has the keys of [every_stage] as its own, except in a sweep.
std::string resolved_text(const Config& config);

}  // namespace carom
