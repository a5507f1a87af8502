// What a stage stores: frames, events, tables and checkpoints.

#include "setup/geometry.hpp"
#include "simulation/particles.hpp"
#include "simulation/scales.hpp"
#include "simulation/stage_run.hpp"
#include "simulation/thermodynamics.hpp"

namespace carom {
namespace {

double potential_energy(const FrameView& frame, Vec3 gravity) {
  double energy = 0;
  for (std::size_t i = 0; i < frame.position.size(); ++i) {
    energy -= frame.mass[i] * dot(gravity, frame.position[i]);
  }
  return energy;
}

}  // namespace

StoredFrame frame_of(const Checkpoint& checkpoint) {
  StoredFrame frame{0, 0, checkpoint.summary.stages.size(), starting_system_of(checkpoint)};
  for (const StageSummary& earlier : checkpoint.summary.stages) {
    frame.time += earlier.time;
    frame.collisions += earlier.collisions;
  }
  frame.time += checkpoint.state.progress.time;
  frame.collisions += checkpoint.state.progress.counts.collisions;
  const Config config = parse_config({checkpoint.config, "the checkpoint", {}});
  move_to_state(config.stages.at(frame.stage), checkpoint.state, frame.system);
  return frame;
}

void StageRun::store_snapshot() {
  const Snapshot snapshot = engine_.snapshot();
  System frame;
  frame.box = snapshot.box;
  frame.position = download(snapshot, snapshot.position);
  frame.velocity = download(snapshot, snapshot.velocity);
  if (shrinks_box(stage_)) {
    shrink_box(snapshot.scale, frame.box, frame.position);
  } else if (stage_.compress) {
    frame.radius = start_->radius;
    for (double& radius : frame.radius) radius *= snapshot.scale;
    frame.interactions.bonds = start_->interactions.bonds;
    scale_bonds(frame.interactions.bonds, snapshot.scale);
  }
  store_frame(std::move(frame));
}

void StageRun::store_last_frame(const System& system) {
  store_frame({system.box,
               unwrapped_positions(system),
               {},
               system.velocity,
               system.radius,
               {},
               {},
               {},
               {{}, system.interactions.bonds, {}}});
}

void StageRun::store_frame(System frame) {
  FrameView stamp;
  stamp.stage = static_cast<std::int32_t>(index_);
  stamp.time = run_.earlier_time + engine_.progress().time;
  stamp.collisions = run_.earlier_collisions + engine_.progress().counts.collisions;
  if (!start_->interactions.pairs.empty()) stamp.potential_energy = engine_.totals().pair_energy;
  const std::size_t bytes =
      frame.size() * (2 * sizeof(Vec3) + sizeof(double)) + frame.interactions.bonds.size() * sizeof(Bond);
  auto job = [view = stamp, frame = std::move(frame), start = start_,
              physics = physics_](ResultWriter& writer) mutable {
    if (frame.radius.empty()) frame.radius = start->radius;
    view.box = frame.box;
    view.position = frame.position;
    view.velocity = frame.velocity;
    view.radius = frame.radius;
    view.mass = start->mass;
    view.species = start->species;
    view.bonds = frame.interactions.bonds.empty() ? start->interactions.bonds : frame.interactions.bonds;
    view.packing_fraction = packing_fraction(frame);
    view.kinetic_energy = kinetic_energy(view.velocity, view.mass);
    view.potential_energy += potential_energy(view, physics.gravity);
    view.temperature = temperature_of(view.box, physics, view.velocity, view.mass, view.kinetic_energy);
    writer.append_frame(view);
  };
  run_.file->post_frame(std::move(job), bytes);
}

void StageRun::store_events() {
  std::vector<EventRecord> events = engine_.take_events();
  if (events.empty()) return;
  ledger_.stored_events += static_cast<std::int64_t>(events.size());
  const std::size_t bytes = events.size() * sizeof(EventRecord);
  run_.file->post([name = stage_.name,
                   events = std::move(events)](ResultWriter& writer) { writer.append_events(name, events); },
                  bytes);
}

StageResult StageRun::results(const Totals& totals, double run_seconds) {
  const Progress& progress = engine_.progress();
  const std::size_t particles = start_->size();
  const auto collisions = static_cast<double>(progress.counts.collisions);
  StageSummary summary;
  summary.name = stage_.name;
  summary.finished = false;
  summary.time = progress.time;
  summary.collisions = progress.counts.collisions;
  summary.wall_hits = progress.counts.wall_hits;
  summary.kicks = progress.counts.kicks;
  summary.seconds = run_seconds;
  summary.collisions_per_second = run_seconds > 0 ? collisions / run_seconds : 0;
  summary.step_events = progress.counts.step_events;
  const double pair_events = collisions + static_cast<double>(summary.step_events);
  summary.events_per_second = run_seconds > 0 ? pair_events / run_seconds : 0;
  summary.packing_fraction = packing_fraction(*start_) * std::pow(engine_.scale(), start_->box.dimensions);
  if (pair_events > 0)
    summary.mean_free_time = static_cast<double>(particles) * progress.time / (2 * pair_events);
  // Binding can cancel the kinetic energy, so the scale is the sum of the terms' magnitudes.
  if (const double scale = std::abs(ledger_.start_energy - 2 * ledger_.start_binding); scale != 0) {
    summary.energy_change = (total_energy(totals) - ledger_.start_energy) / scale;
  }
  if (physics_.contact_time > 0) summary.contact_time = physics_.contact_time;
  if (stage_.compress && progress.laps > 0) {
    summary.final_compressibility =
        ledger_.drift ? ledger_.drift->last_lap_compressibility : progress.last_lap_compressibility;
  }

  const Thermodynamics thermodynamics(ledger_, mark(), stage_, *start_, physics_);
  thermodynamics.summarize(summary);
  for (const Scalar& scalar : measurements_.scalars()) summary.measured[scalar.name] = scalar.estimate;
  for (std::string& warning : measurements_.warnings()) summary.warnings.push_back(std::move(warning));

  std::vector<Table> tables = measurements_.tables();
  for (Table& table : thermodynamics.tables()) tables.push_back(std::move(table));
  return {std::move(summary), std::move(tables)};
}

void StageRun::enter_in_summary(const StageSummary& summary) {
  run_.summary.stages.resize(index_ + 1);
  run_.summary.stages.back() = summary;
}

StageResult StageRun::report_so_far() {
  const Totals totals = engine_.totals();
  StageResult result = results(totals, seconds());
  const Snapshot snapshot = engine_.snapshot();
  result.summary.final_temperature = temperature_of(
      start_->box, physics_, download(snapshot, snapshot.velocity), start_->mass, totals.kinetic_energy);
  enter_in_summary(result.summary);
  return result;
}

Checkpoint StageRun::checkpoint(State state) const {
  Checkpoint checkpoint;
  checkpoint.ledger = ledger_;
  checkpoint.ledger.seconds = seconds();
  checkpoint.ledger.stored_frames = run_.file ? run_.file->stored_frames() : 0;
  checkpoint.measurements = measurements_.save();
  checkpoint.species_names = start_->species_names;
  checkpoint.species = start_->species;
  checkpoint.state = std::move(state);
  return checkpoint;
}

StageResult StageRun::save_progress() {
  StageResult result = report_so_far();
  if (run_.file) {
    run_.file->store_results(result.tables);
    run_.file->hold_checkpoint(checkpoint(engine_.state()), index_);
    run_.file->flush();
  }
  return result;
}

}  // namespace carom
