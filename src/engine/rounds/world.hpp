#pragma once

// The memory of the `rounds` engine, as its phases see it. docs/rounds.md explains the algorithm and its
// words.

#include "engine/store/store.hpp"

namespace carom::rounds {

/// A position in fixed point. The least significant bit (lsb) is 2^-32 of the frame's period, so subtracting
/// two of them wraps around to the nearest image.
using FixedPosition = std::array<std::uint32_t, 3>;
using Float3 = std::array<float, 3>;

/// A float that is not negative, rounded up to its upper 16 bits. These sort as their values do.
enum class UpperBound : std::uint16_t {};

CAROM_HD UpperBound upper_bound_of(float value) {
  return static_cast<UpperBound>((bits_as<std::uint32_t>(value) >> 16) + 1);
}
CAROM_HD float value_of(UpperBound bound) { return bits_as<float>(static_cast<std::uint32_t>(bound) << 16); }

/// The place that stands for a particle in this epoch's cells and neighbour lists.
struct alignas(16) Anchor {
  FixedPosition position{};
  /// Its reach, in `FloatFrame::radius_step`.
  std::uint16_t radius_steps = 0;
  /// No flight of its has begun further from here.
  UpperBound excursion{};
};

/// A particle's latest flight in single precision: enough to rule a contact out, never to decide one.
/// Lengths are in the frame's unit and times in laps since the epoch began, so any user's units fit a float.
/// The frame falls freely, which makes every flight straight.
struct alignas(32) Sketch {
  FixedPosition position{};
  float time = 0;
  Float3 velocity{};
  /// Two numbers in one word. The upper half is `History::top_speed`, or a quarter of this flight's speed if
  /// that is more; read as a float, the whole word is still such a bound. The lower is its
  /// radius, in `FloatFrame::radius_step`.
  std::uint32_t bounds = 0;
};

/// Rounds are numbered from 1 within an epoch, in 11 bits of a claim or a plan.
inline constexpr int last_round = 2047;

/// What a particle means to do next. It is one of:
///
///   an exact event;
///   a limit exit, if the partner is nobody: it reaches its displacement limit first;
///   a draft (see draft.hpp), whose time is only a lower bound;
///   an order to undo its own events from `time` on.
struct alignas(16) Plan {
  // Values of `mark`.
  static constexpr std::uint32_t undo = ~0U;
  /// A draft whose event proved not to be the first after all.
  static constexpr std::uint32_t refuted = 0;
  /// The bits of an infinite float.
  static constexpr std::uint32_t always_valid = 0x7F800000;

  double time = never;
  Partner partner;
  /// `valid_until` as a float, with the round in which the plan was made in its low bits.
  std::uint32_t mark = always_valid;

  CAROM_HD static std::uint32_t mark_of(float valid_until, int round) {
    return (bits_as<std::uint32_t>(valid_until) & ~std::uint32_t{last_round}) |
           static_cast<std::uint32_t>(round);
  }
  CAROM_HD static Plan exact(Encounter event, int round) {
    return {event.time, event.partner, mark_of(bits_as<float>(always_valid), round)};
  }

