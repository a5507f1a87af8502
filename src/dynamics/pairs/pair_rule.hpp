#pragma once

// What the engines ask of a pair of particles, whatever acts between them.

#include "dynamics/event_record.hpp"
#include "dynamics/images.hpp"

namespace carom {

/// What an event passed to its first particle: the momentum `strength` x `offset` + `tangential`.
struct Impact {
  /// From the second particle to the first.
  Vec3 offset;
  double strength = 0;
  Passage passage = Passage::collision;
  Vec3 tangential{};
  /// The energy that was lost, and that which a delta gave.
  double dissipated = 0;
  double put_in = 0;
};

/// A pair rule is made from the two bodies and, if it `has_shell`, from that state of the pair too.
///
///   reach        One particle's share of the greatest distance at which it can have an event.
///   next_event   When the pair next has an event in one image, or `never`.
///   apply        Ends both flights at that event, and starts the next two. The caller names their partners.
///
/// The last two must depend on nothing but their arguments, and give the same bits if the pair is swapped. No
/// event may take place further apart than the sum of the two particles' reaches, times the rules' scale:
/// neighbour lists and the choice of images rest on that alone.
template <class Pair, class M>
concept PairRule = requires(const Pair pair, const Rules<M>& rules, Approach approach, Vec3 image,
                            Mover& mover, double time, std::uint32_t parity) {
  { Pair::has_shell } -> std::convertible_to<bool>;
  { Pair::reach(mover.body, &time) } -> std::same_as<double>;
  { pair.next_event(rules, approach, image) } -> std::same_as<double>;
  { pair.apply(rules, mover, mover, time, parity) } -> std::same_as<Impact>;
};

template <Model M>
inline constexpr bool has_shells = M::Pair::has_shell;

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
