#include "engine/bulk_motion.hpp"

#include <algorithm>

#include "actions/action.hpp"
#include "dynamics/laps.hpp"

namespace carom {

BulkMotion::BulkMotion(const Rules<>& rules, const BodyStatistics& statistics, const Totals& totals)
    : rules_(rules),
      drift_(shared_part(rules, 1 / statistics.total_mass * totals.momentum)),
      speed_(std::sqrt(2 * totals.kinetic_energy / statistics.total_mass)),
      agitation_(std::sqrt(std::max(speed_ * speed_ - dot(drift_, drift_), 0.0))) {}

Vec3 BulkMotion::shared_part(const Rules<>& rules, Vec3 vector) {
  if (const Bath bath = bath_of(rules.physics); bath.rate > 0 || bath.temperature > 0) return {};
  for (int axis = 0; axis < 3; ++axis) vector[axis] = rules.box.periodic(axis) ? vector[axis] : 0;
  return vector;
}

Vec3 BulkMotion::common_acceleration(const Rules<>& rules) {
  const bool is_held_back = rules.is_obstructed || rules.physics.any_wall([](const WallPhysics& wall) {
    return wall.roughness.is_rough();
  });
  return is_held_back ? Vec3{} : shared_part(rules, rules.physics.gravity);
}

Vec3 BulkMotion::drift_to_follow() const { return norm(drift_) > 0.25 * agitation_ ? drift_ : Vec3{}; }

bool BulkMotion::is_frozen(const StageKind& kind, double lap_length) const {
  const bool is_kept_going = kind.is_driven || kind.changes_density || kind.is_pressed;
  const bool dies_out = !is_kept_going && (kind.dissipates || kind.fall != Vec3{});
  return dies_out && lap_length >= longest_lap(rules_.box, speed_) &&
         lap_length * agitation_ < 0x1p-16 * longest_travel(rules_.box);
}

}  // namespace carom
