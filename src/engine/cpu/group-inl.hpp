// One thread as a `rounds::TileGroup`. Its inner loops take a vector of neighbours at a time; they only rule
// pairs out, so every version gives the same trajectory. Part of rounds_kernels.cpp.

#if defined(CAROM_CPU_GROUP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CAROM_CPU_GROUP_INL
#undef CAROM_CPU_GROUP_INL
#else
#define CAROM_CPU_GROUP_INL
#endif

#include "engine/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::cpu::HWY_NAMESPACE {

class ThreadGroup {
 public:
  static constexpr bool drafts = true;
  static constexpr Write writes = Write::alone;
  static constexpr int lanes_in_step = 1;

  /// Log entries are taken `batch` at a time, since one counter cannot keep up with many threads.
  explicit ThreadGroup(int batch = 1) : batch_(batch) {}

  static int lane() { return 0; }
  static int lanes() { return 1; }
  static int lane_bits_per_search(int /*searchers*/) { return 0; }
  static void sync() {}
  static void push(const rounds::Worklist& list, int slot) { list.slots[(*list.size)++] = slot; }
  static std::uint64_t ticks() { return std::chrono::steady_clock::now().time_since_epoch().count(); }
  template <Model M>
  static Encounter earliest(const Particles<M>& /*particles*/, int /*slot*/, Encounter event,
                            int /*lane_bits*/) {
    return event;
  }
  static rounds::TwoEarliest joined(rounds::TwoEarliest times, int /*lane_bits*/) { return times; }

  int take(int* counter) {
    if (next_entry_ == last_entry_) {
      next_entry_ = atomic_add(counter, batch_);
      last_entry_ = next_entry_ + batch_;
    }
    return next_entry_++;
  }

  template <Model M>
  void void_unused(const Log<M>& log) const {
    for (int entry = next_entry_; entry < std::min(last_entry_, log.capacity); ++entry)
      log.entries[entry] = {};
  }

  /// Fetches what later searches will need while this one runs: first their agendas, then as much of their
  /// lists as those say there is.
  template <Model M>
  static void look_ahead(const rounds::World<M>& world, const int* slots, int index, int count) {
    constexpr int distance = 3;
    for (int ahead = index == 0 ? 0 : index + 2 * distance; ahead <= index + 2 * distance && ahead < count;
         ++ahead) {
      prefetch(world.agendas + slots[ahead]);
      prefetch(world.anchors + slots[ahead]);
      prefetch(world.sketches + slots[ahead]);
    }
    for (int ahead = index == 0 ? 0 : index + distance; ahead <= index + distance && ahead < count; ++ahead) {
      const int* list = world.list(slots[ahead]).entries;
      const int length = world.agendas[slots[ahead]].list_length;
      for (int line = 0; line < 4; ++line) {
        const int* entry = list + std::min(16 * line, length);
        prefetch(entry);
        if constexpr (has_shells<M>) prefetch(world.list_surfaces + (entry - world.neighbours));
      }
    }
  }

  template <class Visit>
  static void for_each_due(const std::uint32_t* dues, const rounds::Tile& tile, std::uint32_t limit,
                           Visit visit) {
    int first = tile.first;
#if HWY_TARGET != HWY_SCALAR
    for (; first + 32 <= tile.last; first += 32) {
      std::uint32_t due = 0;
      for (int k = 0; k < 32; k += width) {
        // Due words are the bits of positive floats, so they compare as signed numbers too.
        const Ints words = hn::LoadU(ints, reinterpret_cast<const std::int32_t*>(dues + first + k));
        due |= bits_of(ints, words < hn::Set(ints, static_cast<std::int32_t>(limit + 1))) << k;
      }
      for (; due != 0; due &= due - 1) visit(first + lowest_bit(due), dues[first + lowest_bit(due)]);
    }
#endif
    for (; first < tile.last; ++first) {
      if (dues[first] <= limit) visit(first, dues[first]);
    }
  }

