// What a stage stores: frames, events, tables and checkpoints.

#include "setup/geometry.hpp"
#include "simulation/scales.hpp"
#include "simulation/stage_run.hpp"
#include "simulation/thermodynamics.hpp"

namespace carom {
namespace {

std::vector<Vec3> download(const Snapshot& snapshot, const Vec3* values) {
  std::vector<Vec3> copy(snapshot.size);
  snapshot.device->download(copy.data(), values, copy.size() * sizeof(Vec3));
  return copy;
}

double potential_energy(const FrameView& frame, Vec3 gravity) {
  double energy = 0;
  for (std::size_t i = 0; i < frame.position.size(); ++i) {
    energy -= frame.mass[i] * dot(gravity, frame.position[i]);
  }
  return energy;
}

/// A frame with no particles, at this point of the stage that follows those in `finished`.
FrameView stamp_of(const Summary& finished, const Progress& progress) {
  FrameView stamp;
  stamp.stage = static_cast<std::int32_t>(finished.stages.size());
  for (const StageSummary& earlier : finished.stages) {
    stamp.time += earlier.time;
    stamp.collisions += earlier.collisions;
  }
  stamp.time += progress.time;
  stamp.collisions += progress.counts.collisions;
  return stamp;
}

}  // namespace

StoredFrame frame_of(const Checkpoint& checkpoint) {
  const FrameView stamp = stamp_of(checkpoint.summary, checkpoint.state.progress);
  StoredFrame frame{stamp.time, stamp.collisions, checkpoint.summary.stages.size(),
                    starting_system_of(checkpoint)};
  const Config config = parse_config({checkpoint.config, "the checkpoint", {}});
  finish_stage(config.stages.at(frame.stage), checkpoint.state, Outcome::paused, frame.system, 1);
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
  }
  store_frame(std::move(frame));
}

void StageRun::store_frame(System frame) {
  const std::size_t bytes = frame.size() * (2 * sizeof(Vec3) + sizeof(double));
  auto job = [view = stamp_of(run_.summary, engine_.progress()), frame = std::move(frame), start = start_,
              physics = physics_](ResultWriter& writer) mutable {
    if (frame.radius.empty()) frame.radius = start->radius;
    view.box = frame.box;
    view.position = frame.position;
    view.velocity = frame.velocity;
    view.radius = frame.radius;
    view.mass = start->mass;
    view.species = start->species;
    view.packing_fraction = packing_fraction(frame);
    view.kinetic_energy = kinetic_energy(view.velocity, view.mass);
    view.potential_energy = potential_energy(view, physics.gravity);
    view.temperature = 2 * view.kinetic_energy / degrees_of_freedom(view.box, physics, frame.size());
    writer.append_frame(view);
  };
  run_.output.post(std::move(job), bytes);
  ++run_.stored_frames;
}

void StageRun::store_events() {
  std::vector<EventRecord> events = engine_.take_events();
  if (events.empty()) return;
  ledger_.stored_events += static_cast<std::int64_t>(events.size());
  const std::size_t bytes = events.size() * sizeof(EventRecord);
  run_.output.post([name = stage_.name,
                    events = std::move(events)](ResultWriter& writer) { writer.append_events(name, events); },
                   bytes);
}

std::pair<StageSummary, std::vector<Table>> StageRun::results(const Totals& totals, double run_seconds) {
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
  summary.collisions_per_second = collisions / summary.seconds;
  summary.packing_fraction = packing_fraction(*start_) * std::pow(engine_.scale(), start_->box.dimensions);
  summary.final_temperature =
      2 * totals.kinetic_energy / degrees_of_freedom(start_->box, physics_, particles);
  if (collisions > 0)
    summary.mean_free_time = static_cast<double>(particles) * progress.time / (2 * collisions);
  if (const double start = ledger_.start_energy; start != 0) {
    summary.energy_change = (totals.kinetic_energy + totals.potential_energy - start) / std::abs(start);
  }
  if (physics_.contact_time > 0) summary.contact_time = physics_.contact_time;
  if (stage_.compress && progress.laps > 0) summary.final_compressibility = progress.last_lap_compressibility;

  const BlockMark now{progress.time, shrinkage(), totals.integrals};
  const Thermodynamics thermodynamics(ledger_, now, start_->box, physics_, particles);
  thermodynamics.summarize(summary);
  for (const Scalar& scalar : measurements_.scalars()) summary.measured[scalar.name] = scalar.estimate;
  for (std::string& warning : measurements_.warnings()) summary.warnings.push_back(std::move(warning));

  std::vector<Table> tables = measurements_.tables();
  tables.push_back(thermodynamics.table());
  return {std::move(summary), std::move(tables)};
}

OutputQueue::Job StageRun::results_job(Summary whole, std::vector<Table> tables) const {
  return [name = stage_.name, whole = std::move(whole), tables = std::move(tables)](ResultWriter& writer) {
    for (const Table& table : tables) writer.write_table(name, table);
    writer.write_summary(whole);
  };
}

std::pair<Summary, OutputQueue::Job> StageRun::results_so_far() {
  auto [stage, tables] = results(engine_.totals(), seconds());
  Summary so_far = run_.summary;
  so_far.stages.push_back(std::move(stage));
  return {so_far, results_job(so_far, std::move(tables))};
}

void StageRun::rewind_result() {
  // One job, so that no commit can fall between its parts.
  run_.output.post([stages = run_.config.stages, index = index_, frames = ledger_.stored_frames,
                    events = ledger_.stored_events,
                    store_results = results_so_far().second](ResultWriter& writer) {
    writer.keep_frames(frames);
    if (stages[index].collision_log) writer.keep_events(stages[index].name, events);
    for (std::size_t later = index + 1; later < stages.size(); ++later)
      writer.remove_stage(stages[later].name);
    store_results(writer);
  });
}

void StageRun::write_checkpoint(State& state) {
  Checkpoint checkpoint{.config = resolved_text(run_.config),
                        .summary = run_.summary,
                        .ledger = ledger_,
                        .measurements = measurements_.save(),
                        .species_names = start_->species_names,
                        .species = start_->species,
                        .state = std::move(state)};
  checkpoint.ledger.seconds = seconds();
  checkpoint.ledger.stored_frames = run_.stored_frames;
  // The result must hold all that the checkpoint counts on, so it goes first.
  run_.output.commit();
  run_.checkpoints.write(checkpoint, run_.output.durable());
  state = std::move(checkpoint.state);
  run_.last_checkpoint = Run::Clock::now();
}

Summary StageRun::save_progress() {
  auto [so_far, job] = results_so_far();
  run_.output.post(std::move(job));
  State state = engine_.state();
  write_checkpoint(state);
  return so_far;
}

}  // namespace carom
