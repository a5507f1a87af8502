#pragma once

#include <optional>

#include "carom/system.hpp"

namespace carom {

/// `worst_overlap(system).relative`, bit for bit, if the system is small and fills a plain grid evenly.
///
/// At 4,000 particles the general search takes several times as long, and more than a GPU needs for a short
/// stage.
std::optional<double> quick_worst_overlap(const System& system);

}  // namespace carom
