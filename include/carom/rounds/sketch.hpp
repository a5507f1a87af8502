#pragma once

// Single precision: the conversions into it, the leash, and the test that rules a neighbour out.

#include "carom/rounds/world.hpp"

namespace carom::rounds {

inline constexpr float far_future = 1e30F;

/// Laps since the epoch began, rounded down. It never decreases with `time`.
CAROM_HD float elapsed(const World& world, const Epoch& epoch, double time) {
  return static_cast<float>(greater(time - epoch.start, 0.0) * world.survey.laps_per_time) * (1 - 0x1p-22F);
}

CAROM_HD Turns turns_of(const Survey& survey, Vec3 position) {
  const auto along = [](double turns) {
    return static_cast<std::uint32_t>(bits_as<std::uint64_t>(turns + 0x1.8p52));
  };
  return {along(position.x * survey.turns_per_length.x), along(position.y * survey.turns_per_length.y),
          along(position.z * survey.turns_per_length.z)};
}

/// From `b` to the nearest image of `a`.
CAROM_HD Float3 separation(const Survey& survey, const Turns& a, const Turns& b) {
  const auto along = [&](int axis) {
    return static_cast<float>(static_cast<std::int32_t>(a[axis] - b[axis])) * survey.units_per_turn[axis];
  };
  return {along(0), along(1), along(2)};
}

CAROM_HD float dot(const Float3& a, const Float3& b) {
  return std::fma(a[0], b[0], std::fma(a[1], b[1], a[2] * b[2]));
}

/// Roots and quotients that may be a few ulps off, which the margin covers.
CAROM_HD float rough_root(float square) {
#ifdef __CUDA_ARCH__
  float root;
  asm("sqrt.approx.f32 %0, %1;" : "=f"(root) : "f"(square));
  return root;
#else
  return std::sqrt(square);
#endif
}

CAROM_HD float rough_quotient(float a, float b) {
#ifdef __CUDA_ARCH__
  return __fdividef(a, b);
#else
  return a / b;
#endif
}

CAROM_HD std::uint32_t radius_bound(const Survey& survey, double radius) {
  return static_cast<std::uint32_t>(radius / survey.radius_step) + 1;
}

/// `bounds` are those of the particle's last sketch in this epoch, or its `radius_bound`.
CAROM_HD Sketch sketch_of(const World& world, const Epoch& epoch, const Flight& flight,
                          std::uint32_t bounds) {
  const Rules& rules = world.rules;
  const float time = elapsed(world, epoch, flight.time);
  const double since_start = time * rules.lap_length;
  // Extrapolating to exactly the rounded time keeps that rounding out of the position.
  const double since_birth = since_start + (epoch.start - flight.time);
  Vec3 position = flight.position;
  Vec3 velocity = flight.velocity;
  if (rules.has_gravity) {
    const double fallen = flight.time - epoch.start;
    position = scaled_add(-0.5 * fallen * fallen, rules.physics.gravity, position);
    velocity = scaled_add(-fallen, rules.physics.gravity, velocity);
  }
  const Vec3 scaled = rules.lap_length * world.survey.units_per_length * velocity;
  const Float3 rough{static_cast<float>(scaled.x), static_cast<float>(scaled.y),
                     static_cast<float>(scaled.z)};
  const std::uint32_t speed = bits_as<std::uint32_t>(1.01F * rough_root(dot(rough, rough))) & 0xFFFF0000;
  return {turns_of(world.survey, scaled_add(since_birth, velocity, position)), time, rough,
          greater(speed, bounds & 0xFFFF0000) | (bounds & 0xFFFF)};
}

/// A time no later than the flight's exit from its leash, and later than the epoch's start.
CAROM_HD double leash_exit(const World& world, const Epoch& epoch, const Sketch& sketch,
                           const Anchor& anchor) {
  const float speed_squared = dot(sketch.velocity, sketch.velocity);
  if (speed_squared < 1e-30F) return never;
  const Float3 offset = separation(world.survey, sketch.position, anchor.position);
  const float outward = dot(offset, sketch.velocity);
  const float room = world.survey.leash * world.survey.leash - dot(offset, offset);
  const float root = rough_root(greater(std::fma(room, speed_squared, outward * outward), 0.0F));
  const float exit =
      (sketch.time + greater(rough_quotient(root - outward, speed_squared), 0.0F)) * (1 - 0x1p-19F);
  return greater(std::fma(static_cast<double>(exit), world.rules.lap_length, epoch.start),
                 just_after(epoch.start));
}

/// The searching particle, as every neighbour is compared with it.
struct Seeker {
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
struct Prospect {
  /// Not positive if the seeker may touch one of the neighbour's ended flights, or its latest at once.
  Real clearance;
  /// If `closing` is negative and `discriminant` positive, the latest flight is met no earlier than
  /// `earliest`.
  Real closing;
  Real discriminant;
  Real time;
  Real gap;
};

/// A neighbour's sketch, unpacked, with its position relative to the seeker's.
template <class Real>
struct Sighting {
  std::array<Real, 3> offset;
  std::array<Real, 3> velocity;
  Real time;
  Real top_speed;
  Real radius_steps;
};

/// `Math` supplies `all`, `max` and `fma` for `Real`.
template <class Math, class Real>
CAROM_HD Prospect<Real> prospect_of(const Seeker& seeker, const Sighting<Real>& other) {
  const Real from = Math::all(seeker.from);
  const Real time = Math::max(from, other.time);
  const Real other_flown = time - other.time;
  const Real own_flown = time - Math::all(seeker.sketch.time);
  Real distance_squared = Math::all(0);
  Real closing = distance_squared;
  Real speed_squared = distance_squared;
  for (int axis = 0; axis < 3; ++axis) {
    const Real own_reversed = Math::all(-seeker.sketch.velocity[axis]);
    const Real r =
        Math::fma(own_reversed, own_flown, Math::fma(other.velocity[axis], other_flown, other.offset[axis]));
    const Real v = other.velocity[axis] + own_reversed;
    distance_squared = Math::fma(r, r, distance_squared);
    closing = Math::fma(r, v, closing);
    speed_squared = Math::fma(v, v, speed_squared);
  }
  const Real contact = Math::fma(other.radius_steps, Math::all(seeker.radius_step), Math::all(seeker.reach));
  // Since `from`, the two cannot have parted faster than their speeds allow.
  const Real unseen = Math::fma(time, Math::all(1 + 0x1p-20F), Math::all(-seeker.from));
  const Real near = Math::fma(unseen, other.top_speed + Math::all(seeker.speed), contact);
  const Real gap = distance_squared - contact * contact;
  return {distance_squared - near * near, closing, closing * closing - gap * speed_squared, time, gap};
}

/// Earliest contact times are shrunk by this, to stay below the true ones.
inline constexpr float shrink = 1 - 0x1p-19F;

/// Which of up to 32 neighbours need an exact test.
struct Sifted {
  /// These do, whatever else is found.
  std::uint32_t first = 0;
  /// These do only if nothing is found before `others_from`.
  std::uint32_t others = 0;
  float others_from = far_future;

