#pragma once

// What only some frames have: spins, per-particle properties, the container, obstacles and materials. Each is
// an H5MD element with steps and times of its own.

#include "io/hdf5.hpp"
#include "io/result_reader.hpp"
#include "io/result_writer.hpp"

namespace carom {

void append_extras(hid_t file, std::int64_t step, const FrameView& frame);

/// Removes those of the frames from `count` on.
void keep_extras(hid_t file, std::int64_t count);

/// Adds them to a frame that has its particles.
void read_extras(hid_t file, std::int64_t step, StoredFrame& frame);

}  // namespace carom
