// The loop of a stage. What it stores is in stage_output.cpp.

#include "simulation/stage_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "carom/errors.hpp"
#include "setup/geometry.hpp"
#include "simulation/scales.hpp"
#include "simulation/thermodynamics.hpp"

namespace carom {
namespace {

/// In mean free times. Each boundary stops the engine, and shorter blocks would be correlated anyway.
constexpr double first_block_length = 4;

double seconds_since(Run::Clock::time_point moment) {
  return std::chrono::duration<double>(Run::Clock::now() - moment).count();
}

EngineOptions engine_options(const Run& run, const StageConfig& stage) {
  EngineOptions options = run.options.engine;
  options.record_events = stage.collision_log;
  return options;
}

}  // namespace

System starting_system_of(const Checkpoint& checkpoint) {
  const State& state = checkpoint.state;
  System system;
  system.box = state.box;
  system.species = checkpoint.species;
  system.species_names = checkpoint.species_names;
  system.wraps = state.wraps;
  for (std::size_t i = 0; i < state.flights.size(); ++i) {
    system.position.push_back(state.flights[i].position);
    system.velocity.push_back(state.flights[i].velocity);
    system.radius.push_back(state.bodies[i].radius);
    system.mass.push_back(state.bodies[i].mass);
  }
  return system;
}

StageRun::StageRun(Run& run, System&& start, const State& state)
    : run_(run),
      index_(run.summary.stages.size()),
      stage_(run.config.stages.at(index_)),
      start_(std::make_shared<const System>(std::move(start))),
      physics_(state.physics),
      stop_(stop_of(stage_, *start_, physics_)),
      engine_(state, run.device, engine_options(run, stage_)),
      measurements_(stage_, *start_, run.device) {}

StageRun::StageRun(Run& run, System start)
    : StageRun(run, std::move(start), begin_planned_stage(run.config, run.summary.stages.size(), start)) {
  const Totals totals = engine_.totals();
  ledger_.start_energy = totals.kinetic_energy + totals.potential_energy;
  ledger_.block_length = first_block_length * Scales(*start_, physics_).mean_free_time;
  ledger_.marks.emplace_back();
  if (stage_.collision_log) {
    run_.output.post([name = stage_.name](ResultWriter& writer) { writer.keep_events(name, 0); });
  }
}

StageRun::StageRun(Run& run, System start, Checkpoint&& checkpoint)
    : StageRun(run, std::move(start), checkpoint.state) {
  checkpoint.state = {};
  measurements_.restore(checkpoint.measurements);
  ledger_ = std::move(checkpoint.ledger);
  rewind_result();
}

std::optional<System> StageRun::complete() {
  for (;;) {
    if (const std::optional<Outcome> outcome = end_reached()) return finish(*outcome);
    if (run_.options.stop != nullptr && *run_.options.stop) {
      run_.summary = save_progress();
      return std::nullopt;
    }
    if (seconds_since(run_.last_checkpoint) >= 60 * run_.config.output.checkpoint_minutes) save_progress();
    take_samples();
    const Outcome outcome = advance();
    if (outcome == Outcome::jammed || outcome == Outcome::idle) return finish(outcome);
    show_progress();
  }
}

std::optional<Outcome> StageRun::end_reached() const {
  const Progress& progress = engine_.progress();
  if (progress.counts.collisions >= stop_.collisions) return Outcome::collisions_reached;
  if (progress.last_lap_compressibility >= stop_.compressibility) return Outcome::compressibility_reached;
  if (progress.time >= stop_.time) return Outcome::time_reached;
  return std::nullopt;
}

double StageRun::next_frame_time() const {
  if (stage_.frames) return schedule_time(*stage_.frames, ledger_.next_frame);
  // A collision log is of no use without the frame that it starts from.
  return stage_.collision_log && ledger_.next_frame == 0 ? 0 : never;
}

double StageRun::shrinkage() const { return shrinks_box(stage_) ? engine_.scale() : 1; }

BlockMark StageRun::mark() { return {engine_.progress().time, shrinkage(), engine_.totals().integrals}; }

double StageRun::seconds() const { return ledger_.seconds + seconds_since(began_); }

void StageRun::take_samples() {
  const double now = engine_.progress().time;
  if (next_block_time(ledger_) <= now) end_block(ledger_, mark());
  if (measurements_.next_time() <= now) measurements_.sample(engine_);
  if (next_frame_time() <= now && !end_reached()) {
    store_snapshot();
    while (next_frame_time() <= now) ++ledger_.next_frame;
  }
}

Outcome StageRun::advance() {
  Stop next = stop_;
  next.time = std::min({stop_.time, next_frame_time(), next_block_time(ledger_), measurements_.next_time()});
  const Outcome outcome = engine_.advance(next);
  if (stage_.collision_log) store_events();
  // A stage with a time of its own ends even if nothing collides any more.
  return outcome == Outcome::idle && stop_.time != never ? Outcome::paused : outcome;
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

System StageRun::finish(Outcome outcome) {
  const bool is_last = index_ + 1 == run_.config.stages.size();
  const double run_seconds = seconds();
  State state = engine_.state();
  // Before anything that only an ending does, so that a longer stage can go on from here.
  if (is_last) write_checkpoint(state);
  const bool fell_short = outcome == Outcome::jammed || outcome == Outcome::idle;
  if (!fell_short) take_samples();
  Totals totals = engine_.totals();

  const int threads = run_.device->is_gpu() && !run_.options.device.shared ? run_.options.device.threads
                                                                           : run_.device->threads();
  System system = *start_;
  const StageEnd end = finish_stage(stage_, state, outcome, system, threads);
  if (physics_.held_temperature > 0) totals.kinetic_energy = kinetic_energy(system.velocity, system.mass);

  auto [summary, tables] = results(totals, run_seconds);
  summary.finished = end.failure.empty();
  summary.packing_fraction = packing_fraction(system);
  summary.worst_overlap = worst_overlap(system, threads).relative;
  summary.jamming = end.jamming;
  if (!end.warning.empty()) summary.warnings.push_back(end.warning);

  System frame{system.box, system.position, {}, system.velocity, system.radius, {}, {}, {}};
  for (std::size_t i = 0; i < frame.size(); ++i) {
    frame.position[i] = unwrap(system.box, system.position[i], system.wraps[i]);
  }
  store_frame(std::move(frame));

  run_.summary.stages.push_back(std::move(summary));
  run_.summary.finished = is_last && end.failure.empty();
  if (run_.summary.finished) run_.summary.digest = fmt::format("{:016x}", digest(state));
  run_.output.post(results_job(run_.summary, std::move(tables)));
  if (is_last || !end.failure.empty()) run_.output.commit();
  if (!end.failure.empty()) throw RunError(end.failure + "; its last frame is stored");
  return system;
}

}  // namespace carom
