#pragma once

#include "block_group.cuh"

namespace carom::cuda {

/// A set of a tile's places, in shared memory, that a block fills and then goes through in order. The order
/// makes neighbouring threads read neighbouring memory.
template <int Threads, int Places>
class Selection {
 public:
  __device__ void clear() {
    if (threadIdx.x < words) chosen_[threadIdx.x] = 0;
  }
  __device__ void add(int place) { atomicOr(chosen_ + place / warp_size, 1U << place % warp_size); }

  /// Lists what the block has added, and returns how many.
  __device__ int close() {
    __syncthreads();
    // Every warp does the same scan, which is quicker than to wait for one.
    const unsigned lane = threadIdx.x % warp_size;
    int total = 0;
#pragma unroll
    for (int first = 0; first < words; first += warp_size) {
      const unsigned word = chosen_[first + lane];
      int end = __popc(word);
#pragma unroll
      for (unsigned distance = 1; distance < warp_size; distance *= 2) {
        const int before = __shfl_up_sync(~0U, end, distance);
        if (lane >= distance) end += before;
      }
      const unsigned from = threadIdx.x / warp_size * part;
      int index = total + end - __popc(word >> from);
      for (unsigned bits = word >> from & ((1U << part) - 1); bits != 0; bits &= bits - 1)
        places_[index++] = static_cast<std::uint16_t>((first + lane) * warp_size + from + lowest_bit(bits));
      total += __shfl_sync(~0U, end, warp_size - 1);
    }
    __syncthreads();
    return total;
  }

  __device__ int operator[](int index) const { return places_[index]; }

 private:
  static constexpr int words = Places / warp_size;
  /// The bits of each word that one warp lists.
  static constexpr unsigned part = warp_size / (Threads / warp_size);

  unsigned chosen_[words];
  std::uint16_t places_[Places];
};

}  // namespace carom::cuda
