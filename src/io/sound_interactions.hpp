#pragma once

#include <span>

#include "carom/interactions.hpp"

namespace carom {

/// Whether stored interactions are in order, and name only particles, species and steps that exist.
/// `species` holds each particle's, and is itself sound.
bool are_sound(const Interactions& interactions, std::span<const std::int32_t> species,
               std::size_t species_count);

}  // namespace carom
