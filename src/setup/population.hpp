#pragma once

#include "setup/cohort.hpp"

namespace carom {

/// The sizes, masses and species of a generated start: first the chains, bead after bead, and then the free
/// particles, a species after another.
System populate(const Config& config, const std::vector<Cohort>& cohorts);

}  // namespace carom
