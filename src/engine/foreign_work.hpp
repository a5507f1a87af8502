#pragma once

#include "carom/device.hpp"

namespace carom {

/// Waits for all that this process has queued on a GPU, through any library. That spoils a graph that another
/// library is capturing, so no destructor may call it. Only CUDA builds have it.
void wait_for_foreign_work(Device& gpu);

}  // namespace carom
