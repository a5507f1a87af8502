#pragma once

#include <string_view>
#include <tuple>

#include "io/checkpoint.hpp"

// What a checkpoint stores: one section for each member listed here. To store a new member, give it a line.
// Names, types and default values are part of the format, and may never change.
//
// A member that has its default value is left out, so an older Carom can continue any run that does not use
// the newer state. It refuses a section that it does not know, unless the name begins with "note_": those are
// for what no trajectory or average depends on.

namespace carom::stored {

inline constexpr std::string_view note_prefix = "note_";

/// Sections that earlier releases wrote and that nothing needs any more. They are passed over.
inline constexpr std::array<std::string_view, 6> retired{"progress.volume_integral",
                                                         "progress.window_collisions",
                                                         "ledger.marks.volume_integral",
                                                         "ledger.drift.carried",
                                                         "ledger.drift.last_lap_compressibility",
                                                         "ledger.at_last_collision"};

template <class Struct, class Value>
struct Section {
  constexpr Section(const char* its_name, Value Struct::*its_member) : name(its_name), member(its_member) {}

  const char* name;
  Value Struct::*member;
};

constexpr auto sections_of(const EventCounts*) {
  return std::tuple{Section("collisions", &EventCounts::collisions),
                    Section("wall_hits", &EventCounts::wall_hits), Section("kicks", &EventCounts::kicks),
                    Section("step_events", &EventCounts::step_events)};
}

constexpr auto sections_of(const Integrals*) {
  return std::tuple{Section("virial", &Integrals::virial),
                    Section("kinetic", &Integrals::kinetic),
                    Section("energy_current", &Integrals::energy_current),
                    Section("wall_impulse", &Integrals::wall_impulse),
                    Section("pair_energy", &Integrals::pair_energy),
                    Section("energy_put_in", &Integrals::energy_put_in),
                    Section("energy_dissipated", &Integrals::energy_dissipated),
                    Section("rotational_energy", &Integrals::rotational_energy),
                    Section("container_impulse", &Integrals::container_impulse),
                    Section("surface_impulse", &Integrals::surface_impulse),
                    Section("surface_virial", &Integrals::surface_virial),
                    Section("fixed_hits", &Integrals::fixed_hits)};
}

constexpr auto sections_of(const VolumeIntegrals*) {
  return std::tuple{Section("inverse_volume", &VolumeIntegrals::inverse_volume),
                    Section("virial", &VolumeIntegrals::virial)};
}

constexpr auto sections_of(const Tilt*) {
  return std::tuple{Section("xy", &Tilt::xy), Section("xz", &Tilt::xz), Section("yz", &Tilt::yz)};
}

constexpr auto sections_of(const Edges*) {
  return std::tuple{Section("length", &Edges::length), Section("tilt", &Edges::tilt)};
}

constexpr auto sections_of(const Container*) {
  return std::tuple{Section("shape", &Container::shape), Section("axis", &Container::axis),
                    Section("diameter", &Container::diameter)};
}

constexpr auto sections_of(const Obstacle*) {
  return std::tuple{Section("shape", &Obstacle::shape), Section("centre", &Obstacle::centre),
                    Section("direction", &Obstacle::direction), Section("radius", &Obstacle::radius)};
}

constexpr auto sections_of(const Material*) {
  return std::tuple{Section("inertia", &Material::inertia), Section("fixed", &Material::fixed)};
}

constexpr auto sections_of(const Roughness*) {
  return std::tuple{Section("tangential_restitution", &Roughness::tangential_restitution),
                    Section("friction", &Roughness::friction)};
}

constexpr auto sections_of(const Barostat*) {
  return std::tuple{Section("pressure", &Barostat::pressure), Section("every", &Barostat::every),
                    Section("response_time", &Barostat::response_time), Section("axes", &Barostat::axes)};
}

constexpr auto sections_of(const Swaps*) {
  return std::tuple{Section("every", &Swaps::every), Section("passes", &Swaps::passes)};
}

constexpr auto sections_of(const Box*) {
  return std::tuple{Section("dimensions", &Box::dimensions), Section("length", &Box::length),
                    Section("walled", &Box::walled), Section("tilt", &Box::tilt),
                    Section("container", &Box::container)};
}

constexpr auto sections_of(const Physics*) {
  return std::tuple{Section("gravity", &Physics::gravity),
                    Section("restitution", &Physics::restitution),
                    Section("contact_time", &Physics::contact_time),
                    Section("kick_rate", &Physics::kick_rate),
                    Section("kick_temperature", &Physics::kick_temperature),
                    Section("wall_temperature", &Physics::wall_temperature),
                    Section("growth_rate", &Physics::growth_rate),
                    Section("held_temperature", &Physics::held_temperature),
                    Section("kick_temperature_slope", &Physics::kick_temperature_slope),
                    Section("roughness", &Physics::roughness),
                    Section("walls", &Physics::walls),
                    Section("shear_rate", &Physics::shear_rate),
                    Section("stretching", &Physics::stretching),
                    Section("barostat", &Physics::barostat),
                    Section("swaps", &Physics::swaps)};
}

constexpr auto sections_of(const PairPotential*) {
  return std::tuple{Section("first", &PairPotential::first), Section("second", &PairPotential::second),
                    Section("core", &PairPotential::core), Section("steps", &PairPotential::steps)};
}

constexpr auto sections_of(const Interactions*) {
  return std::tuple{Section("pairs", &Interactions::pairs), Section("bonds", &Interactions::bonds),
                    Section("captures", &Interactions::captures)};
}

constexpr auto sections_of(const Progress*) {
  return std::tuple{Section("lap_length", &Progress::lap_length),
                    Section("clock", &Progress::clock),
                    Section("time", &Progress::time),
                    Section("lap_start_time", &Progress::lap_start_time),
                    Section("lap_start_scale", &Progress::lap_start_scale),
                    Section("lap_start_speed", &Progress::lap_start_speed),
                    Section("last_lap_compressibility", &Progress::last_lap_compressibility),
                    Section("last_lap_surface_share", &Progress::last_lap_surface_share),
                    Section("quiet_time", &Progress::quiet_time),
                    Section("laps", &Progress::laps),
                    Section("lap_events", &Progress::lap_events),
                    Section("lap_collisions", &Progress::lap_collisions),
                    Section("lap_events_allowed", &Progress::lap_events_allowed),
                    Section("jammed", &Progress::jammed),
                    Section("counts", &Progress::counts),
                    Section("finished", &Progress::finished),
                    Section("lap_sums", &Progress::lap_sums),
                    Section("lap_remainders", &Progress::lap_remainders),
                    Section("laps_without_growth", &Progress::laps_without_growth),
                    Section("frozen", &Progress::frozen),
                    Section("lap_start_rim_speed", &Progress::lap_start_rim_speed),
                    Section("lap_start_edges", &Progress::lap_start_edges),
                    Section("stretching", &Progress::stretching),
                    Section("wall_phases", &Progress::wall_phases),
                    Section("by_volume", &Progress::by_volume),
                    Section("barostat_windows", &Progress::barostat_windows),
                    Section("window_time", &Progress::window_time),
                    Section("window_start_counts", &Progress::window_start_counts),
                    Section("window_temperature", &Progress::window_temperature),
                    Section("window_stress", &Progress::window_stress),
                    Section("stiffness", &Progress::stiffness),
                    Section("stiffness_windows", &Progress::stiffness_windows),
                    Section("swap_windows", &Progress::swap_windows),
                    Section("swap_attempts", &Progress::swap_attempts),
                    Section("swaps_accepted", &Progress::swaps_accepted)};
}

constexpr auto sections_of(const BlockMark*) {
  return std::tuple{Section("time", &BlockMark::time), Section("shrinkage", &BlockMark::shrinkage),
                    Section("integrals", &BlockMark::integrals), Section("length", &BlockMark::length),
                    Section("by_volume", &BlockMark::by_volume)};
}

constexpr auto sections_of(const DriftLedger*) {
  return std::tuple{Section("velocity", &DriftLedger::velocity),
                    Section("thermal_at_mark", &DriftLedger::thermal_at_mark)};
}

constexpr auto sections_of(const StartFlow*) {
  return std::tuple{Section("drifts", &StartFlow::drifts), Section("layers", &StartFlow::layers),
                    Section("coordinate", &StartFlow::coordinate)};
}

constexpr auto sections_of(const HeatSamples*) {
  return std::tuple{Section("first_interval", &HeatSamples::first_interval),
                    Section("next_time", &HeatSamples::next_time), Section("time", &HeatSamples::time),
                    Section("latest", &HeatSamples::latest), Section("integral", &HeatSamples::integral)};
}

constexpr auto sections_of(const Prospects*) {
  return std::tuple{Section("time", &Prospects::time), Section("counts", &Prospects::counts),
                    Section("halts", &Prospects::halts), Section("most_solid", &Prospects::most_solid),
                    Section("tests_at_record", &Prospects::tests_at_record)};
}

constexpr auto sections_of(const StageLedger*) {
  return std::tuple{Section("note_seconds", &StageLedger::seconds),
                    Section("start_energy", &StageLedger::start_energy),
                    Section("next_frame", &StageLedger::next_frame),
                    Section("stored_frames", &StageLedger::stored_frames),
                    Section("stored_events", &StageLedger::stored_events),
                    Section("block_length", &StageLedger::block_length),
                    Section("marks", &StageLedger::marks),
                    Section("drift", &StageLedger::drift),
                    Section("start_binding", &StageLedger::start_binding),
                    Section("prospects", &StageLedger::prospects),
                    Section("stop_tests", &StageLedger::stop_tests),
                    Section("has_energy_budget", &StageLedger::has_energy_budget),
                    Section("has_met_stop", &StageLedger::has_met_stop),
                    Section("start_flow", &StageLedger::start_flow),
                    Section("heat", &StageLedger::heat),
                    Section("note_revision", &StageLedger::revision)};
}

/// Calls `visit(name, member)` for each section at the top of a checkpoint. The members of its state are
/// among them, so that the large arrays go to the file without being copied.
template <class AnyCheckpoint, class Visit>
void for_each_top_section(AnyCheckpoint& checkpoint, const Visit& visit) {
  visit("config", checkpoint.config);
  visit("summary", checkpoint.summary);
  visit("ledger", checkpoint.ledger);
  visit("measurements", checkpoint.measurements);
  visit("species_names", checkpoint.species_names);
  visit("species", checkpoint.species);
  auto& state = checkpoint.state;
  visit("box", state.box);
  visit("physics", state.physics);
  visit("seed", state.seed);
  visit("stream", state.stream);
  visit("progress", state.progress);
  visit("flights", state.flights);
  visit("wraps", state.wraps);
  visit("bodies", state.bodies);
  visit("interacting_species", state.species);
  visit("interactions", state.interactions);
  visit("materials", state.materials);
  visit("restitutions", state.restitutions);
  visit("obstacles", state.obstacles);
  visit("fixed", state.fixed);
  visit("wanders", state.wanders);
  visit("origins", state.origins);
  visit("height_integrals", state.height_integrals);
  visit("idle_spins", checkpoint.idle_spins);
  visit("swings", checkpoint.swings);
  for_each_side_array(state, visit);
}

// These are stored as they lie in memory. New state of a particle goes into a side array.
static_assert(sizeof(Flight) == 64 && sizeof(Body) == 16 && sizeof(Wraps) == 12 && sizeof(Timers) == 24 &&
              sizeof(PairEnergy) == 8);
static_assert(sizeof(Step) == 16 && sizeof(Bond) == 24 && sizeof(Capture) == 12);
static_assert(sizeof(Spin) == 32 && sizeof(Wander) == 48 && sizeof(FixedParticle) == 48 &&
              sizeof(PairRestitution) == 16 && sizeof(WallPhysics) == 64 && sizeof(Swing) == 24);

}  // namespace carom::stored
