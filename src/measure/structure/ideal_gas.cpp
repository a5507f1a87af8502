#include "measure/structure/ideal_gas.hpp"

#include <algorithm>

#include "measure/work/circle.hpp"
#include "setup/open_space.hpp"

namespace carom::measure {
namespace {

/// The widths that facing walls, or a container, leave to the centres of two particles.
struct Room {
  double narrow = never;
  double wide = never;

  Room() = default;
  Room(double length, double smaller, double larger)
      : narrow(std::max(length - larger, 1e-3 * larger)), wide(std::max(length - smaller, narrow)) {}

  /// The share of the narrow gap that the wide one covers, once it is moved so far.
  [[nodiscard]] double covered(double apart) const {
    return wide == never ? 1 : std::clamp(((narrow + wide) / 2 - apart) / narrow, 0.0, 1.0);
  }

  /// The same for disks or balls of these diameters. What they share is a cap of each.
  [[nodiscard]] double covered_round(double apart, bool is_ball) const {
    if (2 * apart >= wide + narrow) return 0;
    if (2 * apart <= wide - narrow) return 1;
    const double to_chord = apart / 2 + (wide * wide - narrow * narrow) / (8 * apart);
    const double ratio = wide / narrow;
    return cap(2 * (apart - to_chord) / narrow, is_ball) +
           cap(2 * to_chord / wide, is_ball) * ratio * ratio * (is_ball ? ratio : 1);
  }

 private:
  /// The share of a disk or ball that lies beyond a chord or plane, so many radii from its centre.
  static double cap(double from, bool is_ball) {
    if (is_ball) return 0.5 - 0.75 * from + 0.25 * from * from * from;
    constexpr int points = 256;
    double sum = 0;
    for (int k = 0; k < points; ++k) {
      const double u = from + (1 - from) * (k + 0.5) / points;
      sum += std::sqrt(std::max(1 - u * u, 0.0));
    }
    return 2 / pi * (1 - from) * sum / points;
  }
};

/// Two particles within walls and a container.
class IdealPair {
 public:
  IdealPair(const Box& box, double smaller, double larger) : dimensions_(box.dimensions) {
    for (int axis = 0; axis < dimensions_; ++axis) {
      if (box.container.encloses(axis)) continue;
      if (box.walled[axis]) gaps_[axis] = {box.length[axis], smaller, larger};
      volume_ *= box.walled[axis] ? gaps_[axis].wide : box.length[axis];
    }
    std::ranges::sort(gaps_, {}, &Room::wide);
    if (!box.container.exists()) return;
    shape_ = box.container.shape;
    across_ = {box.container.diameter, smaller, larger};
    const double wide = across_.wide;
    volume_ *= pi / 4 * wide * wide * (shape_ == Shape::sphere && dimensions_ == 3 ? 2 * wide / 3 : 1);
  }

  /// The chance that they are between `inner` and `outer` apart.
  [[nodiscard]] double chance(double inner, double outer) const {
    const double shell = dimensions_ == 2 ? pi * (outer * outer - inner * inner)
                                          : 4 * pi / 3 * (outer * outer * outer - inner * inner * inner);
    if (shape_ != Shape::none) return shell / volume_ * share_in_container((inner + outer) / 2);
    return shell / volume_ * (gaps_[0].wide == never ? 1 : share_inside((inner + outer) / 2));
  }

 private:
  [[nodiscard]] double share_in_container(double radius) const {
    if (dimensions_ == 2 || shape_ == Shape::sphere) return across_.covered_round(radius, dimensions_ == 3);
    constexpr int points = 256;
    const double reach = (across_.narrow + across_.wide) / (2 * radius);
    const double lowest = reach < 1 ? std::sqrt(1 - reach * reach) : 0;
    double sum = 0;
    for (int k = 0; k < points; ++k) {
      const double cosine = lowest + (1 - lowest) * (k + 0.5) / points;
      sum += across_.covered_round(radius * std::sqrt(1 - cosine * cosine), false) *
             gaps_[0].covered(radius * cosine);
    }
    return (1 - lowest) * sum / points;
  }

  /// The mean share of a shell that lies between the walls, by the midpoint rule over one octant.
  [[nodiscard]] double share_inside(double radius) const {
    const auto inside = [&](int axis, double cosine) { return gaps_[axis].covered(radius * cosine); };
    const auto ring = [&](int first_axis, double sine, int points) {
      double sum = 0;
      for (int k = 0; k < points; ++k) {
        const Phasor around = phasor(angle_of((k + 0.5) / (4 * points)));
        sum += inside(first_axis, sine * around.cosine) * inside(first_axis + 1, sine * around.sine);
      }
      return sum / points;
    };
    if (dimensions_ == 2) return ring(0, 1, 2048);
    constexpr int points = 64;
    const double highest = std::min(1.0, (gaps_[0].narrow + gaps_[0].wide) / (2 * radius));
    double sum = 0;
    for (int k = 0; k < points; ++k) {
      const double cosine = highest * (k + 0.5) / points;
      sum += inside(0, cosine) * ring(1, std::sqrt(1 - cosine * cosine), gaps_[1].wide == never ? 1 : points);
    }
    return highest * sum / points;
  }

  int dimensions_;
  /// Open to the smaller particle.
  double volume_ = 1;
  Shape shape_ = Shape::none;
  Room across_;
  /// Between facing walls, narrowest first.
  std::array<Room, 3> gaps_;
};

}  // namespace

std::vector<double> ideal_chances(const Box& box, const std::vector<Obstacle>& obstacles, double smaller,
                                  double larger, int shells, double width) {
  std::vector<double> chances =
      OpenSpace(box, obstacles, larger / 2).pair_factors({box, obstacles, smaller / 2}, shells, width);
  const IdealPair pair(box, smaller, larger);
  for (int shell = 0; shell < shells; ++shell)
    chances[shell] *= pair.chance(shell * width, (shell + 1) * width);
  return chances;
}

}  // namespace carom::measure
