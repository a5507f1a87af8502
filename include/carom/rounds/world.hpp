#pragma once

// The memory of the `rounds` engine, as its phases see it.

#include "carom/store/store.hpp"

namespace carom::rounds {

/// A position in 2^-32 of the survey's period, so that integer subtraction finds the nearest image.
using Turns = std::array<std::uint32_t, 3>;
using Float3 = std::array<float, 3>;

/// A float that is not negative, rounded up to its upper half. Ceilings sort as their values do.
enum class Ceiling : std::uint16_t {};

CAROM_HD Ceiling ceiling_of(float value) {
  return static_cast<Ceiling>((bits_as<std::uint32_t>(value) >> 16) + 1);
}
CAROM_HD float value_of(Ceiling ceiling) { return bits_as<float>(static_cast<std::uint32_t>(ceiling) << 16); }

/// Where a particle was when the epoch began.
struct alignas(16) Anchor {
  Turns position{};
  /// In `Survey::radius_step`.
  std::uint16_t radius_steps = 0;
  /// No flight of its has begun further from here.
  Ceiling excursion{};
};

/// A particle's latest flight in single precision: enough to rule a contact out, never to decide one.
/// Lengths are in the survey's unit and times in laps since the epoch began, so any user's units fit a float.
/// The frame falls freely from the epoch's start, which makes every flight straight.
struct alignas(32) Sketch {
  Turns position{};
  float time = 0;
  Float3 velocity{};
  /// The upper half is `History::top_speed`, or a quarter of the flight's own speed if that is more, so the
  /// whole reads as a float. The lower half is `Anchor::radius_steps`.
  std::uint32_t bounds = 0;
};

/// Rounds are numbered within an epoch, in 11 bits of a claim or a plan.
inline constexpr int last_round = 2047;

/// A particle's next event, or, if the partner is nobody, its leash exit.
struct alignas(16) Plan {
  /// Marks a plan to undo the event that `time` and `partner` name.
  static constexpr std::uint32_t undo = ~0U;
  /// Marks a draft whose partner is not the first to be met after all.
  static constexpr std::uint32_t refuted = 0;
  /// An infinite float.
  static constexpr std::uint32_t no_rival = 0x7F800000;

  double time = never;
  Partner partner;
  /// A float, the rival of a draft, whose low bits hold the round in which the plan was made.
  std::uint32_t mark = no_rival;

  CAROM_HD static std::uint32_t mark_of(float rival, int round) {
    return (bits_as<std::uint32_t>(rival) & ~std::uint32_t{last_round}) | static_cast<std::uint32_t>(round);
  }
  CAROM_HD static Plan exact(Encounter event, int round) {
    return {event.time, event.partner, mark_of(bits_as<float>(no_rival), round)};
  }

