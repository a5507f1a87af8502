#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

// CAROM_HD marks code that the host and the device both run. CAROM_COLD keeps a rare path out of line, where
// it costs the hot path no registers. CAROM_TEAM_CODE lets a template call a team that exists on one side
// only.
#ifdef __CUDACC__
#define CAROM_HD __host__ __device__ __forceinline__
#define CAROM_INLINE CAROM_HD
#define CAROM_COLD __host__ __device__ __noinline__ inline
#define CAROM_TEAM_CODE _Pragma("nv_exec_check_disable")
#else
#define CAROM_HD inline
#define CAROM_INLINE [[gnu::always_inline]] inline
#define CAROM_COLD inline
#define CAROM_TEAM_CODE
#endif
#ifdef __CUDA_ARCH__
#define CAROM_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define CAROM_UNROLL
#else
#define CAROM_UNROLL _Pragma("GCC unroll 6")
#endif

namespace carom {

inline constexpr double never = std::numeric_limits<double>::infinity();

template <class To, class From>
CAROM_HD To bits_as(From value) {
  static_assert(sizeof(To) == sizeof(From));
  To result;
  __builtin_memcpy(&result, &value, sizeof result);
  return result;
}

// Unlike std::min and std::max these take values, so device code may pass them namespace constants.
template <class T>
CAROM_HD T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
CAROM_HD T greater(T a, T b) {
  return a < b ? b : a;
}

CAROM_HD int lowest_bit(std::uint32_t mask) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(mask)) - 1;
#else
  return std::countr_zero(mask);
#endif
}

/// The next double above a positive, finite one.
CAROM_HD double just_after(double time) { return bits_as<double>(bits_as<std::uint64_t>(time) + 1); }

/// The natural logarithm of a positive, normal number, from operations that round alike on every processor.
CAROM_HD double portable_log(double x) {
  constexpr std::uint64_t root_half = 0x3FE6A09E667F3BCD;
  const auto exponent = static_cast<std::int64_t>(bits_as<std::uint64_t>(x) - root_half) >> 52;
  const auto mantissa =
      bits_as<double>(bits_as<std::uint64_t>(x) - (static_cast<std::uint64_t>(exponent) << 52));
  // log m = 2 atanh s, and |s| < 0.172 makes twelve terms enough.
  const double s = (mantissa - 1) / (mantissa + 1);
  double series = 0;
  for (int odd = 23; odd > 0; odd -= 2) series = std::fma(series, s * s, 1.0 / odd);
  return std::fma(static_cast<double>(exponent), 0.6931471805599453, 2 * s * series);
}

}  // namespace carom
