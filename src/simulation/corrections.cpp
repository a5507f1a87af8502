#include "simulation/corrections.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/mobile_momentum.hpp"
#include "engine/stage_rules.hpp"
#include "measure/descriptor.hpp"
#include "measure/scales.hpp"
#include "measure/start_flow.hpp"
#include "measure/thermal_motion.hpp"
#include "simulation/stage_plan.hpp"

namespace carom {
namespace {

/// The flights that have ended in this lap are gone, so the ends of their way stand for them.
void begin_height_integrals(State& state) {
  const Rules<> rules = rules_of(state);
  for (std::size_t id = 0; id < state.flights.size(); ++id) {
    const Flight& flight = state.flights[id];
    const double height = (state.wanders[id].lap_start_position.y + flight.position.y) / 2;
    state.height_integrals.push_back(
        std::llrint(height * (flight.time - rules.lap_length) / height_quantum(rules)));
  }
}

/// Format 1 kept no account of the drift. Where the averages go on, nothing has changed its velocity.
void open_drift_account(const StageKind& kind, const System& system, StageLedger& ledger) {
  if (ledger.drift || kind.deforms || kind.drift_of({1, 1, 1}) == Vec3{}) return;
  const Vec3 drift = kind.drift_of(measure::mean_velocity(system));
  const double mass = mobile_momentum(system).mass;
  ledger.drift = {drift, kind.freedom * measure::temperature_of(kind, system)};
  for (BlockMark& mark : ledger.marks) {
    const Tensor carried = measure::carried_by_drift(kind, mass, drift, mark.time);
    for (int k = 0; k < 6; ++k) mark.integrals.kinetic[k] -= carried[k];
  }
}

}  // namespace

Corrections correct_rules(const StageConfig& stage, const System& system, Checkpoint& checkpoint) {
  StageLedger& ledger = checkpoint.ledger;
  if (ledger.revision >= rules_revision) return {};
  ledger.revision = rules_revision;
  State& state = checkpoint.state;
  Physics& physics = state.physics;
  // In a box that deforms, the flights have the box's own flow in them.
  if (!physics.has_flow()) ledger.start_flow = measure::find_flow(system);
  const StageKind kind = kind_of(stage, physics, system, ledger.start_flow);

  std::vector<std::string> rules;
  for (const Action* action : actions_of(physics)) {
    if (std::string rule = action->correct(physics); !rule.empty()) rules.push_back(std::move(rule));
  }
  if (physics.roughness.rubs() ||
      physics.any_wall([](const WallPhysics& wall) { return wall.roughness.rubs(); })) {
    if (physics.contact_time == 0)
      physics.contact_time = contact_time_of(stage, kind, Scales(system, physics));
    rules.emplace_back("the TC rule suspends friction's losses too");
  }
  if (follows_sheared_paths(stage) && state.wanders.size() == state.flights.size()) {
    begin_height_integrals(state);
    rules.emplace_back("displacements under shear are exact");
  }
  const bool flows = kind.flow != Flow::none || kind.fall != Vec3{};
  if (flows) rules.emplace_back("a mean flow is no heat");
  if (kind.has_surfaces) rules.emplace_back("pressures include the surfaces' impulses");
  if (kind.shaker_period > 0) rules.emplace_back("samples visit every phase of the vibration");
  const bool restarts_averages =
      !rules.empty() && (flows || kind.has_surfaces || kind.holds_temperature || kind.changes_volume);
  if (!restarts_averages) open_drift_account(kind, system, ledger);
  if (rules.empty()) return {};

  const MeasureConfig& asked = stage.measure;
  const bool has_stresses = any_needs(asked, &measure::Needs::stresses);
  const bool has_velocities =
      any_needs(asked, &measure::Needs::heat) || any_needs(asked, &measure::Needs::past_velocities);
  const bool has_displacements = any_needs(asked, &measure::Needs::paths);
  // Their default schedules follow from whether the gas cools freely.
  const bool changes_pace = kind.dissipates && (kind.holds_temperature || kind.fall != Vec3{});
  Corrections corrections{
      restarts_averages,
      asked != MeasureConfig{} &&
          (kind.shaker_period > 0 || kind.holds_pressure || changes_pace ||
           (flows && (has_velocities || has_displacements)) || (kind.has_surfaces && has_stresses)),
      fmt::format("from time {:.9g} under corrected rules: {}", state.progress.time, fmt::join(rules, "; "))};
  if (restarts_averages)
    corrections.notice += fmt::format(". Its averages{} begin anew there",
                                      corrections.restarts_measurements ? " and measurements" : "");
  return corrections;
}

}  // namespace carom
