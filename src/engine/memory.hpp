#pragma once

// What an engine needs of its device's memory.

#include "carom/device.hpp"
#include "carom/engine_options.hpp"
#include "dynamics/state.hpp"

namespace carom {

/// About how many bytes of device memory an engine takes.
std::size_t engine_bytes(std::size_t particles, const Physics& physics, const EngineOptions& options);
/// What steps, bonds or cores other than 1 add to that, if each particle has about so many others in range.
std::size_t interaction_bytes(std::size_t particles, double neighbours, const EngineOptions& options);

/// Throws `InputError` if the device has too little.
void require_room(const Device& device, const State& state, const EngineOptions& options);
/// In events.
int log_capacity_for(const State& state, const EngineOptions& options);

}  // namespace carom
