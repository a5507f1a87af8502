#pragma once

#include "carom/dynamics/portable.hpp"

namespace carom {

inline constexpr double full_turn = 6.283185307179586;

struct SineCosine {
  double sine;
  double cosine;
};

/// Of an angle in turns, from operations that round alike on every processor.
CAROM_HD SineCosine portable_sine(double turns) {
  const double halves = std::rint(2 * turns);
  const double x = full_turn * std::fma(-0.5, halves, turns);
  // Within a quarter turn, twelve terms of each series are enough.
  double sine = 1;
  double cosine = 1;
  CAROM_UNROLL
  for (int n = 22; n > 0; n -= 2) {
    sine = std::fma(sine, x * x * (-1.0 / (n * (n + 1))), 1);
    cosine = std::fma(cosine, x * x * (-1.0 / (n * (n - 1))), 1);
  }
  const double sign = std::rint(0.5 * halves) == 0.5 * halves ? 1 : -1;
  return {sign * x * sine, sign * cosine};
}

}  // namespace carom
