#pragma once

#include "carom/device.hpp"

// Defined in kernels/measure, for each work functor. All three queue their work and return.

namespace carom::measure::gpu {

template <class Work>
void for_each(Device& device, std::size_t items, const Work& work);

template <class Work>
void tally(Device& device, std::size_t items, const Work& work, std::int64_t* sums, std::size_t slots);

/// In place. `scratch` is grown as needed.
void exclusive_scan(Device& device, Buffer<std::uint32_t>& values, Buffer<std::byte>& scratch);

}  // namespace carom::measure::gpu
