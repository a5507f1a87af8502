// How a simulation goes from stage to stage.

#include <fmt/format.h>

#include "actions/species_drives.hpp"
#include "dynamics/streams.hpp"
#include "io/leading.hpp"
#include "setup/checks.hpp"
#include "setup/config/sections.hpp"
#include "setup/velocities.hpp"
#include "simulation/given_system.hpp"
#include "simulation/particles.hpp"
#include "simulation/simulation_parts.hpp"
#include "simulation/start_noise.hpp"

namespace carom {
namespace {

/// Sets the stages from `first` on aside, and puts them back when it goes, unless they are dropped.
class WaitingStages {
 public:
  WaitingStages(Config& config, std::size_t first) : config_(config), first_(first) {
    std::vector<StageConfig>& stages = config.stages;
    stages_.assign(stages.begin() + static_cast<std::ptrdiff_t>(first), stages.end());
    stages.resize(first);
    // Or messages about the stage that takes their place would point to their lines.
    for (std::size_t index = first; index < first + stages_.size(); ++index) {
      const std::string key = fmt::format("stage.{}", index);
      auto origin = config.origins.lower_bound(key);
      while (origin != config.origins.end() &&
             (origin->first == key || origin->first.starts_with(key + '.'))) {
        origins_.insert(config.origins.extract(origin++));
      }
    }
  }
  WaitingStages(const WaitingStages&) = delete;
  WaitingStages& operator=(const WaitingStages&) = delete;

  ~WaitingStages() {
    if (dropped_) return;
    config_.stages.resize(first_);
    config_.stages.insert(config_.stages.end(), stages_.begin(), stages_.end());
    config_.origins.merge(origins_);
  }

  void drop() { dropped_ = true; }

