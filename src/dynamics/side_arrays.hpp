#pragma once

// A side array holds what only some physics needs of each particle, so `Flight` stays one cache line. The
// list `side_arrays` in dynamics/state.hpp is the only one: the engines' memory, the log, the sort, the
// digest and the checkpoint all follow it. Each type in it has these functions, in a file of its own:
//
//   feature_of(side)              the `Feature` of the stages that have it
//   pair_feature_of(side)         that of the stages in which a pair's event reads or changes it
//   move_clock(value, from, to)   a new lap's clock reads `to` where the last one's read `from`
//   is_possible(value)            false for a value that a caller must not pass
//   digest_word(value)            its share of the digest, which is 0 for the default value

#include "dynamics/pair_energy.hpp"
#include "dynamics/spin.hpp"
#include "dynamics/state.hpp"
#include "dynamics/timers.hpp"

namespace carom {

template <template <class> class Holder, class List>
struct ForEachSide;

/// One `Holder` for each side array.
template <template <class> class Holder, class... Value>
struct ForEachSide<Holder, const std::tuple<SideArray<Value>...>> : Holder<Value>... {
  /// Calls `visit(std::type_identity<Value>)` for each.
  CAROM_TEAM_CODE
  template <class Visit>
  CAROM_HD static constexpr void for_each(Visit visit) {
    (visit(std::type_identity<Value>{}), ...);
  }

  template <class Side>
  CAROM_HD Holder<Side>& operator[](std::type_identity<Side> /*side*/) {
    return *this;
  }
  template <class Side>
  CAROM_HD const Holder<Side>& operator[](std::type_identity<Side> /*side*/) const {
    return *this;
  }
};

template <template <class> class Holder>
using PerSide = ForEachSide<Holder, decltype(side_arrays)>;

template <class Value>
using Itself = Value;

/// One particle's values. It converts to each of them: `const Timers& timers = sides;`.
using Sides = PerSide<Itself>;

template <class Value>
struct ArrayView {
  /// Null if the stage does not need it.
  Value* values = nullptr;
  bool serves_pairs = true;
};

/// A pair's event leaves the other arrays where they are, and out of the log.
enum class SideSet { all, of_pairs };

/// The side arrays of some particles, in a device's memory.
template <Model M>
struct SideViews {
  PerSide<ArrayView> arrays;

  [[nodiscard]] CAROM_HD Sides load(int index, SideSet set = SideSet::all) const {
    Sides sides;
    for_each_present(set, [&](auto side) { sides[side] = arrays[side].values[index]; });
    return sides;
  }
  CAROM_HD void store(int index, const Sides& sides, SideSet set = SideSet::all) const {
    for_each_present(set, [&](auto side) { arrays[side].values[index] = sides[side]; });
  }

  template <class Visit>
  CAROM_HD void for_each_present(SideSet set, Visit visit) const {
    Sides::for_each([&](auto side) {
      if (M::features().has(feature_of(side)) && arrays[side].values != nullptr &&
          (set == SideSet::all || arrays[side].serves_pairs))
        visit(side);
    });
  }
};

/// A state's array of one side.
template <class AnyState, class Value>
auto& array_of(AnyState& state, std::type_identity<Value> /*side*/) {
  return state.*std::get<SideArray<Value>>(side_arrays).member;
}

}  // namespace carom
