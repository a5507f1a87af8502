#pragma once

#include <array>

#include "carom/dynamics/portable.hpp"

namespace carom {

using PhiloxBlock = std::array<std::uint64_t, 4>;

/// The upper half of a 128-bit product.
CAROM_HD std::uint64_t high_product(std::uint64_t a, std::uint64_t b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  __extension__ using Wide = unsigned __int128;
  return static_cast<std::uint64_t>(Wide{a} * b >> 64);
#endif
}

/// Philox 4x64 with ten rounds (Salmon, Moraes, Dror and Shaw, SC11): random bits for each counter and key.
/// One copy serves all the draws of a kick, which a GPU would otherwise wait to fetch.
CAROM_COLD PhiloxBlock philox(PhiloxBlock counter, std::array<std::uint64_t, 2> key) {
  constexpr std::uint64_t first_factor = 0xD2E7470EE14C6C93;
  constexpr std::uint64_t second_factor = 0xCA5A826395121157;
  for (int round = 0; round < 10; ++round) {
    counter = {high_product(second_factor, counter[2]) ^ counter[1] ^ key[0], second_factor * counter[2],
               high_product(first_factor, counter[0]) ^ counter[3] ^ key[1], first_factor * counter[0]};
    key = {key[0] + 0x9E3779B97F4A7C15, key[1] + 0xBB67AE8584CAA73B};
  }
  return counter;
}

/// Counter-based deviates: the sequence depends on the four constructor arguments and on nothing else.
class Random {
 public:
  /// Streams below 2^31 are the stages' own; set-up uses those above.
  CAROM_HD Random(std::uint64_t seed, std::uint32_t stream, std::uint32_t particle, std::uint64_t draw = 0)
      : key_{seed, stream}, counter_{particle, draw, 0, 0} {}

  /// Uniform in (0, 1), ends excluded.
  CAROM_HD double uniform() {
    if (left_ == 0) {
      block_ = philox(counter_, key_);
      ++counter_[2];
      left_ = 4;
    }
    // Constant indices keep the block in a GPU's registers.
    const std::uint64_t bits = block_[3];
    block_ = {0, block_[0], block_[1], block_[2]};
    --left_;
    return (static_cast<double>(bits >> 12) + 0.5) * 0x1p-52;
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
  std::array<std::uint64_t, 2> key_;
  PhiloxBlock counter_;
  PhiloxBlock block_{};
  int left_ = 0;
};

}  // namespace carom
