#pragma once

#include <string_view>
#include <tuple>

#include "io/checkpoint.hpp"

// The sections at the top of a checkpoint, and those of the public structs. Other structs list their own: see
// base/sections.hpp.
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

constexpr auto sections_of(const Box*) {
  return std::tuple{Section("dimensions", &Box::dimensions), Section("length", &Box::length),
                    Section("walled", &Box::walled), Section("tilt", &Box::tilt),
                    Section("container", &Box::container)};
}

constexpr auto sections_of(const PairPotential*) {
  return std::tuple{Section("first", &PairPotential::first), Section("second", &PairPotential::second),
                    Section("core", &PairPotential::core), Section("steps", &PairPotential::steps),
                    Section("is_wet", &PairPotential::is_wet)};
}

constexpr auto sections_of(const Interactions*) {
  return std::tuple{Section("pairs", &Interactions::pairs), Section("bonds", &Interactions::bonds),
                    Section("captures", &Interactions::captures)};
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
  visit("fixed_bonds", state.fixed_bonds);
  visit("tethers", state.tethers);
  visit("wanders", state.wanders);
  visit("origins", state.origins);
  visit("height_integrals", state.height_integrals);
  visit("drives", state.drives);
  visit("masses", state.masses);
  visit("swimmers", state.swimmers);
  visit("idle_directions", checkpoint.idle_directions);
  visit("idle_spins", checkpoint.idle_spins);
  visit("swings", checkpoint.swings);
  visit("handovers", checkpoint.handovers);
  for_each_side_array(state, visit);
}

// These are stored as they lie in memory. New state of a particle goes into a side array.
static_assert(sizeof(Flight) == 64 && sizeof(Body) == 16 && sizeof(Wraps) == 12 && sizeof(Timers) == 24 &&
              sizeof(PairEnergy) == 8);
static_assert(sizeof(Step) == 16 && sizeof(Bond) == 24 && sizeof(Capture) == 12 && sizeof(FixedBond) == 32 &&
              sizeof(Tether) == 48);
static_assert(sizeof(Spin) == 32 && sizeof(Wander) == 48 && sizeof(FixedParticle) == 48 &&
              sizeof(PairRestitution) == 16 && sizeof(WallPhysics) == 64 && sizeof(Swing) == 24 &&
              sizeof(Swimmer) == 40);

}  // namespace carom::stored
