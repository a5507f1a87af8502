#pragma once

// The single-precision test that rules most neighbours out.

#include "engine/rounds/sketch.hpp"

namespace carom::rounds {

/// The searching particle, as every neighbour is compared with it.
struct Self {
  Sketch sketch;
  /// Contacts before this time are not its concern.
  float from = 0;
  float speed = 0;
  /// Its radius and the margin.
  float reach = 0;
  float radius_step = 0;
  /// Slots to pass over: its own, and that of a partner whose flight began with its own.
  int slot = 0;
  int twin = 0;
};

/// What the sketches say of a neighbour. `Real` is a float, or a vector of them.
template <class Real>
struct PairBound {
  /// Not positive if the searcher may touch one of the neighbour's ended flights, or its latest at once.
  Real clearance;
  /// The latest flight may be met if `closing` is negative and `discriminant` positive.
  Real closing;
  Real discriminant;
  Real time;
  Real gap;
};

/// A neighbour's sketch, unpacked, with its position relative to the searcher's.
template <class Real>
struct Neighbour {
  std::array<Real, 3> offset;
  std::array<Real, 3> velocity;
  Real time;
  Real top_speed;
  Real radius_steps;
};

/// `Math` supplies `all`, `max` and `fma` for `Real`. Vectors may only cross into this function by inlining.
template <class Math, class Real>
CAROM_INLINE void bound_pair(const Self& self, const Neighbour<Real>& other, PairBound<Real>& bound) {
  const Real time = Math::max(Math::all(self.from), other.time);
  const Real other_flown = time - other.time;
  const Real own_flown = time - Math::all(self.sketch.time);
  Real distance_squared = Math::all(0);
  Real closing = Math::all(0);
  Real speed_squared = Math::all(0);
  Real own_retreat = Math::all(0);
  CAROM_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const Real own_reversed = Math::all(-self.sketch.velocity[axis]);
    const Real r =
        Math::fma(own_reversed, own_flown, Math::fma(other.velocity[axis], other_flown, other.offset[axis]));
    const Real v = other.velocity[axis] + own_reversed;
    distance_squared = Math::fma(r, r, distance_squared);
    closing = Math::fma(r, v, closing);
    speed_squared = Math::fma(v, v, speed_squared);
    own_retreat = Math::fma(r, own_reversed, own_retreat);
  }
  const Real contact = Math::fma(other.radius_steps, Math::all(self.radius_step), Math::all(self.reach));
  // The neighbour's flight began a rounding after its sketch says.
  const Real touch = Math::fma(time * Math::all(0x1p-18F), other.top_speed + Math::all(self.speed), contact);
  // Looking back to `from`, the neighbour may have come from anywhere that its top speed allows. Without the
  // square of the searcher's own travel the clearance is concave in time, so the two ends decide.
  const Real unseen = time - Math::all(self.from);
  const Real range = Math::fma(unseen, other.top_speed, touch);
  bound.clearance =
      distance_squared - Math::max(touch * touch, Math::fma(unseen + unseen, own_retreat, range * range));
  bound.closing = closing;
  bound.time = time;
  bound.gap = Math::fma(-contact, contact, distance_squared);
  bound.discriminant = Math::fma(-bound.gap, speed_squared, closing * closing);
}

/// What the sketches say of up to 32 neighbours.
struct Filtered {
  /// A bit for each that needs an exact test whatever else is found, and for each other that may be met.
  std::uint32_t near = 0;
  std::uint32_t possible = 0;
  /// The two earliest times of `possible`. Their five low bits hold the neighbour's number.
  float least = far_future;
  float second = far_future;

  [[nodiscard]] CAROM_HD int likeliest() const {
    return static_cast<int>(bits_as<std::uint32_t>(least) & 31);
  }
};

/// The number in its low bits may have raised a time by 2^-18, and rounding by less.
CAROM_HD float surely_before(float time) { return time * (1 - 0x1p-17F); }