  /// Files a neighbour that cannot be met before `earliest`.
  CAROM_HD void add_possible(std::uint32_t bit, float earliest) {
    others |= bit;
    others_from = lesser(others_from, greater(earliest, likely_from_));
    if (earliest < likely_from_) {
      likely_from_ = earliest;
      likely_ = bit;
    }
  }
  CAROM_HD void finish() {
    first |= likely_;
    others &= ~likely_;
  }

 private:
  std::uint32_t likely_ = 0;
  float likely_from_ = far_future;
};

struct ScalarMath {
  CAROM_HD static float all(float value) { return value; }
  CAROM_HD static float max(float a, float b) { return greater(a, b); }
  CAROM_HD static float fma(float a, float b, float c) { return std::fma(a, b, c); }
};

struct alignas(16) Quad {
  std::array<int, 4> slots;
};

/// Sifts the quads of `row` that begin at 0, `stride`, 2 `stride` and so on below `length`: at most eight.
/// Bit 4 q + k stands for entry q `stride` + k.
CAROM_HD Sifted sift(const World& world, const Seeker& seeker, const int* row, int length, int stride) {
  Sifted sifted;
  for (int quad = 0; quad < 8 && quad * stride < length; ++quad) {
    const Quad entries = *reinterpret_cast<const Quad*>(row + std::ptrdiff_t{quad} * stride);
    // Four loads in flight hide most of their latency.
    std::array<Sketch, 4> others;
    for (int k = 0; k < 4; ++k) others[k] = world.sketches[entries.slots[k]];
    CAROM_UNROLL
    for (int k = 0; k < 4; ++k) {
      const Sketch& other = others[k];
      const Prospect<float> prospect = prospect_of<ScalarMath, float>(
          seeker, {separation(world.survey, other.position, seeker.sketch.position), other.velocity,
                   other.time, bits_as<float>(other.bounds), static_cast<float>(other.bounds & 0xFFFF)});
      if (entries.slots[k] == seeker.slot || entries.slots[k] == seeker.twin) continue;
      const std::uint32_t bit = 1U << (4 * quad + k);
      if (prospect.clearance <= 0 || world.survey.cramped) {
        sifted.first |= bit;
      } else if (prospect.closing < 0 && prospect.discriminant > 0) {
        const float wait = rough_quotient(prospect.gap, rough_root(prospect.discriminant) - prospect.closing);
        sifted.add_possible(bit, (prospect.time + wait) * shrink);
      }
    }
  }
  sifted.finish();
  return sifted;
}

}  // namespace carom::rounds
