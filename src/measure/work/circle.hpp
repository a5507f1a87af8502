#pragma once

#include "carom/dynamics/portable.hpp"

namespace carom::measure {

inline constexpr double pi = 3.141592653589793;

/// An angle in units of 2^-32 of a turn, so that sums and integer multiples wrap exactly.
using Angle = std::uint32_t;

CAROM_HD Angle angle_of(double turns) {
  return static_cast<Angle>(static_cast<std::uint64_t>((turns - std::floor(turns)) * 0x1p32));
}

struct Phasor {
  float cosine;
  float sine;
};

/// Good to 1e-6, free of branches, and with the same bits on every processor.
CAROM_HD Phasor phasor(Angle angle) {
  // Taylor series for half the angle, which lies within a quarter turn of 0.
  const float x = static_cast<float>(static_cast<std::int32_t>(angle)) * static_cast<float>(pi * 0x1p-32);
  const float y = x * x;
  float sine = -1.0F / 39916800;
  sine = sine * y + 1.0F / 362880;
  sine = sine * y - 1.0F / 5040;
  sine = sine * y + 1.0F / 120;
  sine = sine * y - 1.0F / 6;
  sine = sine * y * x + x;
  float cosine = 1.0F / 479001600;
  cosine = cosine * y - 1.0F / 3628800;
  cosine = cosine * y + 1.0F / 40320;
  cosine = cosine * y - 1.0F / 720;
  cosine = cosine * y + 1.0F / 24;
  cosine = cosine * y - 0.5F;
  cosine = cosine * y + 1;
  return {1 - 2 * sine * sine, 2 * sine * cosine};
}

}  // namespace carom::measure
