#include "sweep/lane.hpp"

#include <algorithm>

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
constexpr double units_per_multiprocessor = 2.5;

double whole_gpu_speed(const Workload& workload) {
  return std::max(static_cast<double>(workload.most_particles) / particles_per_unit, 1.0);
}

Rated on_blocks(const Workload& workload, const Resources& resources, std::size_t at_most) {
  const std::size_t width = std::min(at_most, resources.gpu_slots);
  const double each = std::min(whole_gpu_speed(workload), units_per_multiprocessor);
  return {std::min(each * static_cast<double>(width), static_cast<double>(resources.gpu_slots)),
          {width, {resources.gpu, 1, true}}};
}

/// Each member takes a few multiprocessors, and a core that waits for them.
Rated on_parts(const Workload& workload, const Resources& resources, std::size_t at_most) {
  const std::size_t multiprocessors = resources.gpu_slots / 2;
  const std::size_t widest =
      std::clamp<std::size_t>(multiprocessors / 4, 1, std::min(at_most, resources.cores));
  const std::size_t waves = (workload.members + widest - 1) / widest;
  const std::size_t width = (workload.members + waves - 1) / waves;
  if (width == 1) return {};
  // Clusters of 16 blocks leave gaps that those of 8 would fill.
  const std::size_t each =
      multiprocessors / width >= 20 ? 16 : std::min<std::size_t>(multiprocessors / width, 8);
  const double speed =
      1 / (1 / whole_gpu_speed(workload) + 1 / (units_per_multiprocessor * static_cast<double>(each)));
  return {speed * static_cast<double>(width),
          {width, {resources.gpu, static_cast<int>(resources.cores / width), false, static_cast<int>(each)}}};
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
    for (const Rated& other :
         {on_blocks(workload, resources, at_most), on_parts(workload, resources, at_most)}) {
      if (other.speed > best.speed) best = other;
    }
  }
  const std::size_t on_cores = std::min(at_most, resources.cores);
  if (resources.gpu.empty() || (resources.cpu_allowed && static_cast<double>(on_cores) >= best.speed)) {
    // On a CPU, `shared` only spares a short member its writing thread and its waits for the disk.
    return {on_cores, {"cpu", static_cast<int>(resources.cores / on_cores), small}};
  }
  return best.lane;
}

}  // namespace carom::sweep
