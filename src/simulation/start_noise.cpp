#include "simulation/start_noise.hpp"

#include <bit>

#include "dynamics/random.hpp"

namespace carom {

std::uint64_t seed_for_start(std::uint64_t seed, const System& system, bool with_velocities) {
  std::uint64_t hash = 0;
  const auto absorb = [&](Vec3 vector) {
    // Without the exponents, so that units which differ by powers of two give the same run.
    constexpr std::uint64_t exponent = std::uint64_t{0x7FF} << 52;
    for (int axis = 0; axis < 3; ++axis)
      hash = (std::rotl(hash, 29) ^ (std::bit_cast<std::uint64_t>(vector[axis] + 0.0) & ~exponent)) *
                 0x9E3779B97F4A7C15 +
             1;
  };
  for (const Vec3 position : system.position) absorb(position);
  for (std::size_t id = 0; with_velocities && id < system.velocity.size(); ++id) absorb(system.velocity[id]);
  return philox({hash, 0, 0, 0}, {seed, 0})[0];
}

std::uint64_t seed_for_copy(std::uint64_t seed, std::uint64_t number) {
  return philox({number, 1, 0, 0}, {seed, 0})[0];
}

}  // namespace carom
