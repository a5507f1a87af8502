#pragma once

// Relaxed atomics for the host and the device. Barriers between phases do all the ordering.

#include <type_traits>

#include "engine/store/memory.hpp"

namespace carom {

#ifdef __CUDA_ARCH__
__device__ inline unsigned long long* native(std::uint64_t* word) {
  return reinterpret_cast<unsigned long long*>(word);
}
template <class T>
__device__ T* native(T* word) {
  return word;
}
#endif

template <class T>
CAROM_HD T load_shared(const T* word) {
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile T*>(word);
#else
  T value;
  __atomic_load(word, &value, __ATOMIC_RELAXED);
  return value;
#endif
}

template <class T>
CAROM_HD void store_shared(T* word, T value) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile T*>(word) = value;
#else
  __atomic_store(word, &value, __ATOMIC_RELAXED);
#endif
}

/// Orders the reads and writes of lanes that run in step. On a GPU, all the lanes of a warp must call it.
CAROM_HD void sync_lanes() {
#ifdef __CUDA_ARCH__
  __syncwarp();
#endif
}

/// Returns the value before the addition.
template <class T>
CAROM_HD T atomic_add(T* word, T value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(native(word), value);
#else
  return __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
#endif
}

/// The same for 1. The GPU's compiler would gather a warp's additions, which is slower where few lanes add.
CAROM_HD int atomic_increment(int* word) {
#ifdef __CUDA_ARCH__
  return static_cast<int>(atomicInc(reinterpret_cast<unsigned*>(word), ~0U >> 1));
#else
  return atomic_add(word, 1);
#endif
}

CAROM_HD int atomic_exchange(int* word, int value) {
#ifdef __CUDA_ARCH__
  return atomicExch(word, value);
#else
  return __atomic_exchange_n(word, value, __ATOMIC_RELAXED);
#endif
}

/// Sets a word to `value` if it holds `expected`, and returns what it held.
template <class T>
CAROM_HD T exchange_if(T* word, T expected, T value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(native(word), expected, value);
#else
  __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

/// Lowers a word to `value`, and returns what it held.
template <class T>
CAROM_HD T fetch_min(T* word, T value) {
#ifdef __CUDA_ARCH__
  return atomicMin(native(word), value);
#else
  T seen = load_shared(word);
  while (value < seen &&
         !__atomic_compare_exchange_n(word, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return seen;
#endif
}

template <class T>
CAROM_HD void atomic_min(T* word, T value) {
#ifdef CAROM_MAIN_MEMORY
  if constexpr (std::is_same_v<T, std::uint32_t>) {
    // In a kernel with a fence, atomicMin would wait for the old value.
    asm volatile("red.relaxed.gpu.global.min.u32 [%0], %1;" ::"l"(__cvta_generic_to_global(word)), "r"(value)
                 : "memory");
  } else
#endif
    fetch_min(word, value);
}

/// For a word that many threads offer to and few raise.
template <class T>
CAROM_HD void atomic_max(T* word, T value) {
  T seen = load_shared(word);
#ifdef __CUDA_ARCH__
  if (value > seen) atomicMax(native(word), value);
#else
  while (value > seen &&
         !__atomic_compare_exchange_n(word, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

/// The same, where all threads offer to one word at once. On a GPU only the largest of a warp does.
CAROM_HD void atomic_max_together(std::uint64_t* word, std::uint64_t value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto upper = static_cast<unsigned>(value >> 32);
  if (upper != __reduce_max_sync(__activemask(), upper)) return;
#endif
  atomic_max(word, value);
}

/// Doubles that are not negative sort as their bits do.
CAROM_HD std::uint64_t ordered(double value) { return bits_as<std::uint64_t>(value); }
CAROM_HD double from_ordered(std::uint64_t bits) { return bits_as<double>(bits); }

/// A sum that many threads add to. Its halves are kept apart, so no carry has to be atomic and none is lost.
struct Counter {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  /// Adds a two's-complement number.
  CAROM_HD void add(std::uint64_t value) {
    if (value == 0) return;
    atomic_add(&low, value & 0xFFFFFFFF);
    atomic_add(&high, static_cast<std::uint64_t>(static_cast<std::int64_t>(value) >> 32));
  }
  /// The same, where the threads of a GPU would queue up for one counter. A warp first adds its own up.
  CAROM_HD void add_together(std::uint64_t value) {
#ifdef __CUDA_ARCH__
    const unsigned peers = __match_any_sync(__activemask(), reinterpret_cast<std::uintptr_t>(this));
    std::uint64_t sum = 0;
    for (unsigned left = peers; left != 0; left &= left - 1)
      sum += __shfl_sync(peers, value, lowest_bit(left));
    value = static_cast<int>(threadIdx.x % 32) == lowest_bit(peers) ? sum : 0;
#endif
    add(value);
  }
  /// The sum, if it fits 64 bits.
  [[nodiscard]] CAROM_HD std::int64_t value() const { return static_cast<std::int64_t>((high << 32) + low); }
};

}  // namespace carom
