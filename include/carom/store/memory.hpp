#pragma once

#include <array>

#include "carom/dynamics/portable.hpp"

namespace carom {

/// Reads a record from the device's main memory, whole and at this point of the program. Left to itself the
/// GPU compiler reads each member where it is first used, and so turns one wait for memory into several.
template <class T>
CAROM_HD T fetch(const T* record) {
#ifdef __CUDA_ARCH__
  static_assert(alignof(T) % 16 == 0);
  std::array<uint4, sizeof(T) / 16> words;
  const std::size_t address = __cvta_generic_to_global(record);
  CAROM_UNROLL
  for (std::size_t k = 0; k < words.size(); ++k) {
    asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[k].x), "=r"(words[k].y), "=r"(words[k].z), "=r"(words[k].w)
                 : "l"(address + 16 * k));
  }
  return bits_as<T>(words);
#else
  return *record;
#endif
}

CAROM_HD void prefetch(const void* memory) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(memory)));
#else
  __builtin_prefetch(memory);
#endif
}

}  // namespace carom
