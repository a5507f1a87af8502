// A checkpoint is a mark, the format, the fields in the order of `transfer`, and a CRC-32 of all that.
// Numbers are little-endian, and a list or text is its length and then its items. Every format keeps this
// envelope.

#include <algorithm>
#include <bit>
#include <cstring>

#include "carom/errors.hpp"
#include "io/checkpoint.hpp"
#include "io/summary_json.hpp"

namespace carom {
namespace {

constexpr std::uint64_t mark = 0x50434D4F52414389;  // "\x89CAROMCP"

static_assert(std::endian::native == std::endian::little);
// These are stored as they lie in memory. A change to any of them needs a new format.
static_assert(sizeof(Physics) == 120 && sizeof(Progress) == 624 && sizeof(BlockMark) == 184 &&
              sizeof(Flight) == 64 && sizeof(Timers) == 24 && sizeof(Wraps) == 12 && sizeof(Body) == 16);

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

class Encoder {
 public:
  explicit Encoder(const std::function<void(Bytes)>& sink) : sink_(sink) {}

  void operator()(const Plain auto& value) { put(bytes_of(value)); }
  void operator()(const Summary& summary) { (*this)(to_json(summary)); }
  void operator()(const Box& box) {
    (*this)(std::array<std::int64_t, 4>{box.dimensions, box.walled[0], box.walled[1], box.walled[2]});
    (*this)(box.length);
  }
  template <std::ranges::contiguous_range List>
  requires(!Plain<List>) void operator()(const List& list) {
    (*this)(std::uint64_t{list.size()});
    if constexpr (Plain<typename List::value_type>) {
      put(std::as_bytes(std::span(list)));
    } else {
      for (const auto& item : list) (*this)(item);
    }
  }

  void seal() { sink_(bytes_of(sum_)); }

 private:
  void put(Bytes bytes) {
    sum_ = checksum(bytes, sum_);
    sink_(bytes);
  }

  const std::function<void(Bytes)>& sink_;
  std::uint64_t sum_ = 0;
};

void require(bool condition, const char* otherwise) {
  if (!condition) throw RunError(otherwise);
}

class Decoder {
 public:
  explicit Decoder(Bytes bytes) : rest_(bytes) {}

  template <class T>
  T take() {
    T value{};
    (*this)(value);
    return value;
  }

  void operator()(Plain auto& value) { get(&value, sizeof value); }
  void operator()(Summary& summary) { summary = summary_from_json(take<std::string>()); }
  void operator()(Box& box) {
    const auto shape = take<std::array<std::int64_t, 4>>();
    require(shape[0] == 2 || shape[0] == 3, "its box is impossible");
    box = {static_cast<int>(shape[0]), take<Vec3>(), {shape[1] != 0, shape[2] != 0, shape[3] != 0}};
  }
  template <std::ranges::contiguous_range List>
  requires(!Plain<List>) void operator()(List& list) {
    using Item = typename List::value_type;
    const auto count = take<std::uint64_t>();
    require(count <= rest_.size() / (Plain<Item> ? sizeof(Item) : sizeof count), "it is cut short");
    list.resize(count);
    if constexpr (Plain<Item>) {
      get(list.data(), count * sizeof(Item));
    } else {
      for (Item& item : list) (*this)(item);
    }
  }

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

 private:
  void get(void* to, std::size_t size) {
    require(size <= rest_.size(), "it is cut short");
    if (size != 0) std::memcpy(to, rest_.data(), size);
    rest_ = rest_.subspan(size);
  }

  Bytes rest_;
};

template <class Coder, class Stored>
void transfer(Coder& code, Stored& checkpoint) {
  const auto each = [&](auto&... fields) { (code(fields), ...); };
  auto& ledger = checkpoint.ledger;
  auto& state = checkpoint.state;
  each(checkpoint.config, checkpoint.summary);
  each(ledger.seconds, ledger.start_energy, ledger.next_frame, ledger.stored_frames, ledger.stored_events,
       ledger.block_length, ledger.marks);
  each(checkpoint.measurements, checkpoint.species_names, checkpoint.species);
  each(state.box, state.physics, state.seed, state.stream, state.progress);
  each(state.flights, state.timers, state.wraps, state.bodies);
}

void validate(const Checkpoint& checkpoint) {
  const State& state = checkpoint.state;
  const StageLedger& ledger = checkpoint.ledger;
  const std::size_t n = state.flights.size();
  require(n > 0 && state.timers.size() == n && state.wraps.size() == n && state.bodies.size() == n &&
              checkpoint.species.size() == n,
          "its lists of particles differ in length");
  for (std::size_t i = 0; i < n; ++i) {
    const Flight& flight = state.flights[i];
    require(std::isfinite(norm(flight.position) + norm(flight.velocity) + flight.time) &&
                state.bodies[i].radius > 0 && state.bodies[i].mass > 0 &&
                (!flight.partner.is_particle() || flight.partner.index() < n) &&
                static_cast<std::size_t>(checkpoint.species[i]) < checkpoint.species_names.size(),
            "a particle is impossible");
  }
  require(state.box.volume() > 0 && state.progress.lap_length > 0, "its box or clock is impossible");
  require(ledger.block_length > 0 && !ledger.marks.empty() &&
              std::min({ledger.next_frame, ledger.stored_frames, ledger.stored_events}) >= 0,
          "its counts are impossible");
}

}  // namespace

void encode_checkpoint(const Checkpoint& checkpoint, const std::function<void(Bytes)>& sink) {
  Encoder encoder(sink);
  encoder(mark);
  encoder(checkpoint_format);
  transfer(encoder, checkpoint);
  encoder.seal();
}

Checkpoint decode_checkpoint(Bytes bytes, const std::string& name) {
  constexpr std::size_t word = sizeof(std::uint64_t);
  require(bytes.size() >= 3 * word, "it is cut short");
  const Bytes covered = bytes.first(bytes.size() - word);
  Decoder decoder(covered);
  require(decoder.take<std::uint64_t>() == mark, "it does not start as a checkpoint does");
  require(Decoder(bytes.last(word)).take<std::uint64_t>() == checksum(covered), "its checksum is wrong");
  if (const auto format = decoder.take<std::uint64_t>(); format != checkpoint_format) {
    throw InputError(name + " has checkpoint format " + std::to_string(format) +
                     ", and Carom " CAROM_VERSION " reads formats up to " +
                     std::to_string(checkpoint_format) + ": use a newer Carom");
  }
  Checkpoint checkpoint;
  transfer(decoder, checkpoint);
  require(decoder.at_end(), "it has bytes to spare");
  validate(checkpoint);
  return checkpoint;
}

}  // namespace carom