  [[nodiscard]] CAROM_HD Encounter event() const { return {time, partner}; }
  [[nodiscard]] CAROM_HD int round() const { return static_cast<int>(mark & last_round); }
  /// No event but the planned one comes before this time, in laps since the epoch began.
  [[nodiscard]] CAROM_HD float valid_until() const {
    return bits_as<float>(mark & ~std::uint32_t{last_round});
  }
  [[nodiscard]] CAROM_HD bool is_draft() const { return mark < always_valid; }
  [[nodiscard]] CAROM_HD bool is_refuted() const { return mark <= last_round; }
  [[nodiscard]] CAROM_HD bool undoes() const { return mark == undo; }
};

/// What a particle's events in this epoch have left behind.
struct alignas(4) History {
  /// The last round in which its flight changed. Plans with it from that round or before are stale.
  std::uint16_t changed : 14 = 0;
  /// Whether that change brought an older flight back.
  std::uint16_t restored : 1 = 0;
  /// Whether it can reach no surface in this epoch.
  std::uint16_t is_clear : 1 = 0;
  /// No flight that it has ended was faster.
  UpperBound top_speed{};
};

/// What the lanes of a search have found so far: see flat/lists.hpp.
struct alignas(16) Search {
  /// Contacts before this time, in laps since the epoch began, are not its concern.
  float from;
  /// The bits of the two earliest times that the sketches give.
  std::uint32_t least;
  std::uint32_t second;
  int last_suspect;
};

/// All that claiming a particle reads or writes, in one 32-byte sector of memory.
struct alignas(32) Agenda {
  union {
    Plan plan{};
    Search search;
  };
  /// The least `claim_word` that it has been offered.
  std::uint64_t claim = 0;
  int list_length = 0;
  History history;
};

/// A particle's due word says what it needs next, so that a round finds its work by scanning four bytes a
/// particle. The more urgent the need, the lower the word: an atomic minimum merges two, and one comparison
/// with the horizon's word finds all that are due.
namespace due {
// Below `unsearched` are undo notices: a partner has undone an event that they shared, at about that time.

/// Its flight began with a wall hit or kick, and has not been searched.
inline constexpr std::uint32_t unsearched = 1U << 24;
/// Its events were undone, from the time of its plan on.
inline constexpr std::uint32_t restored = unsearched + 1;
/// Its flight began in the last round, with a collision. The partner's slot is added.
inline constexpr std::uint32_t fresh = unsearched + 2;
/// In an epoch's first round the same words mean this. The number of list entries to search is added.
inline constexpr std::uint32_t opening = fresh;
/// From here on the word is its plan's time, as a float. This one is 2e-18 laps: less than the clock can
/// tell.
inline constexpr std::uint32_t planned = (1U << 29) + 2 * unsearched;
static_assert(fresh + max_particles < planned);

CAROM_HD bool needs_search(std::uint32_t state) { return state >= unsearched && state < planned; }
}  // namespace due

/// Particles of similar size: their cells, slots and lists. Large ones have a coarse grid of their own, so
/// they do not widen the small ones' search.
struct SizeClass {
  /// As at the start of the stage.
  double longest_reach = 0;
  std::uint32_t radius_bound = 0;
  std::array<int, 3> cells{};
  /// How many times the grid repeats along each side of the box. Cells can so stay small in a box that is
  /// mostly empty; particles that share one from afar fail the test of distance.
  std::array<std::uint32_t, 3> repeats{1, 1, 1};
  /// As in `FloatFrame`, for one repeat.
  Float3 units_per_lsb{};
  Float3 lsb_per_unit{};
  int first_cell = 0;
  int first_slot = 0;
  int end_slot = 0;
  int list_capacity = 0;
  std::int64_t first_list_entry = 0;
};

/// An upper triangular matrix: the diagonal, then xy, xz and yz.
using Skew = std::array<float, 6>;

/// With `Feature::deformation`, fixed-point positions are shares of the box's edges, and so ride the flow.
/// `separation` measures them in an upright box that overstates no distance, and `Deformation` makes that
/// true.
struct Deformation {
  Vec3 upright_sides;
  /// From upright separations to true ones at the start of the lap, and its change in a lap.
  Skew at_start{};
  Skew change{};
  /// No distance in an epoch is less than this share of that in its middle.
  float shrinkage = 1;
  /// The most that the flow differs between two neighbours.
  float flow_speed = 0;
};

/// How single precision sees the box. Its unit is the mean diameter. It treats every axis as periodic, and
/// pads those that are not.
struct FloatFrame {
  Vec3 lsb_per_length;
  Float3 units_per_lsb{};
  Float3 lsb_per_unit{};
  double unit = 0;
  double units_per_length = 0;
  double laps_per_time = 0;
  /// How far a particle may go from its anchor before the epoch ends.
  float displacement_limit = 0;
  /// The part of that which the neighbour lists allow for; see audit.hpp.
  float half_skin = 0;
  /// Anchors lie this many laps ahead on their particles' flights; see `anchor_of`.
  float lead = 0;
  /// Covers every rounding error of the sketches.
  float margin = 0;
  /// The most by which walls and growth can close a gap to a surface, and the strength of gravity.
  float surface_speed = 0;
  float fall = 0;
  /// 1/65535 of the longest reach at the start of the stage, rounded up.
  double radius_step = 0;
  double steps_per_radius = 0;
  /// Of `Store::drift`.
  Vec3 drift_acceleration;
  Deformation deformation;
};

/// Four entries of a list: one load or store.
struct alignas(16) Quad {
  std::array<int, 4> slots;
};

/// Every list has room for a multiple of this many entries.
inline constexpr int list_padding = 8;
/// Searches read entries before they know how many there are, and vector loops read whole vectors of anchors,
/// so those arrays go on for this many more. Every entry, in use or not, is some particle's slot.
inline constexpr int overrun = 256;

/// The surfaces of a pair's shell for the filter, in twice `FloatFrame::radius_step`. The lower half is the
/// inner one, rounded up. The upper is the outer one, rounded down, or `no_outer_surface`.
using Surfaces = std::uint32_t;
inline constexpr std::uint32_t no_outer_surface = 0xFFFF;

struct NeighbourList {
  int* entries = nullptr;
  int capacity = 0;
};

template <Model M = DrivenModel>
struct World : Store<M> {
  FloatFrame frame{};
  int class_count = 0;
  std::array<SizeClass, max_size_classes> size_classes{};
  /// With `Feature::multi_image`: two particles from this slot on are so large against the box that they may
  /// meet in more than one image. Sketches say nothing of such a pair.
  int first_multi_image_slot = 0;
  int cell_count = 0;
  /// `cell_count` + 1 of each.
  int* cell_sizes = nullptr;
  int* cell_starts = nullptr;
  int* neighbours = nullptr;
  /// Each list's `ListSize::lower`. Null unless lists may be kept for another job.
  int* lower_lengths = nullptr;
  /// With `Feature::shells`, see shells.hpp: one of each for every entry of `neighbours`.
  ShellIndex* list_shells = nullptr;
  Surfaces* list_surfaces = nullptr;
  Captures captures{};

