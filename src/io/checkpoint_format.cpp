// Every format keeps this envelope: a mark, the format's number, a body, and a CRC-32 of all that. The three
// numbers take eight bytes each.

#include "io/checkpoint_format.hpp"

#include <algorithm>

#include "io/sound_interactions.hpp"

namespace carom {
namespace {

using stored::require;

constexpr std::uint64_t checkpoint_mark = 0x50434D4F52414389;  // "\x89CAROMCP"

void validate(const Checkpoint& checkpoint) {
  const State& state = checkpoint.state;
  const StageLedger& ledger = checkpoint.ledger;
  const std::size_t n = state.flights.size();
  bool fit = n > 0 && state.bodies.size() == n && checkpoint.species.size() == n + state.fixed.size() &&
             (checkpoint.idle_spins.empty() || checkpoint.idle_spins.size() == checkpoint.species.size());
  const auto may_be_empty = [&](const char*, const auto& array) {
    fit &= array.empty() || array.size() == n;
  };
  fit &= checkpoint.idle_directions.empty() || checkpoint.idle_directions.size() == checkpoint.species.size();
  may_be_empty("wraps", state.wraps);
  may_be_empty("masses", state.masses);
  may_be_empty("swimmers", state.swimmers);
  may_be_empty("species", state.species);
  for_each_side_array(state, may_be_empty);
  require(fit, "its lists of particles differ in length");
  std::vector<std::int32_t> mobile_species;
  auto fixed = state.fixed.begin();
  for (std::int32_t id = 0; id < std::ssize(checkpoint.species); ++id) {
    require(static_cast<std::size_t>(checkpoint.species[id]) < checkpoint.species_names.size(),
            "a particle is impossible");
    if (fixed != state.fixed.end() && fixed->id == id) {
      ++fixed;
    } else {
      mobile_species.push_back(checkpoint.species[id]);
    }
  }
  require(fixed == state.fixed.end(), "a fixed particle is impossible");
  for (std::size_t i = 0; i < n; ++i) {
    const Flight& flight = state.flights[i];
    require(std::isfinite(norm(flight.position) + norm(flight.velocity) + flight.time) &&
                state.bodies[i].radius > 0 && state.bodies[i].mass > 0 &&
                (!flight.partner.is_particle() || flight.partner.index() < n),
            "a particle is impossible");
  }
  const Interactions& interactions = state.interactions;
  require(are_sound(interactions, mobile_species, checkpoint.species_names.size()) &&
              (state.species == mobile_species || (state.species.empty() && interactions.plain())),
          "its steps or bonds are impossible");
  require(std::ranges::all_of(state.pair_energies,
                              [](const PairEnergy& own) { return std::isfinite(own.value); }),
          "a pair energy is impossible");
  require((state.box.dimensions == 2 || state.box.dimensions == 3) && state.box.volume() > 0 &&
              state.progress.lap_length > 0,
          "its box or clock is impossible");
  require(ledger.block_length > 0 && !ledger.marks.empty() &&
              std::min({ledger.next_frame, ledger.stored_frames, ledger.stored_events}) >= 0,
          "its counts are impossible");
  const std::int64_t coordinate = ledger.start_flow.coordinate;
  require(coordinate >= 0 &&
              (coordinate < state.box.dimensions || (coordinate == 3 && state.box.container.exists())),
          "its flow is impossible");
}

}  // namespace

void encode_checkpoint(const Checkpoint& checkpoint, const std::function<void(Bytes)>& sink) {
  std::uint64_t sum = 0;
  const stored::Sink summed = [&](Bytes bytes) {
    sum = checksum(bytes, sum);
    sink(bytes);
  };
  summed(bytes_of(checkpoint_mark));
  summed(bytes_of(checkpoint_format));
  stored::encode_format_2(checkpoint, summed);
  sink(bytes_of(sum));
}

Checkpoint decode_checkpoint(Bytes bytes, const std::string& name) {
  constexpr std::size_t word = sizeof(std::uint64_t);
  require(bytes.size() >= 3 * word, "it is cut short");
  const Bytes covered = bytes.first(bytes.size() - word);
  stored::Cursor body(covered);
  require(body.take<std::uint64_t>() == checkpoint_mark, "it does not start as a checkpoint does");
  require(stored::Cursor(bytes.last(word)).take<std::uint64_t>() == checksum(covered),
          "its checksum is wrong");
  const auto format = body.take<std::uint64_t>();
  require(format > 0, "it has no format");
  if (format > checkpoint_format) {
    throw InputError(name + " has checkpoint format " + std::to_string(format) +
                     ", and Carom " CAROM_VERSION " reads formats up to " +
                     std::to_string(checkpoint_format) + ": use a newer Carom");
  }
  Checkpoint checkpoint = format == 1 ? stored::decode_format_1(body) : stored::decode_format_2(body, name);
  validate(checkpoint);
  return checkpoint;
}

}  // namespace carom
