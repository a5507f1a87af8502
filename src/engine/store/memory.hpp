#pragma once

#include <array>

#include "carom/dynamics/portable.hpp"

// A source file whose kernels keep arrays in a block's shared memory defines CAROM_ANY_MEMORY, and leaves it
// to the compiler to tell where an address is. The others address the GPU's main memory directly.
#if defined(__CUDA_ARCH__) && !defined(CAROM_ANY_MEMORY)
#define CAROM_MAIN_MEMORY
#endif

namespace carom {

/// Reads a record from the device's memory, whole and at this point of the program. Left to itself the
/// GPU compiler reads each member where it is first used, and so turns one wait for memory into several.
template <class T>
CAROM_HD T fetch(const T* record) {
#ifdef CAROM_MAIN_MEMORY
  const std::size_t address = __cvta_generic_to_global(record);
  if constexpr (sizeof(T) == 4) {
    std::uint32_t word;
    asm volatile("ld.global.u32 %0, [%1];" : "=r"(word) : "l"(address) : "memory");
    return bits_as<T>(word);
  } else if constexpr (sizeof(T) == 8) {
    std::uint64_t word;
    asm volatile("ld.global.u64 %0, [%1];" : "=l"(word) : "l"(address) : "memory");
    return bits_as<T>(word);
  } else {
    static_assert(alignof(T) % 16 == 0);
    std::array<uint4, sizeof(T) / 16> words;
    CAROM_UNROLL
    for (std::size_t k = 0; k < words.size(); ++k) {
      asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(words[k].x), "=r"(words[k].y), "=r"(words[k].z), "=r"(words[k].w)
                   : "l"(address + 16 * k)
                   : "memory");
    }
    return bits_as<T>(words);
  }
#else
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) >= 16)
    return bits_as<T>(*reinterpret_cast<const std::array<uint4, sizeof(T) / 16>*>(record));
#endif
  return *record;
#endif
}

/// A GPU thread stores 16 bytes at a time, and the cache takes each as a request of its own. Two threads that
/// write `paired` share out their records, a whole 32-byte sector to a request. That takes longer for each,
/// and less for a GPU full of them.
enum class Write { alone, paired };

#ifdef __CUDA_ARCH__
template <class T>
__device__ __forceinline__ void write_paired(T* record, const T& value) {
  static_assert(alignof(T) % 16 == 0 && sizeof(T) % 32 == 0);
  const unsigned present = __activemask();
  const unsigned lane = threadIdx.x % 32;
  const unsigned below = present & ((1U << lane) - 1);
  const unsigned above = present >> lane >> 1;
  const bool second = __popc(below) % 2 != 0;
  // A thread that is left over is its own mate, and writes both halves.
  const unsigned mate = second ? 31 - __clz(below) : lane + __ffs(above);
  auto* const own = reinterpret_cast<uint4*>(record);
  auto* const mates =
      reinterpret_cast<uint4*>(__shfl_sync(present, reinterpret_cast<std::uintptr_t>(record), mate));
  const auto words = bits_as<std::array<uint4, sizeof(T) / 16>>(value);
  CAROM_UNROLL
  for (std::size_t k = 0; k < words.size(); k += 2) {
    const uint4 given = second ? words[k] : words[k + 1];
    const uint4 taken{__shfl_sync(present, given.x, mate), __shfl_sync(present, given.y, mate),
                      __shfl_sync(present, given.z, mate), __shfl_sync(present, given.w, mate)};
    __stwb(second ? mates + k + 1 : own + k, second ? taken : words[k]);
    __stwb(second || mate == lane ? own + k + 1 : mates + k, second ? words[k + 1] : taken);
  }
}
#endif

/// Writes a record that no thread reads before the next barrier.
template <class T>
CAROM_HD void deposit(T* record, const T& value, [[maybe_unused]] Write how) {
#ifdef CAROM_MAIN_MEMORY
  if (how == Write::paired) return write_paired(record, value);
#endif
  *record = value;
}

CAROM_HD void prefetch([[maybe_unused]] const void* memory) {
#ifdef CAROM_MAIN_MEMORY
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(memory)));
#elif !defined(__CUDA_ARCH__)
  __builtin_prefetch(memory);
  // GCC takes a function that only prefetches for one without effect, and drops its calls.
  asm volatile("");
#endif
}

/// Tells a GPU's compiler that a pointer is not one into shared memory.
template <class T>
CAROM_HD T* in_main_memory(T* pointer) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
}

/// Keeps the compiler from holding what has been read in registers past this point.
CAROM_HD void forget_memory() { asm volatile("" ::: "memory"); }

}  // namespace carom