  /// Those of `counters`.
  BusyArray<M, Busy::words, RoundWords> words{};
  BusyArray<M, Busy::anchors, Anchor> anchors{};
  BusyArray<M, Busy::sketches, Sketch> sketches{};
  BusyArray<M, Busy::agendas, Agenda> agendas{};
  BusyArray<M, Busy::dues, std::uint32_t> dues{};
  /// With `Feature::solo_events`: no later than each flight's wall hit or kick, in laps since the epoch
  /// began.
  float* solo_times = nullptr;
  /// With `Feature::solo_events`: room for a list of all the particles.
  int* solo_claimants = nullptr;
  /// Three numbers a particle, which the sort, the rounds and the audit use in turn.
  BusyArray<M, Busy::scratch, int> scratch{};

  /// The horizon's advance in a round.
  double step = 0;
  int epoch_limit = 1;
  /// Whether the job's first epoch goes on with the anchors and lists that the last job left.
  bool has_lists = false;
  /// With `Feature::deformation` or `surfaces`: how far the lists and the search for surfaces must look
  /// ahead.
  double longest_epoch = never;
  /// For `claim_word`: a number that differs from job to job.
  std::uint32_t salt = 0;

  [[nodiscard]] CAROM_HD int class_of(int slot) const {
    int index = 0;
    while (slot >= size_classes[index].end_slot) ++index;
    return index;
  }
  [[nodiscard]] CAROM_HD NeighbourList list(int slot) const {
    const auto in = [&](const SizeClass& own) {
      return NeighbourList{
          neighbours + own.first_list_entry + std::int64_t{slot - own.first_slot} * own.list_capacity,
          own.list_capacity};
    };
    // Most particles are in the first class, whose numbers a GPU has at hand without a load.
    return slot < size_classes[0].end_slot ? in(size_classes[0]) : in(size_classes[class_of(slot)]);
  }
  [[nodiscard]] CAROM_HD bool is_multi_image(int slot) const {
    return this->rules.uses(Feature::multi_image) && slot >= first_multi_image_slot;
  }
};

/// Where an epoch stands.
struct Epoch {
  double start = 0;
  /// Claims are made for events before the horizon, which never passes the end.
  double horizon = 0;
  double end = 0;
  /// `FloatFrame::radius_step` in the frame's unit, at the largest scale of the epoch.
  float radius_step = 0;
  int round = 0;
  std::uint32_t salt = 0;
  /// The same at the smallest scale.
  float least_radius_step = 0;
  /// With `Feature::deformation`: its start and its middle, in laps since the lap began.
  float lap_share = 0;
  float middle_share = 0;
};

}  // namespace carom::rounds
