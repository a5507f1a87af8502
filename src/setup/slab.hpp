#pragma once

#include <functional>

#include "setup/build_system.hpp"

namespace carom {

/// The slab that `system.slab` asks for. Throws `InputError` if the densities or the box allow none.
SystemOutline::SlabShape plan_slab(const Config& config, const SystemOutline& outline);

/// Gives positions to a part of a system, from a seed of its own.
using FillRegion = std::function<std::vector<Vec3>(const System& part, std::uint64_t seed)>;

/// Shares the molecules and free particles at random between the slab and the rest of the box, and has each
/// region filled as if it lay between walls.
std::vector<Vec3> slab_positions(const System& system, const SystemOutline::SlabShape& slab,
                                 std::uint64_t seed, const FillRegion& fill);

/// The sizes, species and interactions of the particles with these ids, which leave no molecule in part.
System subsystem(const System& system, const std::vector<std::uint32_t>& ids);

}  // namespace carom
