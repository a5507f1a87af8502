#include "carom/config.hpp"
#include "setup/config/tables.hpp"

namespace carom {
namespace {

Entries schedule_entries(const std::optional<Schedule>& schedule) {
  if (!schedule) return {};
  if (schedule->every > 0) return Entries().add("every", schedule->every);
  Entries entries;
  if (schedule->first > 0) {
    entries.add("first", schedule->first).add("factor", schedule->factor);
  } else {
    entries.add("at", schedule->at.empty() ? std::vector{0.0} : schedule->at);
  }
  return schedule->repeat > 0 ? entries.add("repeat", schedule->repeat) : entries;
}

template <class T>
void add_option(Entries& entries, const char* key, const T& value) {
  entries.add(key, value);
}

void add_option(Entries& entries, const char* key, const std::optional<int>& axis) {
  if (axis) entries.add(key, profile_axis_words[*axis]);
}
void add_option(Entries& entries, const char* key, const std::optional<bool>& flag) {
  if (flag) entries.raw(key, *flag ? "true" : "false");
}

template <class Options>
Entries option_entries(const Options& options) {
  Entries table = schedule_entries(options.schedule);
  for_each_option(options, [&](const char* key, const auto& value) { add_option(table, key, value); });
  return table;
}

}  // namespace

std::string schedule_text(const Schedule& schedule) { return schedule_entries(schedule).in_line(); }

Entries criterion_entries(const CrystalOptions& criterion) { return option_entries(criterion); }

void write_measure(Entries& entries, const StageConfig& stage) {
  for_each_measurement(stage.measure, [&](const char* name, const auto& options) {
    if (options) entries.raw(fmt::format("measure.{}", name), option_entries(*options).in_line());
  });
}

std::string stage_keys(const StageConfig& stage) { return stage_table.entries(stage).lines(); }

std::string resolved_text(const Config& config) {
  Entries entries = config_keys.entries(config);
  if (!config.sweep) return entries.lines();
  Entries sweep;
  sweep.add("replicas", config.sweep->replicas);
  for (const SweepAxis& axis : config.sweep->axes)
    sweep.raw(toml_string(axis.key), fmt::format("[{}]", joined(axis.values, ", ")));
  return entries.append(sweep.under("[sweep]")).lines();
}

}  // namespace carom
