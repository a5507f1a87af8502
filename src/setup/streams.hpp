#pragma once

#include <cstdint>

/// Set-up's random streams. The numbers are part of what a seed means, and never change.
namespace carom::streams {

inline constexpr std::uint32_t velocities = 0x8000'0000;
inline constexpr std::uint32_t sizes = velocities + 1;
inline constexpr std::uint32_t lattice_sites = velocities + 2;
inline constexpr std::uint32_t insertion = velocities + 3;
inline constexpr std::uint32_t growth_velocities = velocities + 4;
inline constexpr std::uint32_t molecules = velocities + 5;
inline constexpr std::uint32_t slab = velocities + 6;
/// Each leg of growth takes the next one.
inline constexpr std::uint32_t growth = velocities + 16;

}  // namespace carom::streams
