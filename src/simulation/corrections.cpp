#include "simulation/corrections.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/barostat.hpp"
#include "measure/descriptor.hpp"
#include "measure/start_flow.hpp"
#include "simulation/scales.hpp"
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
  if (physics.barostat.every > 0) {
    // The windows must keep their length, since the lap is laid out for it.
    physics.barostat.response_time = physics.barostat.every * barostat_windows_per_response;
    rules.push_back(fmt::format("the barostat samples the isobaric ensemble, with a response time of {:.3g}",
                                physics.barostat.response_time));
  }
  if (kind.holds_temperature) rules.emplace_back("kT is held about the centre of mass");
  if (physics.roughness.rubs() ||
      physics.any_wall([](const WallPhysics& wall) { return wall.roughness.rubs(); })) {
    if (physics.contact_time == 0)
      physics.contact_time = contact_time_of(stage, kind, Scales(system, physics));
    rules.emplace_back("the TC rule suspends friction too");
  }
  if (follows_sheared_paths(stage) && state.wanders.size() == state.flights.size()) {
    begin_height_integrals(state);
    rules.emplace_back("displacements under shear are exact");
  }
  const bool flows = kind.flow != Flow::none || kind.fall != Vec3{};
  if (flows) rules.emplace_back("a mean flow is no heat");
  if (kind.has_surfaces) rules.emplace_back("pressures include the surfaces' impulses");
  if (kind.shaker_period > 0) rules.emplace_back("samples visit every phase of the vibration");
  if (rules.empty()) return {};

  const MeasureConfig& asked = stage.measure;
  const bool has_stresses = any_needs(asked, &measure::Needs::stresses);
  const bool has_velocities =
      any_needs(asked, &measure::Needs::heat) || any_needs(asked, &measure::Needs::past_velocities);
  const bool has_displacements = any_needs(asked, &measure::Needs::paths);
  // Their default schedules follow from whether the gas cools freely.
  const bool changes_pace = kind.dissipates && (kind.holds_temperature || kind.fall != Vec3{});
  Corrections corrections{
      flows || kind.has_surfaces || kind.holds_temperature || kind.changes_volume,
      asked != MeasureConfig{} &&
          (kind.shaker_period > 0 || changes_pace || (flows && (has_velocities || has_displacements)) ||
           (kind.has_surfaces && has_stresses)),
      fmt::format("from time {:.9g} under corrected rules: {}", state.progress.time, fmt::join(rules, "; "))};
  if (corrections.restarts_averages)
    corrections.notice += fmt::format(". Its averages{} begin anew there",
                                      corrections.restarts_measurements ? " and measurements" : "");
  return corrections;
}

}  // namespace carom
