#include "carom/config.hpp"

#include <cmath>
#include <iterator>
#include <set>

#include "formats/input_file.hpp"
#include "formats/limits.hpp"
#include "setup/config/every_stage.hpp"
#include "setup/config/overrides.hpp"
#include "setup/config/tables.hpp"
#include "setup/unit_cell.hpp"

namespace carom {
namespace {

void record_origins(const Setting& setting, const std::string& name, Config& config) {
  config.origins[name] = setting.origin;
  for (std::size_t index = 0; index < setting.items.size(); ++index) {
    const Setting& item = setting.items[index];
    const bool listed = setting.kind == Setting::Kind::array;
    if (listed && item.kind != Setting::Kind::table) continue;
    record_origins(item, (name.empty() ? "" : name + '.') + (listed ? std::to_string(index) : item.key),
                   config);
  }
}

/// A table under its own [name].
template <class Struct>
auto section(const char* name, Struct Config::*member, const KeyTable<Struct>& keys) {
  return group<1>({name}, reader(name, member, nested(keys).read),
                  [=, &keys](Entries& entries, const Config& config) {
                    entries.append(keys.entries(config.*member).under(fmt::format("[{}]", name)));
                  });
}

/// Any number of tables, each under [[name]]. Those that have names must differ in them.
template <class Item>
auto sections(const char* name, std::vector<Item> Config::*member, const KeyTable<Item>& keys) {
  const auto read = [=, &keys](const Value& list) {
    std::vector<Item> items;
    std::set<std::string> names;
    for (const Value& table : list.list()) {
      items.push_back(keys.read(table));
      if constexpr (requires { items.back().name; }) {
        std::string& own = items.back().name;
        if (own.empty()) own = default_name(name, items.size() - 1);
        if (!names.insert(own).second)
          table.get("name").value_or(table).fail("repeats the name {}", in_quotes(own));
      }
    }
    return items;
  };
  return group<1>({name}, reader(name, member, read), [=, &keys](Entries& entries, const Config& config) {
    for (const Item& item : config.*member)
      entries.append(keys.entries(item).under(fmt::format("[[{}]]", name)));
  });
}

const KeyTable<OutputConfig> output_keys{
    key("file", &OutputConfig::file, &Value::text),
    key("checkpoint_minutes", &OutputConfig::checkpoint_minutes, &Value::positive)};

/// Keys never carry over from stage to stage, and these are the ones that people expect to. `table` has
/// the stage's own keys.
void warn_of_lapses(const Config& config, std::size_t index, const StageConfig& stage, const Value& table,
                    std::vector<std::string>& warnings) {
  if (index == 0) return;
  const StageConfig& before = config.stages[index - 1];
  const auto warn = [&](const char* key, const char* neutral) {
    if (table.get(key) || (config.every_stage && config.every_stage->find(key) != nullptr)) return;
    warnings.push_back(fmt::format(
        "{}: {} lapses in stage {}, since keys do not carry over; move it to [every_stage], or write {} = {}",
        table.origin(), key, in_quotes(stage.name), key, neutral));
  };
  if (before.gravity != Vec3{}) warn("gravity", "[0, 0, 0]");
  if (before.restitution != 1) warn("restitution", "1");
  if (before.delta > 0) warn("delta", "0");
  if (before.tangential_restitution > -1 && !stage.friction) warn("tangential_restitution", "-1");
  if (before.friction > 0 && !stage.tangential_restitution) warn("friction", "0");
}

void warn_of_late_times(const StageConfig& stage, const Value& table, std::vector<std::string>& warnings) {
  const auto check = [&](const char* key, const std::optional<Schedule>& schedule) {
    if (!schedule || !stage.time || schedule->at.empty() || schedule->at.back() <= *stage.time) return;
    warnings.push_back(
        fmt::format("{}: {} lists the time {}, but stage {} ends at {}; times count from its start",
                    table.origin(), key, schedule->at.back(), in_quotes(stage.name), *stage.time));
  };
  check("frames", stage.frames);
  for_each_measurement(stage.measure, [&](const char* key, const auto& options) {
    if (options) check(key, options->schedule);
  });
}

/// k times a short decimal, rounded once, so that three times 0.1 is the 0.3 that a user would type.
double decimal_multiple(double step, double k) {
  double power = 1;
  for (int digits = 0; digits <= 22; ++digits, power *= 10) {
    const double whole = std::round(step * power);
    if (whole > 1e6) break;
    if (whole / power == step) return k * whole / power;
  }
  return k * step;
}

}  // namespace

void look_for_start(const SystemConfig& system, StageConfig& stage) {
  const Start start = system.nucleus ? system.nucleus->start
                      : system.slab  ? system.slab->start
                                     : system.start;
  const auto complete = [&](CrystalOptions& rule) {
    if (is_binary_crystal(start) && !rule.lattice && !rule.species && !rule.l)
      rule.lattice = start_words[static_cast<int>(start)];
  };
  if (stage.measure.crystal) complete(*stage.measure.crystal);
  if (stage.stop && !stage.stop->at_rest) complete(stage.stop->criterion);
}

/// A name becomes that of an HDF5 group.
std::string read_name(const Value& value) {
  std::string name(trim(value.text()));
  if (!is_printable_name(name) || name.find('/') != std::string::npos || name == "." || name == "..") {
    value.fail("must be up to {} bytes of text, without slashes or control characters", max_name_bytes);
  }
  return name;
}

const KeyTable<Config> config_keys{
    key("seed", &Config::seed, integer(0, std::numeric_limits<std::int64_t>::max())),
    section("system", &Config::system, system_keys), check([](const Value& root, const Config&) {
      if (!root.get("system")) refuse(root.origin(), "the table [system] is missing");
    }),
    sections("species", &Config::species, species_keys), check([](const Value& root, const Config& config) {
      if (config.species.size() > max_species)
        root.require("species").fail("has more than the limit of {} entries", max_species);
    }),
    sections("pair", &Config::pairs, pair_keys), sections("chain", &Config::chains, chain_keys),
    sections("bond", &Config::bonds, bond_keys), sections("obstacle", &Config::obstacles, obstacle_keys),
    sections("stage", &Config::stages, stage_table), check([](const Value& root, const Config& config) {
      if (config.stages.empty() && config.source.needs_stages)
        refuse(root.origin(), "there is nothing to run: add a [[stage]] with a time");
    }),
    section("output", &Config::output, output_keys),
    // The stages have its keys when they are read, and write them as their own.
    group<1>({"every_stage"}, no_step, no_step),
    // The sweep is read with the overrides. The source, the warnings and the origins have no keys.
    group<4>({"sweep"}, no_step, no_step)};

double schedule_time(const Schedule& schedule, std::int64_t k) {
  if (k <= 0) return 0;
  if (schedule.every > 0) return decimal_multiple(schedule.every, static_cast<double>(k));
  if (schedule.repeat > 0) {
    Schedule block = schedule;
    block.repeat = 0;
    const std::int64_t length = block_length(schedule);
    const std::int64_t blocks = k / length;
    return decimal_multiple(schedule.repeat, static_cast<double>(blocks)) + schedule_time(block, k % length);
  }
  if (schedule.first == 0) return k <= std::ssize(schedule.at) ? schedule.at[k - 1] : never;
  double power = 1;
  double square = schedule.factor;
  for (std::int64_t exponent = k - 1; exponent > 0; exponent /= 2, square *= square) {
    if (exponent % 2 == 1) power *= square;
  }
  return schedule.first * power;
}

std::int64_t block_length(const Schedule& schedule) {
  Schedule block = schedule;
  block.repeat = 0;
  std::int64_t length = 1;
  while (schedule_time(block, length) < schedule.repeat * (1 - 1e-9)) ++length;
  return length;
}

std::string Config::where(std::string_view key) const {
  for (;;) {
    if (const auto found = origins.find(key); found != origins.end()) return found->second;
    const auto dot = key.rfind('.');
    if (dot == std::string_view::npos) return source.path.string();
    key = key.substr(0, dot);
  }
}

std::filesystem::path Config::path_of(const std::string& file) const {
  return source.path.parent_path() / file;
}

std::vector<std::string> Config::input_files() const {
  std::vector<std::string> files{system.file};
  for (const SpeciesConfig& one : species) files.push_back(one.sizes.file);
  for (const BondConfig& one : bonds) files.push_back(one.file);
  std::erase(files, "");
  return files;
}

void read_settings(Setting settings, Config& config) {
  if (const Setting* shared = settings.find("every_stage")) {
    check_every_stage(*shared);
    config.every_stage = std::make_shared<const Setting>(*shared);
  }
  std::vector<Setting> own_keys;
  if (Setting* stages = settings.find("stage")) {
    own_keys = stages->items;
    for (Setting& stage : stages->items) stage = with_shared_keys(stage, config.every_stage.get());
  }
  const Value root(settings, "");
  config = config_keys.read(root, std::move(config));
  record_origins(settings, "", config);
  for (StageConfig& stage : config.stages) look_for_start(config.system, stage);
  // A Simulation may yet be given stages that use them.
  if (config.every_stage && config.source.needs_stages)
    config.warnings = unused_key_warnings(*config.every_stage, own_keys);
  for (std::size_t index = 0; index < own_keys.size(); ++index) {
    const Value table(own_keys[index], "");
    warn_of_lapses(config, index, config.stages[index], table, config.warnings);
    warn_of_late_times(config.stages[index], table, config.warnings);
  }
}

Config parse_config(const ConfigSource& source) {
  Config config;
  config.source = source;
  read_settings(resolve_settings(source, config.sweep), config);
  return config;
}

StageConfig parse_stage(const Config& config, std::string_view keys, const Setting* shared,
                        std::vector<std::string>* warnings) {
  const Setting own_keys = parse_toml(keys, [](std::size_t) { return "run"; });
  const Setting settings = with_shared_keys(own_keys, shared);
  const std::size_t index = config.stages.size();
  StageConfig stage = stage_table.read(Value(settings, fmt::format("stage.{}", index)));
  if (stage.name.empty()) stage.name = default_name("stage", index);
  look_for_start(config.system, stage);
  if (warnings == nullptr) return stage;
  warn_of_lapses(config, index, stage, Value(own_keys, ""), *warnings);
  warn_of_late_times(stage, Value(own_keys, ""), *warnings);
  return stage;
}

StageConfig parse_stage(const Config& config, std::string_view keys, std::vector<std::string>* warnings) {
  return parse_stage(config, keys, config.every_stage.get(), warnings);
}

Config load_config(const std::filesystem::path& path, const std::vector<std::string>& overrides) {
  const auto stream = open_input(path, max_config_bytes);
  return parse_config({{std::istreambuf_iterator<char>(*stream), {}}, path, overrides});
}

Config with_overrides(const Config& config, const std::vector<std::string>& overrides) {
  ConfigSource source = config.source;
  source.overrides.insert(source.overrides.end(), overrides.begin(), overrides.end());
  return parse_config(source);
}

}  // namespace carom
