#pragma once

// What both a sweep and the CUDA back end must know of how runs share a GPU.

namespace carom {

inline constexpr int most_blocks_on_a_multiprocessor = 4;
inline constexpr int most_kernels_at_once = 128;

}  // namespace carom
