#include "sweep/lane.hpp"

#include <algorithm>

#include "engine/gpu_limits.hpp"

namespace carom::sweep {
namespace {

/// A lane's speed is in units of one member on one core.
struct Rated {
  double speed = 0;
  Lane lane;
};

/// A GPU gains one such unit for every so many particles of a member, and at most so many from a
/// multiprocessor.
constexpr double particles_per_unit = 160;
constexpr double units_per_multiprocessor = 4;
/// So many particles fit into a multiprocessor's shared memory, in up to four members.
constexpr std::size_t particles_in_blocks = 1380;
constexpr std::size_t slots_per_multiprocessor = most_blocks_on_a_multiprocessor;

double whole_gpu_speed(const Workload& workload) {
  return std::max(static_cast<double>(workload.most_particles) / particles_per_unit, 1.0);
}

/// How many members that are too large for a block run at once.
std::size_t room_for_large(std::size_t particles, std::size_t multiprocessors, std::size_t members) {
  // In clusters, with a block for every thousand particles. They leave a few gaps.
  const std::size_t in_clusters = multiprocessors * 12 / 13 / ((particles + 999) / 1000);
  // A multiprocessor does more where it waits for fewer others, so enough members take one or two each.
  const std::size_t singly = std::min<std::size_t>(multiprocessors, most_kernels_at_once);
  return std::max(in_clusters, members >= singly ? singly : members >= singly / 2 ? singly / 2 : 0);
}

Rated sharing_the_gpu(const Workload& workload, const Resources& resources, std::size_t at_most) {
  const std::size_t particles = workload.most_particles;
  const std::size_t multiprocessors = resources.gpu_slots / slots_per_multiprocessor;
  const std::size_t room =
      particles <= particles_in_blocks
          ? multiprocessors *
                std::clamp<std::size_t>(particles_in_blocks / (particles + 40), 1, slots_per_multiprocessor)
          : room_for_large(particles, multiprocessors, at_most);
  const std::size_t width = std::clamp<std::size_t>(room, 1, at_most);
  const double share = std::min(static_cast<double>(multiprocessors) / static_cast<double>(width), 16.0);
  const double each = 1 / (1 / whole_gpu_speed(workload) + 1 / (units_per_multiprocessor * share));
  return {each * static_cast<double>(width), {width, {resources.gpu, 1, true}}};
}

}  // namespace

std::size_t members_in_memory(std::size_t free_bytes, std::size_t each, int rank, int sharers) {
  // A member's thread, file caches and tables, which matter when it is small.
  constexpr std::size_t overhead = 4'000'000;
  const std::size_t all = std::max<std::size_t>(free_bytes / (each + overhead), 1);
  return (all + sharers - 1 - rank) / sharers;
}

Lane choose_lane(const Workload& workload, const Resources& resources) {
  const bool parallel = workload.engine == EngineKind::rounds;
  const bool small = workload.most_particles <= largest_shared_member;
  const std::size_t at_most =
      std::max<std::size_t>(std::min(workload.members, resources.members_in_memory), 1);

  Rated best{parallel ? whole_gpu_speed(workload) : 1,
             {1, {resources.gpu, static_cast<int>(resources.cores), false}}};
  if (parallel && small && at_most > 1) {
    if (const Rated shared = sharing_the_gpu(workload, resources, at_most); shared.speed > best.speed)
      best = shared;
  }
  const std::size_t on_cores = std::min(at_most, resources.cores);
  if (resources.gpu.empty() || (resources.cpu_allowed && static_cast<double>(on_cores) >= best.speed)) {
    // On a CPU, `shared` only spares a short member its writing thread and its waits for the disk.
    return {on_cores, {"cpu", static_cast<int>(resources.cores / on_cores), small}};
  }
  return best.lane;
}

}  // namespace carom::sweep
