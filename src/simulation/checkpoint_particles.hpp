#pragma once

#include "io/checkpoint.hpp"
#include "io/result_reader.hpp"

namespace carom {

/// The checkpoint's particles, with the box and radii at the start of its stage.
System starting_system_of(const Checkpoint& checkpoint);

/// The checkpoint's moment, as a frame would show it.
StoredFrame frame_of(const Checkpoint& checkpoint);

}  // namespace carom
