#pragma once

#include "carom/dynamics/box.hpp"
#include "measure/work/circle.hpp"

namespace carom::measure {

/// A wave vector, in whole waves along each edge of the box.
struct Wave {
  std::int32_t x, y, z;

  /// The wave vector over 2 pi.
  [[nodiscard]] CAROM_HD Vec3 in(const Box& box) const {
    const double along_x = x / box.length.x;
    const double along_y = (y - along_x * box.tilt.xy) / box.length.y;
    return {along_x, along_y,
            box.dimensions == 3 ? (z - along_x * box.tilt.xz - along_y * box.tilt.yz) / box.length.z : 0};
  }
  bool operator==(const Wave&) const = default;
};

/// A few particles of one species, as a range of the list sorted by species.
struct Batch {
  static constexpr std::uint32_t most = 256;
  /// The fixed-point 1 with which a batch's sum fits 32 bits, and so a CPU's vector lanes.
  static constexpr float one = 0x1p22F;

  std::uint32_t begin, end;
  std::int32_t species;
};

/// Writes each coordinate as a fraction of its edge, in the order of `ids`: all x, then all y, then all z.
struct FindAngles {
  Box box;
  std::size_t size;
  const std::uint32_t* ids;
  const Vec3* position;
  Angle* angles;

  CAROM_HD void operator()(std::size_t k) const {
    const Vec3 at = box.edges().fractions(position[ids[k]]);
    for (int axis = 0; axis < box.dimensions; ++axis) angles[axis * size + k] = angle_of(at[axis]);
  }
};

/// Sums exp(i q . r) in slots [wave, species, real and imaginary]. An item is a batch and a wave;
/// neighbouring items share the batch, so a warp reads each particle once.
struct SumWaves {
  std::size_t size;
  const Angle* angles;
  const Batch* batches;
  const Wave* waves;
  std::size_t wave_count;
  int species;

  template <class Sums>
  CAROM_HD void operator()(std::size_t item, Sums& sums) const {
    const Batch batch = batches[item / wave_count];
    const auto which = static_cast<int>(item % wave_count);
    const Wave wave = waves[which];
    std::int32_t real = 0;
    std::int32_t imaginary = 0;
    for (std::size_t k = batch.begin; k < batch.end; ++k) {
      const Phasor term =
          phasor(static_cast<Angle>(wave.x) * angles[k] + static_cast<Angle>(wave.y) * angles[size + k] +
                 static_cast<Angle>(wave.z) * angles[2 * size + k]);
      real += static_cast<std::int32_t>(term.cosine * Batch::one);
      imaginary += static_cast<std::int32_t>(term.sine * Batch::one);
    }
    const int slot = 2 * (which * species + batch.species);
    sums.add(slot, real);
    sums.add(slot + 1, imaginary);
  }
};

/// As `SumWaves`, with each particle weighted by the transform of its solid, in slots [wave, real and
/// imaginary].
struct SumSolidWaves {
  /// The fixed-point 1, for the largest particle's volume.
  static constexpr float one = 0x1p30F;

  std::size_t size;
  int dimensions;
  const Angle* angles;
  /// Over the largest.
  const float* radii;
  const Wave* waves;
  /// For each wave: where the largest particle is in `form_factor`.
  const float* places;
  std::size_t wave_count;
  const float* form_factor;

  template <class Sums>
  CAROM_HD void operator()(std::size_t item, Sums& sums) const {
    const std::size_t begin = item / wave_count * Batch::most;
    const auto which = static_cast<int>(item % wave_count);
    const Wave wave = waves[which];
    std::int64_t real = 0;
    std::int64_t imaginary = 0;
    for (std::size_t k = begin; k < lesser(begin + Batch::most, size); ++k) {
      const float radius = radii[k];
      const float place = places[which] * radius;
      const auto below = static_cast<int>(place);
      const float form = form_factor[below] +
                         (place - static_cast<float>(below)) * (form_factor[below + 1] - form_factor[below]);
      const float weight = one * form * radius * radius * (dimensions == 3 ? radius : 1);
      const Phasor term =
          phasor(static_cast<Angle>(wave.x) * angles[k] + static_cast<Angle>(wave.y) * angles[size + k] +
                 static_cast<Angle>(wave.z) * angles[2 * size + k]);
      real += static_cast<std::int32_t>(term.cosine * weight);
      imaginary += static_cast<std::int32_t>(term.sine * weight);
    }
    sums.add(2 * which, real);
    sums.add(2 * which + 1, imaginary);
  }
};

}  // namespace carom::measure