 private:
  Config& config_;
  std::size_t first_;
  std::vector<StageConfig> stages_;
  decltype(Config::origins) origins_;
  bool dropped_ = false;
};

/// A result lays these out once, for all its frames.
void check_fits_result(const System& system, const System& before, const ResultFile& file) {
  const char* change = system.size() != before.size()                   ? "number of particles"
                       : system.species_names != before.species_names   ? "names of the species"
                       : system.box.dimensions != before.box.dimensions ? "number of dimensions"
                       : system.box.walled != before.box.walled         ? "kinds of boundary"
                       : !same_rules(system, before) ? "pair potentials and the list of bonds"
                                                     : nullptr;
  if (change == nullptr) return;
  throw InputError(fmt::format("{} fixes the {}; a copy of the simulation has no result file, and is free",
                               file.path().string(), change));
}

}  // namespace

const Moment& Simulation::Parts::present() {
  if (!present_.system) present_ = stage_->present();
  return present_;
}

std::string Simulation::Parts::digest() {
  if (present().digest.empty()) present_.digest = digest_text(begin_stage(*present_.system, {}, 0, 0));
  return present_.digest;
}

void Simulation::Parts::open_next() {
  const Config& config = run_.config;
  const StageConfig& stage = config.stages.at(ended_);
  std::shared_ptr<const System> start = present_.system;
  if (has_drawn_velocities_) {
    System system = *start;
    draw_velocities(system, config.system.temperature.value_or(1), stage_physics(stage), run_.seed,
                    streams::velocities);
    start = std::make_shared<const System>(std::move(system));
  }
  stage_.emplace(run_, ended_, taken_over(stage, start));
  present_ = {};
  has_drawn_velocities_ = false;
  names_.insert(stage.name);
  run_.summary.finished = false;
  run_.summary.digest.clear();
}

void Simulation::Parts::store_opening(bool is_added) {
  const StageConfig& stage = run_.config.stages[ended_];
  if (!run_.file) {
    if (!stage.frames && !stage.collision_log) return;
    log_to(run_.options, LogLevel::warning,
           fmt::format("stage {}: there is no result file to keep its {} in", stage.name,
                       stage.frames ? "frames" : "collision log"));
    return;
  }
  if (!run_.file->is_open()) {
    run_.file->create(*stage_->start(), run_.options);
  } else if (is_added) {
    run_.file->store_config(ended_);
  }
  if (stage.collision_log) {
    run_.file->post([name = stage.name](ResultWriter& writer) { writer.keep_events(name, 0); });
  }
}

StageResult Simulation::Parts::go_on(const std::atomic<bool>* stop, bool may_hold_checkpoint) {
  present_ = {};
  StageRun::Report report = stage_->go_on(stop, may_hold_checkpoint);
  if (!report.end) return std::move(report.result);

  const StageSummary& summary = report.result.summary;
  present_ = std::move(*report.end);
  stage_.reset();
  ++ended_;
  run_.earlier_time += summary.time;
  run_.earlier_collisions += summary.collisions;
  if (!report.failure.empty()) {
    flush();
    throw RunError(run_.file ? report.failure + "; its last frame is stored" : report.failure);
  }
  for (const std::string& warning : summary.warnings) {
    if (is_worth_showing(warning, only_prepares(run_.config, ended_ - 1)))
      log_to(run_.options, LogLevel::warning, fmt::format("stage {}: {}", summary.name, warning));
  }
  return std::move(report.result);
}

void Simulation::Parts::cut_short() {
  if (!stage_) return;
  stage_->cut_short();
  go_on(nullptr, false);
}

void Simulation::Parts::check_next() const {
  const System& system = *present_.system;
  const StageConfig& stage = run_.config.stages[ended_];
  // The sizes take a pass over the particles, which a short stage would feel, and most stages need none.
  SystemOutline outline;
  outline.box = system.box;
  outline.materials = system.materials;
  outline.obstacles = system.obstacles;
  if (stage.compress || stage.swap || stage.stop || stage.tether || stage.free_energy ||
      stage.shear_rate != 0 || !stage.pair_restitutions.empty() || drives_by_species(stage))
    outline = outline_of(system);
  check_stage(run_.config, ended_, outline, setup_hooks(run_.options));
  check_measurements(run_.config, ended_, system);
}

StageResult Simulation::Parts::run_next() {
  if (!has_next_stage()) throw InputError("every stage of the config has run: give the keys of another");
  if (!stage_) {
    if (was_replaced_) check_next();
    open_next();
    store_opening(false);
  }
  return go_on(run_.options.stop, false);
}

StageResult Simulation::Parts::run_added(std::string_view keys, const Setting* shared_keys) {
  std::vector<std::string> warnings;
  const auto add_stage = [&] {
    warnings.clear();
    StageConfig stage = parse_stage(run_.config, keys, shared_keys, &warnings);
    if (names_.contains(stage.name)) {
      throw InputError(fmt::format("run: an earlier stage has the name \"{}\"", stage.name));
    }
    run_.config.stages.push_back(std::move(stage));
  };
  if (stage_) {
    // A stage that is refused must leave the open one open.
    const WaitingStages waiting(run_.config, ended_ + 1);
    add_stage();
    const System& system = *present().system;
    check_stage(run_.config, ended_ + 1, outline_of(system), {});
    check_measurements(run_.config, ended_ + 1, system);
  }
  cut_short();

  WaitingStages waiting(run_.config, ended_);
  add_stage();
  check_next();
  open_next();
  waiting.drop();
  store_opening(true);
  for (const std::string& warning : warnings) log_to(run_.options, LogLevel::warning, warning);
  return go_on(run_.options.stop, true);
}

void Simulation::Parts::set_system(System system) {
  const std::shared_ptr<const System> before = present().system;
  SetupHooks hooks = setup_hooks(run_.options);
  hooks.check_stop = {};
  const bool draws = system.velocity.empty();
  if (draws) system.velocity.resize(system.size());
  accept_system(system, run_.config, hooks, before.get());
  // Before the first stage, new particles are the run's start. Velocities that are drawn never repeat another
  // start's.
  const bool is_new_start = (ended_ == 0 && !stage_) || draws;
  const std::uint64_t seed =
      is_new_start && (system.position != before->position || system.velocity != before->velocity)
          ? seed_for_start(run_.config.seed, system,
                           !draws && (!has_drawn_velocities_ || system.velocity != before->velocity))
          : run_.seed;
  if (draws)
    draw_velocities(system, run_.config.system.temperature.value_or(1), {}, seed, streams::velocities);
  if (run_.file && run_.file->is_open()) check_fits_result(system, *before, *run_.file);
  cut_short();

  const bool same_motion =
      system.velocity == before->velocity && system.mass == before->mass && system.spin == before->spin;
  has_drawn_velocities_ = draws || (has_drawn_velocities_ && same_motion);
  if (!same_motion || !same_geometry(system, *before) || system.wraps != before->wraps)
    present_.digest.clear();
  run_.seed = seed;
  run_.summary.particles = static_cast<std::int64_t>(system.size());
  run_.summary.dimensions = system.box.dimensions;
  present_.system = std::make_shared<const System>(std::move(system));
  was_replaced_ = true;
}

void Simulation::Parts::reseed(std::uint64_t number) {
  cut_short();
  run_.seed = seed_for_copy(run_.config.seed, number);
  if (has_drawn_velocities_) {
    System system = *present_.system;
    draw_velocities(system, run_.config.system.temperature.value_or(1), {}, run_.seed, streams::velocities);
    present_ = {std::make_shared<const System>(std::move(system)), {}};
  }
}

void Simulation::Parts::flush() {
  if (!run_.file || !run_.file->is_open()) return;
  if (stage_) stage_->save_progress();
  run_.file->flush();
}

void Simulation::Parts::flush_result() {
  if (stage_ || !run_.file || !run_.file->is_open() || run_.file->checkpoint_is_cheap()) return flush();
  run_.file->commit();
}

}  // namespace carom
