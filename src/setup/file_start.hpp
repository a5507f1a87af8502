#pragma once

#include "setup/build_system.hpp"

namespace carom {

/// The system of `system.file`, completed from the config and free of overlaps. It has no velocities if they
/// are to be drawn. Throws `InputError`.
System load_start(const Config& config, const SetupHooks& hooks);

}  // namespace carom
