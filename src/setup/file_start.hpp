#pragma once

#include "setup/build_system.hpp"

namespace carom {

/// The system of `system.file`, completed from the config and free of overlaps. It has no velocities if they
/// are to be drawn. Throws `InputError`.
System load_start(const Config& config, const SetupHooks& hooks);

/// Shrinks every diameter to remove overlaps up to `tolerance`, with a warning, and throws `InputError` for
/// larger ones. Messages start with `source`, and give each particle's line if there are `lines`.
void remove_overlaps(System& system, double tolerance, const std::string& source, const SetupHooks& hooks,
                     const std::vector<std::int64_t>& lines = {});

}  // namespace carom
