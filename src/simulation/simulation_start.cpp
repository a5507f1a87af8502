// How a simulation begins: from a config, given particles, a checkpoint or another simulation.

#include <fmt/format.h>

#include <tuple>

#include "dynamics/streams.hpp"
#include "setup/checks.hpp"
#include "setup/velocities.hpp"
#include "simulation/checkpoint_particles.hpp"
#include "simulation/given_system.hpp"
#include "simulation/needs.hpp"
#include "simulation/output_path.hpp"
#include "simulation/simulation_parts.hpp"
#include "simulation/start_noise.hpp"

namespace carom {

Simulation::Parts::Parts(Config config, RunOptions options, std::optional<System> given) {
  run_.config = std::move(config);
  // The result must spell out each stage, as added ones are, and the text of such a sweep does not.
  if (run_.config.every_stage) run_.config.sweep.reset();
  run_.options = std::move(options);
  run_.seed = run_.summary.seed = run_.config.seed;
  run_.summary.finished = false;
  if (given) describe_given_system(run_.config, *given);
  std::optional<Checkpoint> checkpoint;
  if (!run_.options.output.empty() || !run_.config.output.file.empty()) {
    run_.file.emplace(run_.config, run_.summary, output_path(run_.config, run_.options));
    checkpoint = run_.file->find_checkpoint(run_.options);
  }
  try {
    checkpoint ? resume(std::move(*checkpoint)) : start(std::move(given));
  } catch (SetupStopped& stopped) {
    stopped.summary = run_.summary;
    throw;
  }
}

Simulation::Parts::Parts(Parts& original)
    : ended_(original.ended_),
      names_(original.names_),
      present_(original.present_),
      has_drawn_velocities_(original.has_drawn_velocities_),
      was_replaced_(original.was_replaced_) {
  const Run& from = original.run_;
  run_.config = from.config;
  run_.config.output.file.clear();
  run_.options = from.options;
  run_.options.output.clear();
  run_.summary = from.summary;
  run_.seed = from.seed;
  run_.earlier_time = from.earlier_time;
  run_.earlier_collisions = from.earlier_collisions;
  run_.handovers = from.handovers;
  DeviceRequest request = from.options.device;
  request.name = from.device->name();
  use_device(open_device(request, from.summary.particles));
  if (!original.stage_) return;
  stage_.emplace(run_, ended_, original.stage_->start(),
                 original.stage_->checkpoint(original.run_.engine->state()), Corrections{});
}

void Simulation::Parts::use_device(std::shared_ptr<Device> device) {
  run_.device = std::move(device);
  run_.summary.engine = run_.options.engine.kind == EngineKind::rounds ? "rounds" : "argmin";
  run_.summary.device = run_.device->name();
}

void Simulation::Parts::choose_device(const SystemOutline& outline) {
  use_device(open_device(run_.options.device, outline.particles));
  const Device& device = *run_.device;
  require_memory(run_.config, outline, device, run_.options.engine);
  run_.summary.particles = static_cast<std::int64_t>(outline.particles);
  run_.summary.dimensions = outline.box.dimensions;
  if (!run_.options.log) return;
  run_.options.log(
      LogLevel::info,
      fmt::format("{} particles on {} ({}{}), engine {}", outline.particles, device.name(), device.hardware(),
                  device.is_gpu() ? "" : fmt::format(", threads: {}", device.threads()),
                  run_.summary.engine));
  if (const std::string problem = device.why_not_gpu(); !problem.empty())
    run_.options.log(LogLevel::warning, "running on the CPU, because " + problem);
  for (const std::string& warning : schedule_warnings(run_.config, outline)) {
    run_.options.log(LogLevel::warning, warning);
  }
}

void Simulation::Parts::start(std::optional<System> given) {
  const Config& config = run_.config;
  const SetupHooks hooks = setup_hooks(run_.options);
  std::optional<SystemPlan> plan;
  if (given) {
    fill_defaults(*given);
    has_drawn_velocities_ = given->velocity.empty();
    if (has_drawn_velocities_) given->velocity.resize(given->size());
    accept_system(*given, config, hooks);

    check_stages(config, outline_of(*given), hooks);
  } else {
    has_drawn_velocities_ = plan.emplace(config, hooks).draws_velocities();
  }
  const SystemOutline outline = given ? outline_of(*given) : plan->outline();
  check_measurements(config, outline);
  choose_device(outline);
  if (run_.file) {
    const std::string shortage = disk_shortage(disk_needs(config, outline), run_.file->path());
    if (!shortage.empty()) log_to(run_.options, LogLevel::warning, shortage);
  }
  // The start is the same whichever engine makes it, so take the fast one.
  System system = given ? std::move(*given) : plan->build(run_.device);
  if (config.system.start == Start::file) {
    run_.seed = seed_for_start(config.seed, system, !has_drawn_velocities_);
    const Physics physics = config.stages.empty() ? Physics{} : stage_physics(config.stages[0]);
    if (has_drawn_velocities_)
      draw_velocities(system, config.system.temperature.value_or(1), physics, run_.seed, streams::velocities);
  }
  present_.system = std::make_shared<const System>(std::move(system));
}

void Simulation::Parts::tell_of(const Corrections& corrections) {
  if (stage_->is_at_end()) {
    const Summary stored = ResultReader(run_.file->path()).summary();
    if (ended_ < stored.stages.size() && stored.stages[ended_].finished)
      return stage_->keep_as_stored(stored.stages[ended_]);
  }
  if (corrections.notice.empty()) return;
  log_to(run_.options, LogLevel::warning,
         fmt::format("stage {} goes on {}", run_.config.stages[ended_].name, corrections.notice));
}

void Simulation::Parts::resume(Checkpoint checkpoint) {
  const auto system = std::make_shared<const System>(starting_system_of(checkpoint));
  const SystemOutline outline = outline_of(*system);
  choose_device(outline);
  check_measurements(run_.config, outline);
  run_.summary.stages = std::move(checkpoint.summary.stages);
  for (const StageSummary& earlier : run_.summary.stages) {
    run_.earlier_time += earlier.time;
    run_.earlier_collisions += earlier.collisions;
  }
  ended_ = run_.summary.stages.size();
  for (std::size_t index = 0; index <= ended_; ++index) names_.insert(run_.config.stages[index].name);
  log_to(run_.options, LogLevel::info,
         fmt::format("continuing {} from time {:.9g} of stage {}", run_.file->path().string(),
                     checkpoint.state.progress.time, run_.config.stages[ended_].name));

  run_.seed = checkpoint.state.seed;
  run_.handovers = std::move(checkpoint.handovers);
  const bool is_outdated = checkpoint.ledger.revision < rules_revision;
  const Corrections corrections = correct_rules(run_.config.stages[ended_], *system, checkpoint);
  stage_.emplace(run_, ended_, system, checkpoint, corrections);
  if (is_outdated) tell_of(corrections);
  checkpoint.state = {};
  run_.file->reopen(*system, run_.options, checkpoint.ledger, stage_->report_so_far().tables);
  // A finished result must not turn unfinished by being opened.
  if (stage_->is_at_end()) go_on(run_.options.stop, false);
}

void Simulation::Parts::set_options(RunOptions options) {
  options.output = run_.options.output;
  options.if_exists = run_.options.if_exists;
  const auto keys = [](const DeviceRequest& request) {
    return std::tie(request.name, request.threads, request.shared, request.multiprocessors);
  };
  const bool moves = keys(options.device) != keys(run_.options.device);
  std::shared_ptr<Device> device = moves ? open_device(options.device, run_.summary.particles) : run_.device;
  if (!moves) {
    run_.options = std::move(options);
    use_device(std::move(device));
    return;
  }
  require_memory(run_.config, outline_of(*present().system), *device, options.engine);
  std::optional<Checkpoint> checkpoint;
  std::shared_ptr<const System> start;
  if (stage_) {
    // Should the new device fail, the stage can still begin again.
    present_ = {start = stage_->start(), {}};
    checkpoint = stage_->checkpoint(run_.engine->state());
  }
  stage_.reset();
  run_.engine.reset();
  run_.options = std::move(options);
  use_device(std::move(device));
  if (!checkpoint) return;
  stage_.emplace(run_, ended_, start, *checkpoint, Corrections{});
  present_ = {};
}

}  // namespace carom