  template <Model M>
  static rounds::Filtered filter(const rounds::World<M>& world, const rounds::Self& self,
                                 rounds::ListShare& list, int start, int count) {
#if HWY_TARGET == HWY_SCALAR
    return rounds::filter<rounds::usual_batch>(world, self, list, start, count);
#else
    const Floats none = hn::Set(floats, rounds::far_future);
    // The two least times of each lane, with the entry's number in their low bits.
    Floats least = none;
    Floats second = none;
    rounds::Filtered filtered;
    for (int first = 0; first < std::min(count - start, 32); first += width) {
      const int* slots = list.entries + start + first;
      const Verdicts verdicts = judge(world, self, slots, first_lanes(count - start - first));
      filtered.near |= bits_of(floats, verdicts.near) << first;
      filtered.possible |= bits_of(floats, verdicts.possible) << first;
      const Floats time = hn::Min(hn::IfThenElse(verdicts.possible, verdicts.time, none), none);
      const Floats tagged =
          hn::BitCast(floats, hn::AndNot(hn::Set(ints, 31), hn::BitCast(ints, time)) | numbers_from(first));
      second = hn::Min(second, hn::Max(least, tagged));
      least = hn::Min(least, tagged);
    }
    const Floats likely = hn::MinOfLanes(floats, least);
    filtered.least = hn::GetLane(likely);
    filtered.second = hn::GetLane(hn::MinOfLanes(floats, hn::IfThenElse(least == likely, second, least)));
    return filtered;
#endif
  }

 private:
#if HWY_TARGET != HWY_SCALAR
  struct Verdicts {
    Mask near;
    Mask possible;
    Floats time;
  };

  /// As `rounds::judge`, for a vector of list entries.
  template <Model M>
  static Verdicts judge(const rounds::World<M>& world, const rounds::Self& self, const int* slots,
                        Mask listed) {
    const Floats zero = hn::Zero(floats);
    const Mask counted = hn::AndNot(equals(hn::LoadU(ints, slots), self.twin), listed);
    rounds::Neighbour<Wide> others = neighbours_at(world, self, slots);
    if constexpr (has_shells<M>) {
      const hn::RebindToUnsigned<decltype(floats)> words;
      const auto surfaces = hn::LoadU(words, world.list_surfaces + (slots - world.neighbours));
      others.radius_steps.lanes = radius_steps_in(hn::BitCast(floats, surfaces));
      const Wide outer_steps{hn::ConvertTo(floats, hn::BitCast(ints, hn::ShiftRight<16>(surfaces)))};
      rounds::ShellBound<Wide> bound;
      rounds::bound_shell<Wide>(self, others, outer_steps, bound);
      const Mask near = hn::And(counted, bound.clearance.lanes <= zero);
      const Mask meets = bound.time.lanes < hn::Set(floats, rounds::far_future);
      return {near, hn::And(hn::AndNot(near, listed), meets), bound.time.lanes};
    } else {
      rounds::PairBound<Wide> bound;
      rounds::bound_pair<Wide>(self, others, bound);
      const Mask near = bound.clearance.lanes <= zero;
      const Mask meets = hn::And(hn::Lt(bound.closing.lanes, zero), hn::Gt(bound.discriminant.lanes, zero));
      const Wide wait = Wide::quotient(bound.gap, Wide::root(bound.discriminant) - bound.closing);
      return {hn::And(counted, near), hn::And(hn::AndNot(near, counted), meets), (bound.time + wait).lanes};
    }
  }

  template <Model M>
  static rounds::Neighbour<Wide> neighbours_at(const rounds::World<M>& world, const rounds::Self& self,
                                               const int* slots) {
    rounds::Neighbour<Wide> others;
    auto& [x, y, z] = others.offset;
    auto& [vx, vy, vz] = others.velocity;
    transpose([&](int k) { return &world.sketches[slots[k]].position; }, x.lanes, y.lanes, z.lanes,
              others.time.lanes);
    transpose([&](int k) { return &world.sketches[slots[k]].velocity; }, vx.lanes, vy.lanes, vz.lanes,
              others.top_speed.lanes);
    x.lanes = separation(world.frame, x.lanes, self.sketch.position, 0);
    y.lanes = separation(world.frame, y.lanes, self.sketch.position, 1);
    z.lanes = separation(world.frame, z.lanes, self.sketch.position, 2);
    others.radius_steps.lanes = radius_steps_in(others.top_speed.lanes);
    rounds::follow_flow<Wide>(world, self, others);
    return others;
  }
#endif

  int batch_;
  int next_entry_ = 0;
  int last_entry_ = 0;
};

}  // namespace carom::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
