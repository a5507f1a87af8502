#pragma once

// When a flight touches a surface. Under gravity a curved one gives a quartic, and a vibrating one a
// transcendental equation, so the search steps towards the root by bounds that cannot overshoot.

#include "dynamics/rules.hpp"
#include "dynamics/sine.hpp"

namespace carom {

/// A measure of the room between a particle and a surface, which is 0 where they touch.
struct Clearance {
  double gap;
  double rate;
  /// They cannot touch for this long.
  double safe;
};

/// When a parabola that starts at 0 or more first falls below 0.
CAROM_HD double time_to_close(double gap, double rate, double curvature) {
  if (rate >= 0 && curvature >= 0) return never;
  const double discriminant = std::fma(rate, rate, -2 * curvature * greater(gap, 0.0));
  if (discriminant < 0) return never;
  const double root = std::sqrt(discriminant);
  return rate < 0 ? 2 * greater(gap, 0.0) / (root - rate) : (rate + root) / -curvature;
}

/// `clearance(wait)` describes the flight so long after its start. The steps always begin there, so `until`
/// can only turn a later answer into `never`.
template <Model M, class Gap>
CAROM_HD double first_touch(const Rules<M>& rules, double start, double until, const Gap& clearance) {
  const double tick = 0x1p-52 * rules.lap_length;
  // Rounding can carry a long step a little too far. This share of the wait may be taken back.
  constexpr double overshoot = 0x1p-20;
  for (double wait = 0;;) {
    const Clearance now = clearance(wait);
    if (now.gap <= 0 && now.rate < 0)
      return greater(start + (wait - lesser(now.gap / now.rate, overshoot * wait)), just_after(start));
    wait += now.safe;
    if (!(start + wait * (1 - 2 * overshoot) <= until)) return never;
    if (now.safe <= tick) return greater(start + wait, just_after(start));
  }
}

/// The room above a plane, which may vibrate.
struct FlatGap {
  /// Relative to the middle of the vibration.
  double height;
  double speed;
  double acceleration;
  double amplitude = 0;
  double frequency = 0;
  double phase = 0;

  CAROM_HD Clearance operator()(double wait) const {
    const double gap = std::fma(wait, std::fma(0.5 * wait, acceleration, speed), height);
    const double rate = std::fma(wait, acceleration, speed);
    const double beyond = gap - std::fabs(amplitude);
    const double to_envelope = time_to_close(beyond, rate, acceleration);
    if (amplitude == 0 || beyond > std::fabs(amplitude)) return {beyond, rate, to_envelope};
    const SineCosine wave = portable_sine(std::fma(frequency, wait, phase));
    const double angular = full_turn * frequency;
    Clearance room{std::fma(-amplitude, wave.sine, gap), std::fma(-amplitude * angular, wave.cosine, rate),
                   0};
    room.safe = time_to_close(room.gap, room.rate, acceleration - std::fabs(amplitude) * angular * angular);
    if (beyond > 0) room.safe = greater(room.safe, to_envelope);
    return room;
  }
};

/// The room outside or inside a sphere or cylinder, as half a difference of squares. For a cylinder, the
/// vectors are without their parts along its axis.
struct RoundGap {
  Vec3 offset;
  Vec3 velocity;
  Vec3 gravity;
  /// The offset's length at contact, and the rate at which that grows.
  double distance;
  double growth;
  /// 1 outside, and -1 inside.
  double side;

  [[nodiscard]] CAROM_HD Vec3 offset_after(double wait) const {
    return scaled_add(wait, scaled_add(0.5 * wait, gravity, velocity), offset);
  }

  CAROM_HD Clearance operator()(double wait) const {
    const Vec3 r = offset_after(wait);
    const Vec3 v = scaled_add(wait, gravity, velocity);
    const double contact = std::fma(wait, growth, distance);
    const double gap = 0.5 * side * std::fma(-contact, contact, dot(r, r));
    const double rate = side * std::fma(-contact, growth, dot(r, v));
    const double bend = dot(v, v) + dot(r, gravity) - growth * growth;
    const double plain = time_to_close(gap, rate, side * bend);
    const double pull = dot(gravity, gravity);
    if (pull == 0) return {gap, rate, plain};

    // The curvature is a parabola in time. Its least value over a window bounds a step within that window.
    const double size = norm(r) + contact;
    const double window = lesser(plain, size / std::sqrt(dot(v, v) + size * std::sqrt(pull)));
    const double along = dot(v, gravity);
    const double worst = side > 0 ? lesser(greater(-along / pull, 0.0), window) : window;
    const double least = lesser(side * bend, side * (bend + worst * (3 * along + 1.5 * worst * pull)));
    return {gap, rate, lesser(time_to_close(gap, rate, least), window)};
  }
};

}  // namespace carom
