#pragma once

// A restitution that falls with the speed of the impact.

#include "carom/dynamics/portable.hpp"

namespace carom {

/// x^(-1/5) for a positive, normal x, with the same bits on every machine.
CAROM_HD double inverse_fifth_root(double x) {
  // A number's bits are nearly its logarithm, so this guess is within 4%. Newton's steps need no division.
  double root = bits_as<double>(0x4CB8A9C000000000 - bits_as<std::uint64_t>(x) / 5);
  for (int step = 0; step < 4; ++step) {
    const double square = root * root;
    root = std::fma(0.2 * root, std::fma(-x * root, square * square, 1.0), root);
  }
  return root;
}

/// The restitution at `speed`, if it is `value` at `at_speed`. With an `at_speed` of 0 it is constant.
///
/// e = (1 + b g^(1/5))^-5 stays between 0 and 1, and has the first two orders of a damped Hertzian contact.
CAROM_HD double restitution_at(double speed, double value, double at_speed) {
  if (at_speed == 0 || value == 0) return value;
  const double slowness = inverse_fifth_root(greater(speed / at_speed, 0x1p-1000));
  const double root = slowness / (slowness + greater(inverse_fifth_root(value) - 1, 0.0));
  return root * (root * root) * (root * root);
}

}  // namespace carom
