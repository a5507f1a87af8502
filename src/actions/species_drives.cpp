#include "actions/species_drives.hpp"

#include <algorithm>

namespace carom {

bool drives_by_species(const StageConfig& stage) {
  const auto is_selective = [](const auto& bath) { return bath && !bath->species.empty(); };
  return !stage.forces.empty() || is_selective(stage.langevin) || is_selective(stage.white_noise) ||
         is_selective(stage.active) || is_selective(stage.thermostat);
}

double bathed_share(const StageConfig& stage, const System& system) {
  if (!drives_by_species(stage)) return 1;
  double bathed = 0;
  for (std::int32_t species = 0; species < std::ssize(system.species_names); ++species) {
    const auto reaches = [&](const auto& bath) {
      return bath &&
             (bath->species.empty() || std::ranges::count(bath->species, system.species_names[species]) > 0);
    };
    if (reaches(stage.thermostat) || reaches(stage.langevin))
      bathed += static_cast<double>(std::ranges::count(system.species, species));
  }
  return bathed > 0 ? std::min(bathed / static_cast<double>(mobile_count(system)), 1.0) : 1;
}

bool pulls_one_particle(const StageConfig& stage, const System& system) {
  return std::ranges::any_of(stage.forces, [&](const SpeciesForce& one) {
    const auto species = std::ranges::find(system.species_names, one.species) - system.species_names.begin();
    return one.force != Vec3{} && std::ranges::count(system.species, species) == 1;
  });
}

}  // namespace carom
