#pragma once

// What the engines ask of a pair of particles, whatever acts between them.

#include "dynamics/images.hpp"

namespace carom {

/// What an event passed to its first particle: the momentum `strength` x `offset`.
struct Impact {
  /// From the second particle to the first.
  Vec3 offset;
  double strength = 0;
};

/// A pair rule is made from the two bodies, and has three verbs:
///
///   reach(body)    No event takes place further apart than the sum of two reaches, times the rules' scale.
///                  Neighbour lists, sketches and the choice of images rest on this alone.
///   next_event     When the pair next has an event in one image, or `never`.
///   apply          Ends both flights at that event, and starts the next two. The caller names their
///   partners.
///
/// The last two must depend on nothing but their arguments, and give the same bits if the pair is swapped.
/// `twins_part` promises that two flights born of one event do not meet again in that image, which lets a
/// search skip them.
template <class Pair, class M>
concept PairRule = requires(const Rules<M>& rules, Body body, Approach approach, Vec3 image, Mover& mover,
                            double time, std::uint32_t parity) {
  { Pair::reach(body) } -> std::same_as<double>;
  { Pair(body, body).next_event(rules, approach, image) } -> std::same_as<double>;
  { Pair(body, body).apply(rules, mover, mover, time, parity) } -> std::same_as<Impact>;
  { Pair::twins_part } -> std::convertible_to<bool>;
};

template <Model M>
CAROM_HD Encounter next_in_image(const Rules<M>& rules, const typename M::Pair& pair,
                                 const Approach& approach, Vec3 image, std::uint32_t other) {
  return {pair.next_event(rules, approach, image), Partner::of(other, parity_of(image))};
}

/// The first event in `image` or one period to either side of it: for boxes too small to single one image
/// out.
template <Model M>
CAROM_COLD Encounter next_around_image(const Rules<M>& rules, typename M::Pair pair, Approach approach,
                                       Vec3 image, std::uint32_t other) {
  Encounter first;
  for (int neighbour = 0; neighbour < 27; ++neighbour) {
    const std::array<int, 3> shift{neighbour % 3 - 1, neighbour / 3 % 3 - 1, neighbour / 9 - 1};
    bool exists = true;
    Vec3 shifted = image;
    for (int axis = 0; axis < 3; ++axis) {
      exists = exists && (shift[axis] == 0 || rules.box.periodic(axis));
      shifted[axis] += shift[axis];
    }
    if (!exists) continue;
    const Encounter found = next_in_image(rules, pair, approach, shifted, other);
    if (found.time < first.time || (found.time == first.time && found.partner.code < first.partner.code))
      first = found;
  }
  return first;
}

}  // namespace carom