/// The two earliest times that the sketches give for a whole list, and the partner at the first.
struct TwoEarliest {
  float first = far_future;
  float second = far_future;
  int partner = 0;
  /// The neighbours that are too near for the sketches to tell: a bit for their places in the list,
  /// modulo 32.
  std::uint32_t suspects = 0;

  CAROM_HD void join(const TwoEarliest& other) {
    second = lesser(lesser(second, other.second), greater(first, other.first));
    if (other.first < first) partner = other.partner;
    first = lesser(first, other.first);
    suspects |= other.suspects;
  }
};

struct ScalarMath {
  CAROM_HD static float all(float value) { return value; }
  CAROM_HD static float max(float a, float b) { return greater(a, b); }
  CAROM_HD static float fma(float a, float b, float c) { return std::fma(a, b, c); }
};

inline constexpr int usual_batch = 4;
inline constexpr int largest_batch = 6;

/// One lane's share of a list: every `stride`-th entry, read a batch ahead of their use.
struct ListShare {
  const int* entries;
  int stride;
  std::array<int, largest_batch> upcoming{};

  [[nodiscard]] CAROM_HD int operator[](int index) const { return entries[std::ptrdiff_t{index} * stride]; }

  template <int Batch>
  CAROM_HD void read_ahead(int index) {
    if (stride == 1) {
      const Quad quad = fetch(reinterpret_cast<const Quad*>(entries + index));
      CAROM_UNROLL
      for (int k = 0; k < Batch; ++k) upcoming[k] = k < 4 ? quad.slots[k] : fetch(entries + index + k);
    } else {
      CAROM_UNROLL
      for (int k = 0; k < Batch; ++k) upcoming[k] = fetch(entries + std::ptrdiff_t{(index + k) * stride});
    }
  }
};

/// Filters up to 32 of a share's `count` entries, from `first` on, which it has read ahead. They go `Batch`
/// at a time. A batch of another size than the usual must take them all.
template <int Batch, Model M>
CAROM_HD Filtered filter(const World<M>& world, const Self& self, ListShare& list, int first, int count) {
  Filtered filtered;
  std::uint32_t least = bits_as<std::uint32_t>(far_future);
  std::uint32_t second = least;
  for (int number = 0; number < (Batch != usual_batch ? 1 : 32) && first + number < count; number += 4) {
    // Four loads in flight hide most of their latency.
    auto slots = list.upcoming;
    std::array<Sketch, Batch> others;
    CAROM_UNROLL
    for (int k = 0; k < Batch; ++k) {
      if (first + number + k >= count) slots[k] = self.slot;
      others[k] = fetch(world.sketches + slots[k]);
    }
    if (Batch == usual_batch && first + number + 4 < count) list.read_ahead<Batch>(first + number + 4);
    CAROM_UNROLL
    for (int k = 0; k < Batch; ++k) {
      const Sketch& other = others[k];
      PairBound<float> bound{};
      bound_pair<ScalarMath, float>(
          self,
          {separation(world.frame, other.position, self.sketch.position), other.velocity, other.time,
           bits_as<float>(other.bounds), static_cast<float>(other.bounds & 0xFFFF)},
          bound);
      const float wait = rough_quotient(bound.gap, rough_root(std::fabs(bound.discriminant)) - bound.closing);
      const std::uint32_t bit = slots[k] == self.slot || slots[k] == self.twin ? 0 : 1U << (number + k);
      const bool near = bound.clearance <= 0;
      const bool possible = bit != 0 && !near && bound.closing < 0 && bound.discriminant > 0;
      filtered.near |= near ? bit : 0;
      filtered.possible |= possible ? bit : 0;
      const std::uint32_t time =
          possible ? (bits_as<std::uint32_t>(bound.time + wait) & ~31U) | (number + k) : ~0U;
      second = lesser(second, greater(least, time));
      least = lesser(least, time);
    }
  }
  filtered.least = bits_as<float>(least);
  filtered.second = bits_as<float>(second);
  return filtered;
}

}  // namespace carom::rounds
