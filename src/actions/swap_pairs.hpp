#pragma once

// Which particles a pass of swaps pairs. Each has a rank, its place in the order of diameters, which goes
// with the diameter when that is swapped. A pass tries its pairs in the order of their lower ranks. No choice
// depends on the positions, so every attempt keeps detailed balance.

#include <span>

#include "dynamics/random.hpp"
#include "dynamics/rules.hpp"
#include "dynamics/streams.hpp"

namespace carom {

class SwapPairs {
 public:
  /// With up to so many diameters, any two ranks may pair. With more, only near ones would be accepted.
  static constexpr int most_discrete_sizes = 16;

  /// `pass` counts from the start of the stage.
  CAROM_HD SwapPairs(std::uint64_t seed, std::uint32_t stream, std::uint64_t pass, int count,
                     bool is_discrete)
      : count_(count) {
    Random random(seed, stream, streams::swaps_id, pass);
    distance_ = is_discrete ? 0 : 1 + static_cast<int>(random.uniform() * greater(count / 5, 1));
    shift_ = static_cast<int>(random.uniform() * (is_discrete ? count : 2 * distance_));
  }

  /// Itself, if it has none in this pass.
  [[nodiscard]] CAROM_HD int mate(int rank) const {
    if (distance_ == 0) return rank <= shift_ ? shift_ - rank : count_ + shift_ - rank;
    const int other = (rank + shift_) / distance_ % 2 == 0 ? rank + distance_ : rank - distance_;
    return other >= 0 && other < count_ ? other : rank;
  }

 private:
  int count_;
  int distance_;
  int shift_;
};

/// Of two flights that begin at one time, relative to the flow.
template <Model M>
CAROM_HD void exchange_velocities(const Rules<M>& rules, Flight& a, Flight& b) {
  const Vec3 shift = rules.uses(Feature::deformation) ? rules.flow(a.position - b.position, a.time) : Vec3{};
  const Vec3 first = a.velocity;
  a.velocity = b.velocity + shift;
  b.velocity = first - shift;
}

/// The indices of the bodies in the order of their ranks: by radius, and then by index.
std::vector<int> ranked_bodies(std::span<const Body> bodies);

bool has_discrete_sizes(std::span<const Body> bodies, std::span<const int> ranked);

}  // namespace carom
