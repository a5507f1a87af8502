// What a stage stores: frames, events, tables and checkpoints.

#include "actions/action.hpp"
#include "engine/captures.hpp"
#include "engine/mobile_ids.hpp"
#include "engine/swings.hpp"
#include "measure/interacting.hpp"
#include "measure/scales.hpp"
#include "setup/geometry.hpp"
#include "setup/open_space.hpp"
#include "simulation/particles.hpp"
#include "simulation/stage_run.hpp"
#include "simulation/thermodynamics.hpp"
#include "simulation/travel.hpp"
#include "simulation/unsettled_warning.hpp"

namespace carom {
namespace {

double potential_energy(const FrameView& frame, const System& start, Vec3 gravity) {
  double energy = 0;
  for (std::size_t i = 0; i < frame.position.size(); ++i) {
    if (!start.is_fixed(i)) energy -= frame.mass[i] * dot(gravity, frame.position[i]);
  }
  return energy;
}

}  // namespace

void StageRun::store_snapshot() {
  const Snapshot snapshot = engine_.snapshot();
  const Vec3 corner = corner_at(stage_, engine_.progress().time);
  System frame = changes_in(snapshot, *start_, corner, physics_.growth_rate != 0 && !shrinks_box(stage_));
  if (shrinks_box(stage_)) shrink_box(snapshot.scale, frame);
  frame.swings = swings_at(physics_, engine_.progress(), start_->swings);
  store_frame(std::move(frame));
}

void StageRun::store_last_frame(const System& system, std::vector<Property> properties) {
  System frame{system.box,
               unwrapped_positions(system),
               {},
               system.velocity,
               system.radius,
               {},
               {},
               {},
               {{}, system.interactions.bonds, {}},
               system.spin,
               {},
               system.obstacles,
               system.swings,
               system.direction};
  if (stage_.swap) {
    frame.mass = system.mass;
    frame.species = system.species;
  }
  store_frame(std::move(frame), std::move(properties));
}

void StageRun::store_frame(System frame, std::vector<Property> properties) {
  if (stage_.measure.crystal) {
    for (Property& property : measurements_.properties(engine_.snapshot()))
      properties.push_back(among_fixed(std::move(property), *start_));
  }
  if (start_->interactions.is_wet()) {
    Interactions bridges{{}, {}, engine_.captures()};
    renumber(bridges, ids_of_mobile(*start_));
    frame.interactions.captures = std::move(bridges.captures);
  }
  FrameView stamp;
  stamp.stage = static_cast<std::int32_t>(index_);
  stamp.time = run_.earlier_time + engine_.progress().time;
  stamp.collisions = run_.earlier_collisions + engine_.progress().counts.collisions;
  if (!start_->interactions.pairs.empty()) stamp.potential_energy = engine_.totals().pair_energy;
  const std::size_t bytes = frame.size() * (2 * sizeof(Vec3) + (1 + properties.size()) * sizeof(double)) +
                            (frame.spin.size() + frame.direction.size()) * sizeof(Vec3) +
                            frame.interactions.bonds.size() * sizeof(Bond);
  auto job = [view = stamp, frame = std::move(frame), properties = std::move(properties), start = start_,
              gravity = stage_.gravity, kind = kind_](ResultWriter& writer) mutable {
    if (frame.radius.empty()) frame.radius = start->radius;
    if (frame.mass.empty()) frame.mass = start->mass;
    if (frame.species.empty()) frame.species = start->species;
    frame.materials = start->materials;
    view.box = frame.box;
    view.position = frame.position;
    if (!kind.is_brownian) view.velocity = frame.velocity;
    view.radius = frame.radius;
    view.mass = frame.mass;
    view.species = frame.species;
    view.swings = frame.swings;
    view.spin = frame.spin.empty() ? start->spin : frame.spin;
    view.direction = frame.direction.empty() ? start->direction : frame.direction;
    view.properties = properties;
    view.obstacles = frame.obstacles;
    view.materials = start->materials;
    view.species_count = start->species_names.size();
    view.bonds = frame.interactions.bonds.empty() ? start->interactions.bonds : frame.interactions.bonds;
    if (frame.interactions.captures) view.captures = *frame.interactions.captures;
    view.packing_fraction = packing_fraction(frame);
    view.kinetic_energy = kind.is_brownian ? std::nan("") : kinetic_energy(frame);
    view.potential_energy += potential_energy(view, *start, gravity);
    view.temperature = measure::temperature_of(kind, frame);
    writer.append_frame(view);
  };
  run_.file->post_frame(std::move(job), bytes);
}

void StageRun::store_events() {
  std::vector<EventRecord> events = engine_.take_events();
  if (events.empty()) return;
  if (kind_.is_brownian) {
    const double unknown = std::nan("");
    for (EventRecord& event : events)
      event.first_velocity = event.second_velocity = {unknown, unknown, unknown};
  }
  ledger_.stored_events += static_cast<std::int64_t>(events.size());
  const std::size_t bytes = events.size() * sizeof(EventRecord);
  run_.file->post([name = stage_.name,
                   events = std::move(events)](ResultWriter& writer) { writer.append_events(name, events); },
                  bytes);
}

StageResult StageRun::results(const Totals& totals, double run_seconds) {
  const Progress& progress = engine_.progress();
  const std::size_t particles = mobile_count(*start_);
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
  // A collision with a fixed particle ends one flight. Averages that began anew have no count of the earlier
  // ones.
  if (pair_events > 0 && (ledger_.marks[0].time == 0 || !start_->has_fixed_species()))
    summary.mean_free_time =
        static_cast<double>(particles) * progress.time / (2 * pair_events - totals.integrals.fixed_hits);
  // Binding can cancel the kinetic energy, so the scale is the sum of the terms' magnitudes.
  if (const double scale = std::abs(ledger_.start_energy - 2 * ledger_.start_binding); scale != 0) {
    summary.energy_change = (total_energy(totals) - ledger_.start_energy) / scale;
  }
  if (physics_.contact_time > 0) summary.contact_time = physics_.contact_time;
  if (stage_.compress && progress.laps > 0 && kind_.flow != Flow::general)
    summary.final_compressibility = progress.last_lap_compressibility + progress.last_lap_surface_share;

  const Interactions& interactions = start_->interactions;
  if (interactions.is_wet() ? measure::has_steps(interactions.pairs) : !interactions.pairs.empty())
    summary.final_pair_energy = totals.pair_energy / static_cast<double>(particles);
  if (physics_.is_rough())
    summary.final_rotational_temperature = 2 * totals.rotational_energy / spin_freedom(*start_);
  if (ledger_.has_energy_budget != 0 && (kind_.exchanges_energy() || kind_.holds_temperature)) {
    summary.energy_put_in = totals.integrals.energy_put_in;
    summary.energy_dissipated = totals.integrals.energy_dissipated;
  }
  if (ledger_.stop.is_met != 0) summary.stop_time = progress.time;

  for (const Scalar& scalar : measurements_.scalars())
    summary.add_measured(scalar.name, scalar.species, scalar.estimate);
  const Thermodynamics thermodynamics(ledger_, mark(), {stage_, physics_, kind_, *start_, open_});
  const StageSummary measured = summary;
  thermodynamics.summarize(summary);
  StageResult result{std::move(summary), measurements_.tables()};
  Table blocks = thermodynamics.table();
  for (const Action* action : actions_of(physics_))
    action->report({stage_, physics_, progress, *start_, blocks, thermodynamics.whole_blocks()}, result);
  free_energy_.report(result);
  if (const std::optional<Unsettled>& why = thermodynamics.unsettled(); why && blocks.rows() > 0) {
    if (std::string warning = unsettled_warning(*why, stage_, result, measured); !warning.empty())
      result.summary.warnings.insert(result.summary.warnings.begin(), std::move(warning));
  }
  result.tables.push_back(std::move(blocks));
  for (std::string& warning : measurements_.warnings()) result.summary.warnings.push_back(std::move(warning));
  return result;
}

void StageRun::describe(const System& system, StageSummary& summary) const {
  summary.final_temperature = measure::temperature_of(kind_, system);
  summary.packing_fraction = packing_fraction(system);
  // A vibrating wall, too, may end the stage away from where it began.
  const double open =
      system.box != start_->box ? OpenSpace(system.box, system.obstacles).share() : open_.volume;
  summary.open_packing_fraction = summary.packing_fraction / open;
  if (ledger_.stop.is_met != 0 && stage_.stop->at_rest) describe_bed(system, stage_.gravity, summary);
  if (system.interactions.is_wet())
    summary.final_bridges = static_cast<std::int64_t>(bridges_of(system, ShellTable(system)).size());
  if (!physics_.is_rough() || physics_.shear_rate == 0) return;
  // The flow's own rotation is no heat.
  double twice_energy = 0;
  for (std::size_t id = 0; id < system.size(); ++id) {
    const Vec3 rim = system.radius[id] * (system.spin[id] + Vec3{0, 0, physics_.shear_rate / 2});
    twice_energy +=
        system.material_of(id).inertia_in(system.box.dimensions) * system.mass[id] * dot(rim, rim);
  }
  summary.final_rotational_temperature = twice_energy / spin_freedom(system);
}

void StageRun::enter_in_summary(const StageSummary& summary) {
  run_.summary.stages.resize(index_ + 1);
  run_.summary.stages.back() = summary;
}

StageResult StageRun::report_so_far() {
  StageResult result = as_stored_ ? StageResult{*as_stored_, {}} : results(engine_.totals(), seconds());
  if (!as_stored_) describe(*present().system, result.summary);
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
  checkpoint.swings = start_->swings;
  checkpoint.handovers = run_.handovers;
  if (state.spins.empty()) checkpoint.idle_spins = start_->spin;
  if (state.swimmers.empty()) checkpoint.idle_directions = start_->direction;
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
