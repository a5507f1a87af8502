#include "sweep/lane.hpp"

#include <algorithm>

namespace carom::sweep {

std::size_t members_in_memory(std::size_t free_bytes, std::size_t each, int rank, int sharers) {
  // A member's thread, file caches and tables, which matter when it is small.
  constexpr std::size_t overhead = 4'000'000;
  const std::size_t all = std::max<std::size_t>(free_bytes / (each + overhead), 1);
  return (all + sharers - 1 - rank) / sharers;
}

Lane choose_lane(const Workload& workload, const Resources& resources) {
  // Speeds are in units of one member on one core, which is also about one member on one thread block. A
  // whole GPU gains one such unit for every so many particles.
  constexpr std::size_t particles_per_unit = 160;
  const bool parallel = workload.engine == EngineKind::rounds;
  const bool small = workload.most_particles <= largest_shared_member;
  const std::size_t at_most =
      std::max<std::size_t>(std::min(workload.members, resources.members_in_memory), 1);

  const std::size_t on_cores = std::min(at_most, resources.cores);
  const std::size_t on_blocks = parallel && small ? std::min(at_most, resources.gpu_slots) : 0;
  const std::size_t on_whole_gpu =
      parallel ? std::max<std::size_t>(workload.most_particles / particles_per_unit, 1) : 1;

  if (resources.gpu.empty() || (resources.cpu_allowed && on_cores >= std::max(on_blocks, on_whole_gpu))) {
    // On a CPU, `shared` only spares a short member its writing thread and its waits for the disk.
    return {on_cores, {"cpu", static_cast<int>(resources.cores / on_cores), small}};
  }
  if (on_blocks > on_whole_gpu) return {on_blocks, {resources.gpu, 1, true}};
  return {1, {resources.gpu, static_cast<int>(resources.cores), false}};
}

}  // namespace carom::sweep
