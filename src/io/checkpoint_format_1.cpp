// Format 1 is only read. It holds structs as they lay in the memory of the program that wrote it, so the
// order and the stored types here must never change. A list or a text is its count and then its items.
// A member that format 1 lacks keeps its default.

#include "io/checkpoint_format.hpp"
#include "io/summary_json.hpp"

namespace carom::stored {
namespace {

using Sextet = std::array<double, 6>;
static_assert(sizeof(Vec3) == 24 && sizeof(Wraps) == 12 && sizeof(WideSum) == 16);

/// Gives each of these members the next value, which is stored as an `Old`.
template <class Old, class... Members>
void take(Cursor& body, Members&... members) {
  ((members = body.take<Old>()), ...);
}

void take_item(Cursor& body, std::integral auto& number) {
  take<std::decay_t<decltype(number)>>(body, number);
}
void take_item(Cursor& body, Wraps& wraps) { take<Wraps>(body, wraps); }
void take_item(Cursor& body, std::string& text) { text = body.take_text(); }
void take_item(Cursor& body, Body& one) { take<double>(body, one.radius, one.mass); }

void take_item(Cursor& body, Box& box) {
  const auto dimensions = body.take<std::int64_t>();
  require(dimensions == 2 || dimensions == 3, "its box is impossible");
  box.dimensions = static_cast<int>(dimensions);
  for (bool& is_walled : box.walled) is_walled = body.take<std::int64_t>() != 0;
  take<Vec3>(body, box.length);
}

void take_item(Cursor& body, Physics& physics) {
  take<Vec3>(body, physics.gravity);
  take<double>(body, physics.restitution, physics.contact_time, physics.kicks.rate,
               physics.kicks.temperature);
  take<Sextet>(body, physics.wall_temperature);
  take<double>(body, physics.growth_rate, physics.held_temperature);
}

void take_item(Cursor& body, Integrals& integrals) {
  take<Sextet>(body, integrals.virial, integrals.kinetic);
  take<Vec3>(body, integrals.energy_current);
  take<Sextet>(body, integrals.wall_impulse);
}

void take_item(Cursor& body, Progress& progress) {
  take<double>(body, progress.lap_length, progress.clock, progress.time, progress.lap_start_time,
               progress.lap_start_scale, progress.lap_start_speed, progress.last_lap_compressibility,
               progress.quiet_time);
  take<std::int64_t>(body, progress.laps, progress.lap_events, progress.lap_collisions, progress.jammed,
                     progress.counts.collisions, progress.counts.wall_hits, progress.counts.kicks);
  take_item(body, progress.finished);
  for (WideSum& sum : std::span(progress.lap_sums).first<21>()) take<WideSum>(body, sum);
}

void take_item(Cursor& body, BlockMark& mark) {
  take<double>(body, mark.time, mark.shrinkage);
  take_item(body, mark.integrals);
}

void take_item(Cursor& body, Flight& flight) {
  take<Vec3>(body, flight.position);
  take<double>(body, flight.time);
  take<Vec3>(body, flight.velocity);
  take<std::uint32_t>(body, flight.partner.code);
  take<std::int32_t>(body, flight.previous);
}

void take_item(Cursor& body, Timers& timers) {
  take<double>(body, timers.last_collision, timers.next_kick);
  take<std::uint64_t>(body, timers.draws);
}

/// Of items that are stored in at least `item_bytes` each.
template <class Item>
void take_list(Cursor& body, std::vector<Item>& list, std::size_t item_bytes) {
  const auto count = body.take<std::uint64_t>();
  require(count <= body.left() / item_bytes, "it is cut short");
  list.resize(count);
  for (Item& item : list) take_item(body, item);
}

}  // namespace

Checkpoint decode_format_1(Cursor body) {
  Checkpoint checkpoint;
  checkpoint.config = body.take_text();
  checkpoint.summary = summary_from_json(body.take_text());

  StageLedger& ledger = checkpoint.ledger;
  take<double>(body, ledger.seconds, ledger.start_energy);
  take<std::int64_t>(body, ledger.next_frame, ledger.stored_frames, ledger.stored_events);
  take<double>(body, ledger.block_length);
  take_list(body, ledger.marks, 184);
  take_list(body, checkpoint.measurements, 8);
  take_list(body, checkpoint.species_names, 8);
  take_list(body, checkpoint.species, 4);

  State& state = checkpoint.state;
  take_item(body, state.box);
  take_item(body, state.physics);
  take<std::uint64_t>(body, state.seed);
  take<std::uint32_t>(body, state.stream);
  take_item(body, state.progress);
  take_list(body, state.flights, 64);
  take_list(body, state.timers, 24);
  take_list(body, state.wraps, 12);
  take_list(body, state.bodies, 16);
  require(body.left() == 0, "it has bytes to spare");
  return checkpoint;
}

}  // namespace carom::stored
