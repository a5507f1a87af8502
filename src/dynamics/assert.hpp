#pragma once

#include <cstdio>
#include <cstdlib>

#include "carom/dynamics/portable.hpp"

namespace carom {

/// Whether invariants are checked. The sanitized builds check them; in the others they cost nothing.
#ifdef CAROM_ASSERTIONS
inline constexpr bool checks_invariants = true;
#else
inline constexpr bool checks_invariants = false;
#endif

CAROM_COLD void invariant_failed(const char* condition, const char* file, int line) {
#ifdef __CUDA_ARCH__
  printf("%s:%d: the invariant %s is broken\n", file, line, condition);
  __trap();
#else
  std::fprintf(stderr, "%s:%d: the invariant %s is broken\n", file, line, condition);
  std::abort();
#endif
}

}  // namespace carom

/// For the host and the device. The condition is always compiled, so it cannot go stale.
#define CAROM_ASSERT(...)                                                              \
  do {                                                                                 \
    if constexpr (::carom::checks_invariants) {                                        \
      if (!(__VA_ARGS__)) ::carom::invariant_failed(#__VA_ARGS__, __FILE__, __LINE__); \
    }                                                                                  \
  } while (false)
