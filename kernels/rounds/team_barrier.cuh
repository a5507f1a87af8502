#pragma once

#include <cooperative_groups.h>

#include <cuda/atomic>

namespace carom::cuda {

/// The blocks that make up a team, which decides their barrier.
enum class Scope { block, cluster, grid };

/// A barrier in two halves, so that threads can read ahead while they wait.
class TeamBarrier {
 public:
  /// A grid meets at `word`, which starts as zero and is left fit for the next kernel.
  __device__ TeamBarrier(Scope scope, unsigned* word) : scope_(scope), word_(word) {
    if (scope == Scope::grid && speaks()) phase() = Word(*word).load(::cuda::memory_order_relaxed);
  }

  /// This block's number in its team, and the number of blocks in that.
  __device__ static int rank() { return static_cast<int>(blockIdx.x); }
  __device__ static int size() { return static_cast<int>(gridDim.x); }

  __device__ void arrive() const {
#if __CUDA_ARCH__ >= 900
    if (scope_ == Scope::cluster)
      return static_cast<void>(cooperative_groups::this_cluster().barrier_arrive());
#endif
    __syncthreads();
    if (scope_ != Scope::grid || !speaks()) return;
    // The shares add up to the top bit, so the last to arrive flips it and clears the rest.
    const unsigned share = blockIdx.x == 0 ? top_bit - (gridDim.x - 1) : 1;
    asm volatile("red.release.gpu.global.add.u32 [%0], %1;" ::"l"(__cvta_generic_to_global(word_)), "r"(share)
                 : "memory");
  }

  __device__ void wait() const {
#if __CUDA_ARCH__ >= 900
    if (scope_ == Scope::cluster) return cooperative_groups::this_cluster().barrier_wait();
#endif
    if (scope_ != Scope::grid) return;
    if (speaks()) {
      const unsigned before = phase();
      while (((Word(*word_).load(::cuda::memory_order_acquire) ^ before) & top_bit) == 0) {
      }
      phase() = before ^ top_bit;
    }
    __syncthreads();
  }

 private:
  using Word = ::cuda::atomic_ref<unsigned, ::cuda::thread_scope_device>;
  static constexpr unsigned top_bit = 1U << 31;

  /// The last warp is the least likely to have other work.
  __device__ static bool speaks() { return threadIdx.x == blockDim.x - 1; }
  __device__ static unsigned& phase() {
    __shared__ unsigned before_this_barrier;
    return before_this_barrier;
  }

  Scope scope_;
  unsigned* word_;
};

/// For a kernel that is always one cluster.
struct ClusterBarrier {
  __device__ static int rank() { return static_cast<int>(blockIdx.x); }
  __device__ static int size() { return static_cast<int>(gridDim.x); }
  __device__ static void arrive() {
#if __CUDA_ARCH__ >= 900
    cooperative_groups::this_cluster().sync();
#endif
  }
  __device__ static void wait() {}
};

/// For one of a launch's many teams, each of a single block.
struct BlockBarrier {
  __device__ static int rank() { return 0; }
  __device__ static int size() { return 1; }
  __device__ static void arrive() { __syncthreads(); }
  __device__ static void wait() {}
};

}  // namespace carom::cuda
