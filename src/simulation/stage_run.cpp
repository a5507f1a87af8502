// The loop of a stage. What it stores is in stage_output.cpp.

#include "simulation/stage_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/mobile_ids.hpp"
#include "formats/limits.hpp"
#include "setup/geometry.hpp"
#include "simulation/contact_forces.hpp"
#include "simulation/particles.hpp"
#include "simulation/scales.hpp"
#include "simulation/thermodynamics.hpp"

namespace carom {
namespace {

/// In mean free times. Each boundary stops the engine, and shorter blocks would be correlated anyway.
constexpr double first_block_length = 4;

Measurements measurements_of(const StageConfig& stage, const System& start, const Run& run,
                             const std::vector<std::uint64_t>* saved) {
  Measurements measurements(stage, start, run.device);
  if (saved != nullptr) measurements.restore(*saved);
  return measurements;
}

Engine& started_engine(Run& run, const State& state, bool record_events, const Measurements& measurements,
                       Drift& drift) {
  EngineOptions options = run.options.engine;
  measurements.prepare(options);
  options.record_events = record_events;
  options.on_lap_end = [&drift, &callers = run.options.engine.on_lap_end](const LapEnd& lap) {
    drift.end_lap(lap);
    if (callers) callers(lap);
  };
  if (run.engine) {
    run.engine->restart(state, options);
  } else {
    run.engine.emplace(state, run.device, options);
  }
  return *run.engine;
}

}  // namespace

System starting_system_of(const Checkpoint& checkpoint) {
  const State& state = checkpoint.state;
  System system;
  system.box = state.box;
  system.species = checkpoint.species;
  system.species_names = checkpoint.species_names;
  system.materials = state.materials;
  system.obstacles = state.obstacles;
  system.spin = checkpoint.idle_spins;
  const std::vector<std::int32_t> ids = system_ids(state);
  system.interactions = state.interactions;
  if (!state.fixed.empty()) renumber(system.interactions, ids);
  const auto resize = [&](auto&... arrays) { (arrays.resize(ids.size()), ...); };
  resize(system.position, system.wraps, system.velocity, system.radius, system.mass);
  for (std::size_t own = 0; own < state.flights.size(); ++own) {
    const std::int32_t id = ids[own];
    system.position[id] = state.flights[own].position;
    if (!state.wraps.empty()) system.wraps[id] = state.wraps[own];
    system.velocity[id] = state.flights[own].velocity;
    system.radius[id] = state.bodies[own].radius;
    system.mass[id] = state.bodies[own].mass;
  }
  for (const FixedParticle& fixed : state.fixed) {
    system.position[fixed.id] = fixed.position;
    system.radius[fixed.id] = fixed.radius;
    system.mass[fixed.id] = fixed.mass;
  }
  return system;
}

StageRun::StageRun(Run& run, std::size_t index, std::shared_ptr<const System> start, const State& state,
                   const std::vector<std::uint64_t>* saved)
    : run_(run),
      index_(index),
      stage_(run.config.stages.at(index)),
      start_(std::move(start)),
      physics_(state.physics),
      stop_(stop_of(stage_, *start_, physics_)),
      drift_(ledger_, *start_, physics_),
      measurements_(measurements_of(stage_, *start_, run, saved)),
      engine_(started_engine(run, state, logs_events(), measurements_, drift_)) {
  if (stage_.stop) stop_test_.emplace(*stage_.stop, *start_, *run.device);
}

StageRun::StageRun(Run& run, std::size_t index, const std::shared_ptr<const System>& start)
    : StageRun(run, index, start, begin_planned_stage(run.config, index, *start), nullptr) {
  const Totals totals = engine_.totals();
  ledger_.start_energy = total_energy(totals);
  ledger_.start_binding = std::min(totals.potential_energy, 0.0) + std::min(totals.pair_energy, 0.0);
  ledger_.block_length = first_block_length * Scales(*start_, physics_).mean_free_time;
  ledger_.has_energy_budget = 1;
  ledger_.marks.emplace_back();
  drift_.begin(start_->velocity, engine_.progress());
}

StageRun::StageRun(Run& run, std::size_t index, std::shared_ptr<const System> start,
                   const Checkpoint& checkpoint)
    : StageRun(run, index, std::move(start), checkpoint.state, &checkpoint.measurements) {
  if (stage_.compress && engine_.progress().time > stop_.time * (1 + 1e-12)) {
    throw InputError(fmt::format("stage {} has already expanded past packing fraction {}", stage_.name,
                                 stage_.compress->packing_fraction.value_or(0)));
  }
  ledger_ = checkpoint.ledger;
  // Format 1 kept no account of the drift.
  if (!ledger_.drift) drift_.begin(start_->velocity, engine_.progress());
}

StageRun::Report StageRun::go_on(const std::atomic<bool>* stop, bool may_hold_checkpoint) {
  // The time between calls is not the stage's, however a call ends.
  struct Timer {
    StageRun& stage;
    ~Timer() {
      stage.ledger_.seconds = stage.seconds();
      stage.began_.reset();
    }
  };
  began_ = Clock::now();
  const Timer timer{*this};

  std::optional<Outcome> outcome = end_reached();
  while (!outcome && !is_set(stop)) {
    if (run_.file && run_.file->checkpoint_is_due()) save_progress();
    take_samples();
    if (const Outcome last = advance(); falls_short(last)) {
      outcome = last;
    } else {
      warn_if_endless();
      show_progress();
      outcome = end_reached();
    }
  }
  std::optional<Report> report = outcome ? finish(*outcome, stop, may_hold_checkpoint) : std::nullopt;
  return report ? std::move(*report) : Report{save_progress(), {}, {}};
}

void StageRun::cut_short() {
  if (is_at_end()) return;
  // The stage's time is the clock's reading, rounded. The next number cannot lie in the past.
  stop_.time =
      std::min(stop_.time, std::max(std::nextafter(engine_.progress().time, never), smallest_magnitude));
  run_.config.stages[index_].time = stop_.time;
  if (run_.file) run_.file->store_config(index_);
}

std::optional<Outcome> StageRun::end_reached() const {
  const Progress& progress = engine_.progress();
  if (progress.counts.collisions >= stop_.collisions) return Outcome::collisions_reached;
  if (progress.last_lap_compressibility >= stop_.compressibility) return Outcome::compressibility_reached;
  if (progress.time >= stop_.time || ledger_.has_met_stop != 0) return Outcome::time_reached;
  return std::nullopt;
}

double StageRun::next_frame_time() const {
  if (!run_.file) return never;
  if (stage_.frames) return schedule_time(*stage_.frames, ledger_.next_frame);
  // A collision log is of no use without the frame that it starts from.
  return stage_.collision_log && ledger_.next_frame == 0 ? 0 : never;
}

double StageRun::next_stop_test() const {
  if (!stage_.stop) return never;
  return schedule_time(stage_.stop->criterion.schedule.value_or(Schedule{1, 0, 0, {}}),
                       ledger_.stop_tests + 1);
}

double StageRun::shrinkage() const { return shrinks_box(stage_) ? engine_.scale() : 1; }

BlockMark StageRun::mark() {
  BlockMark mark{engine_.progress().time, shrinkage(), drift_.thermal_integrals(engine_)};
  mark.volume_integral = engine_.totals().volume_integral;
  if (mark.volume_integral > 0) mark.length = engine_.box().length;
  return mark;
}

double StageRun::seconds() const {
  return ledger_.seconds + (began_ ? std::chrono::duration<double>(Clock::now() - *began_).count() : 0);
}

void StageRun::take_samples() {
  const double now = engine_.progress().time;
  if (next_block_time(ledger_) <= now) {
    end_block(ledger_, mark());
    drift_.end_block(engine_);
    const EventCounts& counts = engine_.progress().counts;
    if (counts.step_events > 0 && counts.collisions > ledger_.at_last_collision.collisions)
      ledger_.at_last_collision = counts;
  }
  if (measurements_.next_time() <= now) measurements_.sample(engine_);
  if (next_frame_time() <= now && !end_reached()) {
    store_snapshot();
    while (next_frame_time() <= now) ++ledger_.next_frame;
  }
}

Outcome StageRun::advance() {
  Stop next = stop_;
  next.time = std::min(
      {stop_.time, next_frame_time(), next_block_time(ledger_), measurements_.next_time(), next_stop_test()});
  const Outcome outcome = engine_.advance(next);
  measurements_.collect(engine_);
  if (next_stop_test() <= engine_.progress().time) {
    ++ledger_.stop_tests;
    ledger_.has_met_stop = stop_test_->is_met(engine_.snapshot()) ? 1 : 0;
  }
  if (logs_events()) store_events();
  if (outcome == Outcome::time_reached && has_only_step_events()) return Outcome::idle;
  // The moment of a pause depends on the machine, so no stage may end there.
  if (outcome != Outcome::idle && outcome != Outcome::time_reached) return outcome;
  if (!end_reached() && engine_.frozen_before(stop_)) return Outcome::idle;
  // A stage with a time of its own ends even if nothing collides any more.
  return outcome == Outcome::idle && stop_.time != never ? Outcome::paused : outcome;
}

bool StageRun::has_only_step_events() const {
  // In a large box the engine would wait for millions of a molecule's vibrations. Only the ends of blocks are
  // tested, as no output setting moves them.
  const Progress& progress = engine_.progress();
  if (stop_.time != never || stage_.compress || progress.time < next_block_time(ledger_)) return false;
  const EventCounts& before = ledger_.at_last_collision;
  return progress.counts.collisions == before.collisions &&
         progress.counts.step_events - before.step_events > 1000 * (std::ssize(start_->position) + 1000);
}

void StageRun::warn_if_endless() {
  // Days on the fastest GPU.
  constexpr double most_events = 1e14;
  if (has_warned_ || stage_.compress || stage_.stop || stop_.collisions != Stop{}.collisions) return;
  const Progress& progress = engine_.progress();
  const auto so_far = static_cast<double>(progress.counts.events());
  if (progress.laps < 8 || so_far * (stop_.time / progress.time) < most_events) return;
  // Cooling slows the events down, unless they come so fast that the TC rule makes them elastic.
  if (dissipates(stage_) && physics_.gravity == Vec3{} && !is_driven(physics_) &&
      so_far * physics_.contact_time < static_cast<double>(start_->size()) * progress.time) {
    return;
  }
  has_warned_ = true;
  log_to(run_.options, LogLevel::warning,
         fmt::format("stage {} may never finish: at its rate so far, a time of {} takes {:.1g} events",
                     stage_.name, stop_.time, so_far * (stop_.time / progress.time)));
}

void StageRun::show_progress() const {
  if (!run_.options.progress) return;
  const Progress& progress = engine_.progress();
  const double fraction =
      std::max({progress.time / stop_.time,
                static_cast<double>(progress.counts.collisions) / static_cast<double>(stop_.collisions),
                std::log1p(progress.last_lap_compressibility) / std::log1p(stop_.compressibility)});
  run_.options.progress(
      {stage_.name, std::min(fraction, 1.0), progress.time, progress.counts.collisions, seconds()});
}

Moment StageRun::present() {
  const State state = engine_.state();
  System system = *start_;
  move_to_state(stage_, state, system);
  return {std::make_shared<const System>(std::move(system)), digest_text(state)};
}

std::optional<StageRun::Report> StageRun::finish(Outcome outcome, const std::atomic<bool>* stop,
                                                 bool may_hold_checkpoint) {
  const double run_seconds = seconds();
  State state = engine_.state();
  const int threads = run_.device->is_gpu() && !run_.options.device.shared ? run_.options.device.threads
                                                                           : run_.device->threads();
  System system = *start_;
  std::optional<StageEnd> end = finish_stage(stage_, state, outcome, system, threads, stop);
  if (!end) return std::nullopt;
  const std::string digest = digest_text(state);

  // Before anything that only an ending does, so that a longer stage can go on from here.
  const bool is_last = index_ + 1 == run_.config.stages.size();
  if (is_last && run_.file) {
    run_.file->hold_checkpoint(checkpoint(std::move(state)), index_);
    if (!may_hold_checkpoint) run_.file->flush();
  }
  if (!falls_short(outcome)) take_samples();
  Totals totals = engine_.totals();
  if (physics_.held_temperature > 0) totals.kinetic_energy = kinetic_energy(system.velocity, system.mass);

  StageResult result = results(totals, run_seconds);
  StageSummary& summary = result.summary;
  summary.finished = end->failure.empty();
  summary.final_temperature =
      temperature_of(*start_, physics_, system.velocity, system.mass, totals.kinetic_energy);
  summary.packing_fraction = packing_fraction(system);
  summary.worst_overlap = end->worst_overlap;
  summary.jamming = end->jamming;
  summary.warnings.insert(summary.warnings.end(), end->warnings.begin(), end->warnings.end());

  std::vector<Property> properties;
  if (stage_.measure.contacts && end->jamming) {
    properties = contact_properties(end->contacts, system.size());
    for (Table& table : contact_tables(system, end->contacts, *stage_.measure.contacts, run_.device))
      result.tables.push_back(std::move(table));
  } else if (stage_.measure.contacts) {
    summary.warnings.emplace_back("contacts: the packing is not jammed; compress until Z is 1e5 or more");
  }

  if (run_.file) store_last_frame(system, std::move(properties));
  enter_in_summary(summary);
  run_.summary.finished = is_last && summary.finished;
  if (run_.summary.finished) run_.summary.digest = digest;
  if (run_.file) run_.file->store_results(result.tables);
  return Report{std::move(result), Moment{std::make_shared<const System>(std::move(system)), digest},
                std::move(end->failure)};
}

}  // namespace carom
