// The loop of a stage. What it stores is in stage_output.cpp.

#include "simulation/stage_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "actions/action.hpp"
#include "formats/limits.hpp"
#include "measure/sampling_unit.hpp"
#include "measure/scales.hpp"
#include "measure/start_flow.hpp"
#include "measure/structure/contact_forces.hpp"
#include "setup/geometry.hpp"
#include "simulation/blocks.hpp"
#include "simulation/particles.hpp"
#include "simulation/thermodynamics.hpp"
#include "simulation/travel.hpp"

namespace carom {
namespace {

/// In mean free times. Each boundary ends an epoch, and shorter blocks would be correlated anyway.
constexpr double first_block_length = 4;

StageLedger new_ledger(const System& start) {
  StageLedger ledger;
  ledger.has_energy_budget = 1;
  ledger.start_flow = measure::find_flow(start);
  ledger.revision = rules_revision;
  return ledger;
}

Measurements measurements_of(const StageConfig& stage, const StageKind& kind, const System& start,
                             const Run& run, double now, const std::vector<std::uint64_t>* saved) {
  Measurements measurements(stage, kind, start, run.device, saved != nullptr ? 0 : now);
  if (saved != nullptr) measurements.restore(*saved);
  return measurements;
}

Engine& started_engine(Run& run, const State& state, bool record_events, const Measurements& measurements) {
  EngineOptions options = run.options.engine;
  measurements.prepare(options);
  options.record_events = record_events;

  if (run.engine) {
    run.engine->restart(state, options);
  } else {
    run.engine.emplace(state, run.device, options);
  }
  return *run.engine;
}

}  // namespace

StageRun::StageRun(Run& run, std::size_t index, std::shared_ptr<const System> start, const State& state,
                   StageLedger ledger, const std::vector<std::uint64_t>* saved)
    : run_(run),
      index_(index),
      stage_(run.config.stages.at(index)),
      start_(std::move(start)),
      physics_(state.physics),
      stop_(stop_of(stage_, *start_, physics_)),
      ledger_(std::move(ledger)),
      kind_(kind_of(stage_, physics_, *start_, ledger_.start_flow)),
      open_(*start_),
      heat_(ledger_, kind_, *start_, *run.device),
      measurements_(measurements_of(stage_, kind_, *start_, run, state.progress.time, saved)),
      engine_(started_engine(run, state, logs_events(), measurements_)),
      stop_test_(stage_, kind_, *start_, physics_.contact_time, *run.device, ledger_.stop,
                 ledger_.prospects.solid),
      free_energy_(stage_, *start_, state.seed, state.stream, ledger_.free_energy) {}

StageRun::StageRun(Run& run, std::size_t index, const std::shared_ptr<const System>& start)
    : StageRun(run, index, start, begin_planned_stage(run.config, index, *start, run.seed, run.handovers),
               new_ledger(*start), nullptr) {
  const Totals totals = engine_.totals();
  ledger_.start_energy = total_energy(totals);
  ledger_.start_binding = std::min(totals.potential_energy, 0.0) + std::min(totals.pair_energy, 0.0);
  begin_averages();
}

StageRun::StageRun(Run& run, std::size_t index, std::shared_ptr<const System> start,
                   const Checkpoint& checkpoint, const Corrections& corrections)
    : StageRun(run, index, std::move(start), checkpoint.state, checkpoint.ledger,
               corrections.restarts_measurements ? nullptr : &checkpoint.measurements) {
  if (stage_.compress && engine_.progress().time > stop_.time * (1 + 1e-12)) {
    throw InputError(fmt::format("stage {} has already expanded past packing fraction {}", stage_.name,
                                 stage_.compress->packing_fraction.value_or(0)));
  }
  if (corrections.restarts_averages) begin_averages();
}

void StageRun::begin_averages() {
  const Scales scales(*start_, physics_);
  double length = std::max(first_block_length * scales.mean_free_time, kind_.shortest_block);
  // Whole periods, or the swing of a shaker would pass for noise.
  if (const double period = kind_.shaker_period; period > 0) length = period * std::ceil(length / period);
  ledger_.block_length = length;
  const double free_times = start_->size() < measure::large_system ? 4 : 32;
  heat_.begin(engine_, measure::mean_velocity(*start_),
              measure::out_of_step(free_times * scales.mean_free_time, kind_));
  ledger_.has_wall_heat = 1;
  ledger_.marks.clear();
  ledger_.marks.push_back(mark());
}

StageRun::Report StageRun::go_on(const std::atomic<bool>* stop, bool may_hold_checkpoint) {
  // The time between calls is not the stage's, however a call ends.
  struct Timer {
    StageRun& stage;
    ~Timer() {
      stage.ledger_.seconds = stage.seconds();
      stage.running_.reset();
    }
  };
  running_.emplace();
  const Timer timer{*this};

  std::optional<Outcome> outcome = end_reached();
  if (const auto warning = stop_test_.first_warning(); warning && !outcome)
    log_to(run_.options, LogLevel::warning, *warning);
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
  if (progress.time >= stop_.time || ledger_.stop.is_met != 0 || ledger_.free_energy.is_done != 0)
    return Outcome::time_reached;
  return std::nullopt;
}

double StageRun::next_frame_time() const {
  if (!run_.file) return never;
  if (stage_.frames) return schedule_time(*stage_.frames, ledger_.next_frame);
  // A collision log is of no use without the frame that it starts from.
  return stage_.collision_log && ledger_.next_frame == 0 ? 0 : never;
}

double StageRun::shrinkage() const { return shrinks_box(stage_) ? engine_.scale() : 1; }

BlockMark StageRun::mark() {
  BlockMark mark{engine_.progress().time, shrinkage(), heat_.integrals(engine_)};
  mark_travel(stage_, kind_, *start_, engine_, mark);
  if (!kind_.changes_volume) return mark;
  mark.length = engine_.box().length;
  mark.by_volume = engine_.totals().by_volume;
  return mark;
}

double StageRun::seconds() const { return ledger_.seconds + (running_ ? running_->seconds() : 0); }

void StageRun::close_block() {
  end_block(ledger_, mark());
  heat_.end_block(engine_);
}

bool StageRun::may_pass_blocks() const {
  return heat_.needs_only_sums() && !follows_travel(stage_, kind_) && !needs_every_block_judged(kind_);
}

void StageRun::take_samples() {
  const double now = engine_.progress().time;
  if (heat_.next_time() <= now) heat_.sample(engine_);
  if (next_block_time(ledger_) <= now) close_block();
  if (measurements_.next_time() <= now) measurements_.sample(engine_);
  if (next_frame_time() <= now && !end_reached()) {
    store_snapshot();
    while (next_frame_time() <= now) ++ledger_.next_frame;
  }
}

Outcome StageRun::advance() {
  // The particles stand still meanwhile. A stage that was cut short has only its last instant left.
  if (free_energy_.is_integrating() && stop_.time > std::nextafter(engine_.progress().time, never)) {
    free_energy_.integrate(run_.device, run_.options);
    return Outcome::paused;
  }
  std::vector<double> block_times =
      may_pass_blocks() ? coming_block_times(ledger_) : std::vector{next_block_time(ledger_)};
  Stop next = stop_;
  next.time = std::min({stop_.time, next_frame_time(), block_times.back(), heat_.next_time(),
                        measurements_.next_time(), stop_test_.next_time(), free_energy_.next_time()});
  std::erase_if(block_times, [&](double time) { return time >= next.time; });
  const Outcome outcome = engine_.advance(next, {block_times, [this] { close_block(); }});
  measurements_.collect(engine_);
  if (stop_test_.next_time() <= engine_.progress().time) dead_end_ = stop_test_.test(engine_);
  if (free_energy_.next_time() <= engine_.progress().time) dead_end_ = free_energy_.sample(engine_);
  if (logs_events()) store_events();
  if (const Progress& progress = engine_.progress();
      dead_end_.empty() && next_block_time(ledger_) <= progress.time) {
    const std::int64_t halts =
        progress.swaps.windows + ledger_.stop.tests + ledger_.next_frame + measurements_.samples_taken();
    dead_end_ = judge_block(outlook(), halts, ledger_.prospects);
  }
  if (!dead_end_.empty() && !end_reached()) return Outcome::idle;
  // The moment of a pause depends on the machine, so no stage may end there.
  if (outcome != Outcome::idle && outcome != Outcome::time_reached) return outcome;
  if (!end_reached() && engine_.frozen_before(stop_)) return Outcome::idle;
  // A stage with a time of its own ends even if nothing collides any more.
  return outcome == Outcome::idle && stop_.time != never ? Outcome::paused : outcome;
}

void StageRun::warn_if_endless() {
  // Days on the fastest GPU.
  constexpr double most_events = 1e14;
  if (has_warned_ || stage_.compress || stage_.stop || stage_.free_energy ||
      stop_.collisions != Stop{}.collisions)
    return;
  const Progress& progress = engine_.progress();
  const auto so_far = static_cast<double>(progress.counts.events());
  if (progress.laps < 8 || so_far * (stop_.time / progress.time) < most_events) return;
  // Cooling slows the events down, unless they come so fast that the TC rule makes them elastic.
  if (kind_.cools_freely() &&
      so_far * physics_.contact_time < static_cast<double>(start_->size()) * progress.time) {
    return;
  }
  has_warned_ = true;
  log_to(run_.options, LogLevel::warning,
         fmt::format("stage {} may never finish: at its rate so far, a time of {} takes {:.1g} events; give "
                     "it a shorter time, or a count of collisions",
                     stage_.name, stop_.time, so_far * (stop_.time / progress.time)));
}

void StageRun::show_progress() const {
  if (!run_.options.progress) return;
  const Progress& progress = engine_.progress();
  const double count = stop_.collisions == Stop{}.collisions ? never : static_cast<double>(stop_.collisions);
  const double fraction =
      std::max({progress.time / stop_.time, free_energy_.share_done(),
                static_cast<double>(progress.counts.collisions) / count,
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

void StageRun::hand_over(const System& system) {
  if (actions_of(physics_).empty()) return;
  add_handover({physics_, engine_.progress_so_far(), packing_fraction(system)}, run_.handovers);
}

std::optional<StageRun::Report> StageRun::finish(Outcome outcome, const std::atomic<bool>* stop,
                                                 bool may_hold_checkpoint) {
  const double run_seconds = seconds();
  State state = engine_.state();
  const int threads = run_.device->is_gpu() && !run_.options.device.shared ? run_.options.device.threads
                                                                           : run_.device->threads();
  System system = *start_;
  std::optional<StageEnd> end =
      finish_stage(stage_, state, outcome, dead_end_.empty() ? why_idle(kind_, state.progress) : dead_end_,
                   system, threads, stop);
  if (!end) return std::nullopt;
  const std::string digest = digest_text(state);

  // Before anything that only an ending does, so that a longer stage can go on from here.
  const bool is_last = index_ + 1 == run_.config.stages.size();
  if (is_last && run_.file && !as_stored_) {
    run_.file->hold_checkpoint(checkpoint(std::move(state)), index_);
    if (!may_hold_checkpoint) run_.file->flush();
  }
  if (!falls_short(outcome)) take_samples();
  if (end->failure.empty()) {
    hand_over(system);
  } else {
    run_.handovers.clear();
  }
  Totals totals = engine_.totals();
  if (kind_.holds_temperature) {
    // The last rescaling comes after the engine's sums.
    const double before = total_energy(totals);
    totals.kinetic_energy = kinetic_energy(system);
    totals.rotational_energy *= end->velocity_factor * end->velocity_factor;
    totals.integrals.energy_put_in += total_energy(totals) - before;
  }

  StageResult result = results(totals, run_seconds);
  StageSummary& summary = result.summary;
  summary.finished = end->failure.empty();
  describe(system, summary);
  summary.worst_overlap = end->worst_overlap;
  summary.jamming = end->jamming;
  summary.warnings.insert(summary.warnings.end(), end->warnings.begin(), end->warnings.end());

  if (stage_.free_energy && !summary.free_energy && summary.finished)
    summary.warnings.emplace_back(
        "free_energy: another end came before it was measured; remove the stage's other ends");

  if (const auto warning = stop_test_.last_warning(); warning && summary.finished)
    summary.warnings.push_back(*warning);

  std::vector<Property> properties;
  if (stage_.measure.contacts && end->jamming) {
    properties = contact_properties(end->contacts, system.size());
    for (Table& table : contact_tables(system, end->contacts, *stage_.measure.contacts, run_.device))
      result.tables.push_back(std::move(table));
  } else if (stage_.measure.contacts) {
    summary.warnings.emplace_back("contacts: the packing is not jammed; compress until Z is 1e5 or more");
  }

  if (as_stored_) result = {*as_stored_, {}};
  if (run_.file) store_last_frame(system, std::move(properties));
  enter_in_summary(summary);
  run_.summary.finished = is_last && summary.finished;
  if (run_.summary.finished) run_.summary.digest = digest;
  if (run_.file) run_.file->store_results(result.tables);
  return Report{std::move(result), Moment{std::make_shared<const System>(std::move(system)), digest},
                std::move(end->failure)};
}

}  // namespace carom
