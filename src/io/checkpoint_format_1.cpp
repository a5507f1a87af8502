// Format 1 is only read. It holds structs as they lay in the memory of the program that wrote it, so this
// file has copies of them, which must never change. A list or a text is its count and then its items.

#include <algorithm>

#include "io/checkpoint_format.hpp"
#include "io/summary_json.hpp"

namespace carom::stored {
namespace {

using Triple = std::array<double, 3>;
using Sextet = std::array<double, 6>;

struct Box1 {
  std::int64_t dimensions;
  std::array<std::int64_t, 3> walled;
  Triple length;
};

struct Physics1 {
  Triple gravity;
  double restitution, contact_time, kick_rate, kick_temperature;
  Sextet wall_temperature;
  double growth_rate, held_temperature;
};

struct Integrals1 {
  Sextet virial, kinetic;
  Triple energy_current;
  Sextet wall_impulse;
};

struct Progress1 {
  double lap_length, clock, time, lap_start_time, lap_start_scale, lap_start_speed, last_lap_compressibility,
      quiet_time;
  std::int64_t laps, lap_events, lap_collisions, jammed, collisions, wall_hits, kicks;
  Integrals1 finished;
  std::array<std::array<std::uint64_t, 2>, 21> lap_sums;
};

struct Ledger1 {
  double seconds, start_energy;
  std::int64_t next_frame, stored_frames, stored_events;
  double block_length;
};

struct BlockMark1 {
  double time, shrinkage;
  Integrals1 integrals;
};

struct Flight1 {
  Triple position;
  double time;
  Triple velocity;
  std::uint32_t partner;
  std::int32_t previous;
};

struct Timers1 {
  double last_collision, next_kick;
  std::uint64_t draws;
};

struct Body1 {
  double radius, mass;
};

static_assert(sizeof(Physics1) == 120 && sizeof(Progress1) == 624 && sizeof(BlockMark1) == 184 &&
              sizeof(Flight1) == 64 && sizeof(Timers1) == 24 && sizeof(Body1) == 16);

// `current` gives today's form of each. A member that format 1 lacks keeps its default.

template <class T>
T current(const T& unchanged) {
  return unchanged;
}

Vec3 current(const Triple& old) { return {old[0], old[1], old[2]}; }

Box current(const Box1& old) {
  require(old.dimensions == 2 || old.dimensions == 3, "its box is impossible");
  Box box;
  box.dimensions = static_cast<int>(old.dimensions);
  box.length = current(old.length);
  box.walled = {old.walled[0] != 0, old.walled[1] != 0, old.walled[2] != 0};
  return box;
}

Physics current(const Physics1& old) {
  Physics physics;
  physics.gravity = current(old.gravity);
  physics.restitution = old.restitution;
  physics.contact_time = old.contact_time;
  physics.kick_rate = old.kick_rate;
  physics.kick_temperature = old.kick_temperature;
  physics.wall_temperature = old.wall_temperature;
  physics.growth_rate = old.growth_rate;
  physics.held_temperature = old.held_temperature;
  return physics;
}

Integrals current(const Integrals1& old) {
  Integrals integrals;
  integrals.virial = old.virial;
  integrals.kinetic = old.kinetic;
  integrals.energy_current = current(old.energy_current);
  integrals.wall_impulse = old.wall_impulse;
  return integrals;
}

Progress current(const Progress1& old) {
  Progress progress;
  progress.lap_length = old.lap_length;
  progress.clock = old.clock;
  progress.time = old.time;
  progress.lap_start_time = old.lap_start_time;
  progress.lap_start_scale = old.lap_start_scale;
  progress.lap_start_speed = old.lap_start_speed;
  progress.last_lap_compressibility = old.last_lap_compressibility;
  progress.quiet_time = old.quiet_time;
  progress.laps = old.laps;
  progress.lap_events = old.lap_events;
  progress.lap_collisions = old.lap_collisions;
  progress.jammed = old.jammed;
  progress.counts.collisions = old.collisions;
  progress.counts.wall_hits = old.wall_hits;
  progress.counts.kicks = old.kicks;
  progress.finished = current(old.finished);
  std::ranges::copy(old.lap_sums, progress.lap_sums.begin());
  return progress;
}

StageLedger current(const Ledger1& old) {
  StageLedger ledger;
  ledger.seconds = old.seconds;
  ledger.start_energy = old.start_energy;
  ledger.next_frame = old.next_frame;
  ledger.stored_frames = old.stored_frames;
  ledger.stored_events = old.stored_events;
  ledger.block_length = old.block_length;
  return ledger;
}

BlockMark current(const BlockMark1& old) {
  BlockMark mark;
  mark.time = old.time;
  mark.shrinkage = old.shrinkage;
  mark.integrals = current(old.integrals);
  return mark;
}

Flight current(const Flight1& old) {
  return {current(old.position), old.time, current(old.velocity), {old.partner}, old.previous};
}

Timers current(const Timers1& old) { return {old.last_collision, old.next_kick, old.draws}; }

Body current(const Body1& old) { return {old.radius, old.mass}; }

/// Of items that take at least `item_size` bytes each.
std::size_t take_count(Cursor& body, std::size_t item_size) {
  const auto count = body.take<std::uint64_t>();
  require(count <= body.left() / item_size, "it is cut short");
  return count;
}

template <class Old, class New>
void take_list(Cursor& body, std::vector<New>& list) {
  list.resize(take_count(body, sizeof(Old)));
  for (New& item : list) item = current(body.take<Old>());
}

}  // namespace

Checkpoint decode_format_1(Cursor body) {
  Checkpoint checkpoint;
  checkpoint.config = body.take_text();
  checkpoint.summary = summary_from_json(body.take_text());
  checkpoint.ledger = current(body.take<Ledger1>());
  take_list<BlockMark1>(body, checkpoint.ledger.marks);
  take_list<std::uint64_t>(body, checkpoint.measurements);
  checkpoint.species_names.resize(take_count(body, sizeof(std::uint64_t)));
  for (std::string& name : checkpoint.species_names) name = body.take_text();
  take_list<std::int32_t>(body, checkpoint.species);

  State& state = checkpoint.state;
  state.box = current(body.take<Box1>());
  state.physics = current(body.take<Physics1>());
  state.seed = body.take<std::uint64_t>();
  state.stream = body.take<std::uint32_t>();
  state.progress = current(body.take<Progress1>());
  take_list<Flight1>(body, state.flights);
  take_list<Timers1>(body, state.timers);
  take_list<std::array<std::int32_t, 3>>(body, state.wraps);
  take_list<Body1>(body, state.bodies);
  require(body.left() == 0, "it has bytes to spare");
  return checkpoint;
}

}  // namespace carom::stored
