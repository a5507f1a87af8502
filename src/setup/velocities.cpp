#include "setup/velocities.hpp"

#include "base/interruption.hpp"
#include "dynamics/random.hpp"
#include "engine/stage_kind.hpp"
#include "setup/compensated_sum.hpp"

namespace carom {

void draw_velocities(System& system, double temperature, const Physics& physics, std::uint64_t seed,
                     std::uint32_t stream) {
  system.velocity = interruptible_copies(system.size(), Vec3{});
  if (temperature == 0) return;
  if (system.has_fixed_species()) {
    System mobile = mobile_part(system);
    mobile.materials.clear();
    // This stands for the fixed particles, which take up momentum.
    mobile.obstacles.emplace_back();
    draw_velocities(mobile, temperature, physics, seed, stream);
    for (std::size_t i = 0, next = 0; i < system.size(); ++i)
      system.velocity[i] = system.is_fixed(i) ? Vec3{} : mobile.velocity[next++];
    return;
  }
  std::array<CompensatedSum, 3> momentum;
  CompensatedSum mass;
  for (std::uint32_t i = 0; i < system.size(); ++i) {
    allow_interruption(i);
    Random random(seed, stream, i);
    const double speed = 1 / std::sqrt(system.mass[i]);
    for (int axis = 0; axis < system.box.dimensions; ++axis) {
      system.velocity[i][axis] = speed * random.normal();
      momentum[axis] += system.mass[i] * system.velocity[i][axis];
    }
    mass += system.mass[i];
  }
  // A lone particle keeps its momentum, which is all the motion it has.
  const double share = system.size() > 1 ? 1 / mass.value() : 0;
  const Vec3 drift = share * Vec3{momentum[0].value(), momentum[1].value(), momentum[2].value()};
  CompensatedSum twice_energy;
  for (std::size_t i = 0; i < system.size(); ++i) {
    allow_interruption(i);
    system.velocity[i] = system.velocity[i] - drift;
    twice_energy += system.mass[i] * dot(system.velocity[i], system.velocity[i]);
  }
  const double factor = std::sqrt(temperature * kind_of(system, physics).freedom / twice_energy.value());
  for (std::size_t i = 0; i < system.size(); ++i) {
    allow_interruption(i);
    system.velocity[i] = factor * system.velocity[i];
  }
}

}  // namespace carom
