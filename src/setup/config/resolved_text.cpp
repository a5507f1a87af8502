#include "carom/config.hpp"
#include "setup/config/tables.hpp"

namespace carom {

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
