#pragma once

// The single-precision test that rules most neighbours out.

#include "engine/rounds/bounds.hpp"

namespace carom::rounds {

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

struct ScalarMath : FloatMath {
  CAROM_HD static float max(float a, float b) { return std::fmax(a, b); }
  CAROM_HD static float min(float a, float b) { return std::fmin(a, b); }
  CAROM_HD static float if_negative(float test, float a, float b) { return test < 0 ? a : b; }
  CAROM_HD static float root(float square) { return rough_root(greater(square, 0.0F)); }
  CAROM_HD static float quotient(float a, float b) { return rough_quotient(a, b); }
};

/// What the sketches say of one neighbour: see `Filtered`.
struct Verdict {
  bool near;
  bool possible;
  float time;
};

template <Model M>
CAROM_HD Verdict judge(const World<M>& world, const Self& self, const Sketch& sketch, Surfaces surfaces,
                       bool twin) {
  Neighbour<float> other{separation(world.frame, sketch.position, self.sketch.position), sketch.velocity,
                         sketch.time, bits_as<float>(sketch.bounds),
                         static_cast<float>((has_shells<M> ? surfaces : sketch.bounds) & 0xFFFF)};
  follow_flow<ScalarMath>(world, self, other);
  if constexpr (has_shells<M>) {
    ShellBound<float> bound{};
    bound_shell<ScalarMath>(self, other, static_cast<float>(surfaces >> 16), bound);
    const bool near = !twin && bound.clearance <= 0;
    return {near, !near && bound.time < far_future, bound.time};
  } else {
    PairBound<float> bound{};
    bound_pair<ScalarMath>(self, other, bound);
    const float wait = rough_quotient(bound.gap, rough_root(std::fabs(bound.discriminant)) - bound.closing);
    const bool near = bound.clearance <= 0;
    return {!twin && near, !twin && !near && bound.closing < 0 && bound.discriminant > 0, bound.time + wait};
  }
}

inline constexpr int usual_batch = 4;
inline constexpr int largest_batch = 6;

/// One lane's share of a list: every `stride`-th entry, read a batch ahead of their use.
struct ListShare {
  const int* entries;
  int stride;
  std::array<int, largest_batch> upcoming{};

  [[nodiscard]] CAROM_HD const int& operator[](int index) const {
    return entries[std::ptrdiff_t{index} * stride];
  }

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
    std::array<Surfaces, Batch> surfaces{};
    CAROM_UNROLL
    for (int k = 0; k < Batch; ++k) {
      if (first + number + k >= count) slots[k] = self.slot;
      others[k] = fetch(world.sketches + slots[k]);
      if constexpr (has_shells<M>)
        surfaces[k] = fetch(world.list_surfaces + (&list[first + number + k] - world.neighbours));
    }
    if (Batch == usual_batch && first + number + 4 < count) list.read_ahead<Batch>(first + number + 4);
    CAROM_UNROLL
    for (int k = 0; k < Batch; ++k) {
      const std::uint32_t bit = slots[k] == self.slot ? 0 : 1U << (number + k);
      const Verdict verdict = judge(world, self, others[k], surfaces[k], slots[k] == self.twin);
      const bool possible = bit != 0 && verdict.possible;
      filtered.near |= verdict.near ? bit : 0;
      filtered.possible |= possible ? bit : 0;
      const std::uint32_t time =
          possible ? (bits_as<std::uint32_t>(verdict.time) & ~31U) | (number + k) : ~0U;
      second = lesser(second, greater(least, time));
      least = lesser(least, time);
    }
  }
  filtered.least = bits_as<float>(least);
  filtered.second = bits_as<float>(second);
  return filtered;
}

}  // namespace carom::rounds
