#pragma once

#include "carom/config.hpp"
#include "formats/frame.hpp"

namespace carom {

/// Carom's velocities are relative to the flow of a shear, and a file's may include it. Takes that flow off
/// if `system.velocities` is "streaming". Throws `InputError` if a sheared start leaves it in doubt.
void remove_flow(const Config& config, const std::string& file, Frame& frame);

}  // namespace carom
