#pragma once

#include <Random123/philox.h>

#include "carom/dynamics/portable.hpp"

namespace carom {

/// Counter-based deviates: the sequence depends on the four constructor arguments and on nothing else.
class Random {
 public:
  /// Streams below 2^31 are the stages' own; set-up uses those above.
  CAROM_HD Random(std::uint64_t seed, std::uint32_t stream, std::uint32_t particle, std::uint64_t draw = 0)
      : key_{{seed, stream}}, counter_{{particle, draw, 0, 0}} {}

  /// Uniform in (0, 1), ends excluded.
  CAROM_HD double uniform() {
    if (left_ == 0) {
      block_ = r123::Philox4x64()(counter_, key_);
      ++counter_.v[2];
      left_ = 4;
    }
    return (static_cast<double>(block_.v[--left_] >> 12) + 0.5) * 0x1p-52;
  }

  CAROM_HD double exponential() { return -portable_log(uniform()); }

  /// A standard normal deviate by the polar method, which needs no sine.
  CAROM_HD double normal() {
    for (;;) {
      const double x = 2 * uniform() - 1;
      const double y = 2 * uniform() - 1;
      const double square = std::fma(x, x, y * y);
      if (square < 1) return x * std::sqrt(-2 * portable_log(square) / square);
    }
  }

 private:
  r123::Philox4x64::key_type key_;
  r123::Philox4x64::ctr_type counter_;
  r123::Philox4x64::ctr_type block_{};
  int left_ = 0;
};

}  // namespace carom