  [[nodiscard]] CAROM_HD Encounter event() const { return {time, partner}; }
  [[nodiscard]] CAROM_HD int round() const { return static_cast<int>(mark & last_round); }
  /// In laps since the epoch began. See draft.hpp.
  [[nodiscard]] CAROM_HD float rival() const { return bits_as<float>(mark & ~std::uint32_t{last_round}); }
  [[nodiscard]] CAROM_HD bool is_draft() const { return mark < no_rival; }
  [[nodiscard]] CAROM_HD bool is_refuted() const { return mark <= last_round; }
  [[nodiscard]] CAROM_HD bool undoes() const { return mark == undo; }
};

/// What a particle's events in this epoch have left behind.
struct alignas(4) History {
  /// The last round in which its flight changed. Plans with it from that round or before are stale.
  std::uint16_t changed = 0;
  /// No flight that it has ended was faster.
  Ceiling top_speed{};
};

/// One memory sector with all that a claim needs of a particle.
struct alignas(32) Agenda {
  Plan plan;
  std::uint64_t claim = 0;
  int row_length = 0;
  History history;
};

/// A particle's `due` word is one of these, or else the bits of its plan's time as a float.
namespace due {
/// Its flight has not been searched: it has met a wall or a kick. Lesser words are
/// doubts: a partner has undone an event that they shared, and the word is roughly its time.
inline constexpr std::uint32_t unsearched = 1U << 24;
/// Its events were undone, from the time of its plan on.
inline constexpr std::uint32_t restored = unsearched + 1;
/// Its flight began in the last round, with a collision. The partner's slot is added.
inline constexpr std::uint32_t fresh = unsearched + 2;
/// In an epoch's first round the same words mean this. The number of row entries to search is added.
inline constexpr std::uint32_t opening = fresh;
/// As a float this is 2e-18 laps, which is less than the clock can tell.
inline constexpr std::uint32_t planned = (1U << 29) + 2 * unsearched;

CAROM_HD bool needs_search(std::uint32_t state) { return state >= unsearched && state < planned; }
}  // namespace due

/// The particles of one size class: their cells, slots and rows. Large ones have a coarse grid of their own,
/// so they do not widen the small ones' search.
struct Level {
  /// As at the start of the stage.
  double largest_radius = 0;
  std::uint32_t radius_bound = 0;
  std::array<int, 3> cells{};
  /// How many times the grid repeats along each side of the box. Cells can so stay small in a box that is
  /// mostly empty; particles that share one from afar fail the test of distance.
  Turns repeats{1, 1, 1};
  /// As in `Survey`, for one repeat.
  Float3 units_per_turn{};
  Float3 turns_per_unit{};
  int first_cell = 0;
  int first_slot = 0;
  int row_capacity = 0;
  std::int64_t first_row_entry = 0;
};

/// How single precision sees the box. It treats every axis as periodic, and pads those that are not.
struct Survey {
  Vec3 turns_per_length;
  Float3 units_per_turn{};
  Float3 turns_per_unit{};
  double units_per_length = 0;
  double laps_per_time = 0;
  float leash = 0;
  /// The part of the leash that rows allow for; see audit.hpp.
  float cover = 0;
  /// Covers every rounding error of the sketches.
  float margin = 0;
  /// 1/65535 of the largest radius at the start of the stage, rounded up.
  double radius_step = 0;
  double steps_per_radius = 0;
  /// Of `Store::drift`.
  Vec3 drift_acceleration;
  /// Neighbours may meet in more than one image, so sketches rule nothing out.
  bool cramped = false;
};

/// Four entries of a row: one load or store.
struct alignas(16) Quad {
  std::array<int, 4> slots;
};

/// Rows are padded with the particle's own slot to a multiple of this.
inline constexpr int row_padding = 8;
/// Searches read entries before they know how many there are, so the rows' memory goes on for this many more.
inline constexpr int row_overrun = 256;

struct Row {
  int* entries = nullptr;
  int capacity = 0;
};

struct World : Store {
  Survey survey{};
  int level_count = 0;
  std::array<Level, max_levels> levels{};
  int cell_count = 0;
  /// `cell_count` + 1 of each.
  int* cell_sizes = nullptr;
  int* cell_starts = nullptr;
  int* rows = nullptr;

  Anchor* anchors = nullptr;
  Sketch* sketches = nullptr;
  Agenda* agendas = nullptr;
  std::uint32_t* dues = nullptr;
  /// Three lists of a slot a particle, for the work of a round; the sort borrows them.
  int* lists = nullptr;

  /// The horizon's advance in a round.
  double step = 0;
  int epoch_limit = 1;
  /// Differs from job to job; see `claim_word`.
  std::uint32_t salt = 0;

  [[nodiscard]] CAROM_HD int level_of(int slot) const {
    int level = 0;
    while (unless_lean(level + 1 < level_count) && slot >= levels[level + 1].first_slot) ++level;
    return level;
  }
  [[nodiscard]] CAROM_HD Row row(int slot) const {
    const Level& level = levels[level_of(slot)];
    return {rows + level.first_row_entry + std::int64_t{slot - level.first_slot} * level.row_capacity,
            level.row_capacity};
  }
};

/// Whether the world does without every feature behind `unless_lean`, as a fluid in a periodic box does.
inline bool is_lean(const World& world) {
  const Rules& rules = world.rules;
  return !rules.has_solo_events && !rules.has_timers && !rules.has_gravity &&
         rules.physics.growth_rate == 0 && world.drift == Vec3{} && world.records == nullptr &&
         !world.survey.cramped && world.level_count <= 1;
}

/// Where an epoch stands. Every thread keeps its own, equal copy.
struct Epoch {
  double start = 0;
  /// Claims are made for events before the horizon, which never passes the end.
  double horizon = 0;
  double end = 0;
  /// `Survey::radius_step` in the survey's unit, at the largest scale of the epoch.
  float radius_step = 0;
  int round = 0;
  std::uint32_t salt = 0;
};

}  // namespace carom::rounds
