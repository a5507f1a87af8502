#include "carom/simulation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "setup/config/sections.hpp"
#include "simulation/continuation.hpp"
#include "simulation/output_path.hpp"
#include "simulation/particles.hpp"
#include "simulation/simulation_parts.hpp"

namespace carom {

const Table& StageResult::table(std::string_view name) const {
  std::vector<std::string_view> names;
  for (const Table& one : tables) {
    if (one.name == name) return one;
    names.emplace_back(one.name);
  }
  throw InputError(
      fmt::format("stage {} has no table \"{}\": it has {}", summary.name, name, fmt::join(names, ", ")));
}

Simulation::Simulation(Config config, RunOptions options)
    : parts_(std::make_unique<Parts>(std::move(config), std::move(options), std::nullopt)) {}
Simulation::Simulation(System system, Config config, RunOptions options)
    : parts_(std::make_unique<Parts>(std::move(config), std::move(options), std::move(system))) {}
Simulation::Simulation(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

// Through its text, a stage that was built by hand meets the checks of the config reader. It is whole, and
// so takes nothing from [every_stage].
StageResult Simulation::run(const StageConfig& stage) {
  return parts_->run_added(stage_keys(stage), nullptr);
}
StageResult Simulation::run(std::string_view keys) {
  return parts_->run_added(keys, config().every_stage.get());
}
StageResult Simulation::run() { return parts_->run_next(); }
bool Simulation::has_next_stage() const { return parts_->has_next_stage(); }

const System& Simulation::system() const { return *parts_->present().system; }
void Simulation::set_system(System system) { parts_->set_system(std::move(system)); }
std::string Simulation::digest() const { return parts_->digest(); }

DeviceSnapshot Simulation::snapshot() const {
  const System& now = system();
  // A device of its own, since one thread uses a device at a time.
  const std::shared_ptr<Device> device = open_device({.name = summary().device, .threads = 1}, now.size());
  return {device,
          now.box,
          {*device, unwrapped_positions(now)},
          {*device, now.velocity},
          {*device, now.radius},
          {*device, now.mass},
          {*device, now.species}};
}

const Summary& Simulation::summary() const { return parts_->run().summary; }
const Config& Simulation::config() const { return parts_->run().config; }
const RunOptions& Simulation::options() const { return parts_->run().options; }
void Simulation::set_options(RunOptions options) { parts_->set_options(std::move(options)); }
Simulation Simulation::copy() const { return Simulation(std::make_unique<Parts>(*parts_)); }
void Simulation::reseed(std::uint64_t number) { parts_->reseed(number); }
void Simulation::flush() { parts_->flush(); }
void Simulation::flush_result() { parts_->flush_result(); }

Summary simulate(const Config& config, const RunOptions& options) {
  if (config.stages.empty()) throw InputError(config.where("stage") + ": there is no stage to run");
  RunOptions with_file = options;
  with_file.output = output_path(config, options);
  if (options.if_exists == IfExists::resume) {
    if (std::optional<Summary> summary = finished_result(config, with_file.output)) {
      log_to(options, LogLevel::info, with_file.output.string() + " is already finished");
      return std::move(*summary);
    }
  }
  try {
    Simulation simulation(config, with_file);
    while (simulation.has_next_stage()) {
      if (!simulation.run().summary.finished) return simulation.summary();
    }
    simulation.flush();
    return simulation.summary();
  } catch (const SetupStopped& stopped) {
    return stopped.summary;
  }
}

}  // namespace carom
