#pragma once

#include <cmath>

namespace carom {

/// From operations that round alike on every processor.
inline double portable_exp(double x) {
  constexpr double log_two = 0.6931471805599453;
  const double twos = std::round(x / log_two);
  const double rest = x - twos * log_two;
  double series = 1;
  for (int term = 14; term > 0; --term) series = 1 + series * rest / term;
  return std::ldexp(series, static_cast<int>(twos));
}

}  // namespace carom
