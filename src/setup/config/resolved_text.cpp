#include "carom/config.hpp"
#include "setup/config/overrides.hpp"
#include "setup/config/tables.hpp"

namespace carom {
namespace {

std::string as_given(const Setting& table, std::string_view header) {
  Entries entries;
  for (const Setting& item : table.items) entries.raw(toml_key(item.key), toml_value(item));
  return entries.under(header);
}

/// A swept value of [every_stage] must reach only the stages that have none of their own. So these keep to
/// the keys that they were given.
Entries with_shared_keys_apart(Config config) {
  const Setting root = resolve_settings(config.source, config.sweep);
  config.stages.clear();
  Entries entries = config_keys.entries(config);
  entries.append(as_given(*config.every_stage, "[every_stage]"));
  if (const Setting* stages = root.find("stage")) {
    for (const Setting& stage : stages->items) entries.append(as_given(stage, "[[stage]]"));
  }
  return entries;
}

}  // namespace

std::string stage_keys(const StageConfig& stage) { return stage_table.entries(stage).lines(); }

std::string resolved_text(const Config& config) {
  if (!config.sweep) return config_keys.entries(config).lines();
  Entries entries = config.every_stage ? with_shared_keys_apart(config) : config_keys.entries(config);
  Entries sweep;
  sweep.add("replicas", config.sweep->replicas);
  for (const SweepAxis& axis : config.sweep->axes)
    sweep.raw(toml_string(axis.key), fmt::format("[{}]", joined(axis.values, ", ")));
  sweep.add("together", config.sweep->together);
  return entries.append(sweep.under("[sweep]")).lines();
}

}  // namespace carom
