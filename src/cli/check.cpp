#include <fmt/format.h>

#include "cli/console.hpp"
#include "cli/facts.hpp"
#include "cli/run_flags.hpp"
#include "simulation/needs.hpp"
#include "simulation/output_path.hpp"
#include "simulation/stage_plan.hpp"
#include "sweep/plan.hpp"

namespace carom::cli {
namespace {

/// Gives the sweep's size.
Facts check_members(const Config& config, const RunOptions& options) {
  const sweep::Plan plan(config);
  const sweep::Point& largest = *std::ranges::max_element(
      plan.points, {}, [](const sweep::Point& point) { return point.outline.particles; });
  require_memory(largest.config, largest.outline, *open_device(options.device, largest.outline.particles),
                 options.engine);
  return {{"combinations", plan.points.size()},
          {"replicas", config.sweep->replicas},
          {"members", plan.members.size()}};
}

}  // namespace

int check_command(const Parse& parse) {
  RunFlags flags;
  parse(flags.options());

  const RunOptions run_options = flags.run_options();
  const Config config = flags.load_config();
  Facts columns = Facts::array();
  SetupHooks hooks = setup_hooks(run_options);
  hooks.column = [&](const auto&... column) { columns.push_back(column_facts(column...)); };
  const SystemPlan plan(config, hooks);
  const SystemOutline& outline = plan.outline();
  check_measurements(config, outline);
  const Facts sweep_size = config.sweep ? check_members(config, run_options) : Facts::object();
  const auto device = open_device(run_options.device, outline.particles);
  require_memory(config, outline, *device, run_options.engine);

  const MemoryNeeds memory = memory_needs(config, outline, run_options.engine);
  const DiskNeeds disk = disk_needs(config, outline);
  const std::filesystem::path output = output_path(config, run_options);
  // Only the config's own output can be judged. If it exists, `--force` or `--continue` will settle that.
  if (!config.sweep && !config.output.file.empty()) check_output(output, config, IfExists::resume);
  const auto whole = [](double value) { return static_cast<std::int64_t>(std::min(value, 9e18)); };
  Facts facts = system_facts(outline);
  for (const ChainConfig& chain : config.chains) {
    facts["chains"].push_back({{"count", chain.count},
                               {"length", chain.length},
                               {"bond", {chain.bond.shortest, chain.bond.longest}},
                               {"ring", chain.ring}});
  }
  facts["columns"] = columns;
  facts["device"] = device->name();
  facts["device_memory_bytes"] = memory.device;
  facts["host_memory_bytes"] = memory.host + process_bytes(disk);
  facts["output"] = output.string();
  facts["frames"] = whole(disk.frames);
  facts["frame_bytes"] = whole(disk.frame_bytes);
  facts["checkpoint_bytes"] = whole(disk.checkpoint_bytes);
  facts["disk_bytes"] = whole(disk.total());
  facts.update(sweep_size);
  if (flags.json) {
    facts["config"] = resolved_text(config);
    fmt::print("{}", facts_json(facts));
  } else {
    fmt::print("{}\n{} is valid.\n{}", resolved_text(config), flags.config, facts_text(facts));
  }

  if (!disk.complete) {
    log(LogLevel::warning, "the disk figure leaves out the frames and log of a stage that ends on until_Z");
  }
  if (const std::string shortage = disk_shortage(disk, output); !shortage.empty()) {
    log(LogLevel::warning, shortage);
  }
  for (const std::string& warning : schedule_warnings(config, outline)) log(LogLevel::warning, warning);
  return exit_done;
}

}  // namespace carom::cli
