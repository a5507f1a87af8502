#include "carom/config.hpp"

#include <cmath>
#include <iterator>
#include <set>

#include "formats/input_file.hpp"
#include "formats/limits.hpp"
#include "setup/config/overrides.hpp"
#include "setup/config/sections.hpp"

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

/// A name becomes that of an HDF5 group.
std::string read_name(const Value& value) {
  std::string name(trim(value.text()));
  if (!is_printable_name(name) || name.find('/') != std::string::npos || name == "." || name == "..") {
    value.fail("must be up to {} bytes of text, without slashes or control characters", max_name_bytes);
  }
  return name;
}

template <class Item>
std::vector<Item> read_list(const Value& root, const char* key, Item (*read)(const Value&)) {
  const auto list = root.get(key);
  if (!list) return {};
  std::vector<Item> items;
  std::set<std::string> names;
  for (const Value& table : list->list()) {
    Item item = read(table);
    const auto name = table.get("name");
    item.name = name ? read_name(*name) : default_name(key, items.size());
    if (!names.insert(item.name).second)
      name.value_or(table).fail("repeats the name {}", in_quotes(item.name));
    items.push_back(std::move(item));
  }
  return items;
}

template <class Item>
std::vector<Item> read_unnamed(const Value& root, const char* key, Item (*read)(const Value&)) {
  std::vector<Item> items;
  if (const auto list = root.get(key)) {
    for (const Value& table : list->list()) items.push_back(read(table));
  }
  return items;
}

OutputConfig read_output(const Value& table) {
  table.expect_keys({"file", "checkpoint_minutes"});
  OutputConfig output;
  if (const auto file = table.get("file")) output.file = file->text();
  output.checkpoint_minutes =
      table.get("checkpoint_minutes", &Value::positive).value_or(output.checkpoint_minutes);
  return output;
}

/// Keys never carry over from stage to stage, and these are the ones that people expect to.
void warn_of_lapses(const StageConfig& before, const StageConfig& stage, const Value& table,
                    std::vector<std::string>& warnings) {
  const auto warn = [&](const char* key, const char* neutral) {
    if (table.get(key)) return;
    warnings.push_back(
        fmt::format("{}: {} lapses in stage {}, since keys do not carry over; repeat it, or write {} = {}",
                    table.origin(), key, in_quotes(stage.name), key, neutral));
  };
  if (before.gravity != Vec3{}) warn("gravity", "[0, 0, 0]");
  if (before.restitution != 1) warn("restitution", "1");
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

void read_settings(const Setting& settings, Config& config) {
  const Value root(settings, "");
  root.expect_keys(
      {"seed", "system", "species", "pair", "chain", "bond", "obstacle", "stage", "output", "sweep"});

  if (const auto seed = root.get("seed"))
    config.seed = seed->integer(0, std::numeric_limits<std::int64_t>::max());
  if (!root.get("system")) refuse(root.origin(), "the table [system] is missing");
  config.system = read_system(root.require("system"));
  config.species = read_list(root, "species", read_species);
  if (config.species.size() > max_species)
    root.require("species").fail("has more than the limit of {} entries", max_species);
  config.pairs = read_unnamed(root, "pair", read_pair);
  config.chains = read_unnamed(root, "chain", read_chain);
  config.bonds = read_unnamed(root, "bond", read_bond);
  config.obstacles = read_unnamed(root, "obstacle", read_obstacle);
  config.stages = read_list(root, "stage", read_stage);
  if (config.stages.empty() && config.source.needs_stages)
    refuse(root.origin(), "there is nothing to run: add a [[stage]] with a time");
  if (const auto output = root.get("output")) config.output = read_output(*output);

  record_origins(settings, "", config);
  if (config.stages.empty()) return;
  const std::vector<Value> tables = root.require("stage").list();
  for (std::size_t index = 1; index < tables.size(); ++index)
    warn_of_lapses(config.stages[index - 1], config.stages[index], tables[index], config.warnings);
  for (std::size_t index = 0; index < tables.size(); ++index)
    warn_of_late_times(config.stages[index], tables[index], config.warnings);
}

Config parse_config(const ConfigSource& source) {
  Config config;
  config.source = source;
  read_settings(resolve_settings(source, config.sweep), config);
  return config;
}

StageConfig parse_stage(const Config& config, std::string_view keys, std::vector<std::string>* warnings) {
  const Setting settings = parse_toml(keys, [](std::size_t) { return "run"; });
  const Value table(settings, fmt::format("stage.{}", config.stages.size()));
  StageConfig stage = read_stage(table);
  const auto name = table.get("name");
  stage.name = name ? read_name(*name) : default_name("stage", config.stages.size());
  if (warnings == nullptr) return stage;
  if (!config.stages.empty()) warn_of_lapses(config.stages.back(), stage, table, *warnings);
  warn_of_late_times(stage, table, *warnings);
  return stage;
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
