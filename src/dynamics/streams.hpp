#pragma once

#include <cstdint>

/// Who draws which of a seed's random numbers. The numbers here are part of what a seed means, and never
/// change.
namespace carom::streams {

// A stage has a stream of its own, in which a particle draws under its id. No particle has these ids.
inline constexpr std::uint32_t swaps_id = ~0U;
inline constexpr std::uint32_t barostat_id = ~1U;
inline constexpr std::uint32_t kinetic_energy_id = ~2U;
inline constexpr std::uint32_t crystal_sites_id = ~16U;
inline constexpr std::uint32_t tethered_runs_id = ~17U;

// A particle's kicks count its draws from 0, and never come near these.
inline constexpr std::uint64_t direction_draw = std::uint64_t{1} << 63;
inline constexpr std::uint64_t leaving_draw = direction_draw + 1;
inline constexpr std::uint64_t first_step_draw = direction_draw + 16;

// Set-up's streams lie above those of the stages.
inline constexpr std::uint32_t velocities = 0x8000'0000;
inline constexpr std::uint32_t sizes = velocities + 1;
inline constexpr std::uint32_t lattice_sites = velocities + 2;
inline constexpr std::uint32_t insertion = velocities + 3;
inline constexpr std::uint32_t growth_velocities = velocities + 4;
inline constexpr std::uint32_t molecules = velocities + 5;
inline constexpr std::uint32_t slab = velocities + 6;
inline constexpr std::uint32_t nucleus = velocities + 15;
/// Each leg of growth takes the next one.
inline constexpr std::uint32_t growth = velocities + 16;

}  // namespace carom::streams
