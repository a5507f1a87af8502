#pragma once

#include "carom/dynamics/box.hpp"
#include "measure/work/circle.hpp"

namespace carom::measure {

/// A wave vector, in whole waves along each edge of the box.
struct Wave {
  std::int32_t x, y, z;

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
    const Vec3 at = position[ids[k]];
    for (int axis = 0; axis < box.dimensions; ++axis)
      angles[axis * size + k] = angle_of(at[axis] / box.length[axis]);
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

}  // namespace carom::measure
