#include "setup/population.hpp"

#include <numeric>

#include "dynamics/streams.hpp"
#include "setup/config_interactions.hpp"
#include "setup/shuffle.hpp"

namespace carom {

System populate(const Config& config, const std::vector<Cohort>& cohorts) {
  System system;
  std::size_t particles = 0;
  // Sorted sizes would make the first chains fine and the last ones coarse.
  std::vector<std::vector<std::uint32_t>> shuffled(cohorts.size());
  for (std::uint32_t k = 0; k < cohorts.size(); ++k) {
    system.species_names.push_back(cohorts[k].summary().name);
    particles += cohorts[k].summary().count;
    if (config.chains.empty() || !cohorts[k].is_sorted()) continue;
    shuffled[k].resize(cohorts[k].summary().count);
    std::iota(shuffled[k].begin(), shuffled[k].end(), 0);
    portable_shuffle(shuffled[k], {config.seed, streams::molecules, 1, k});
  }
  system.wraps = interruptible_copies(particles, Wraps{});
  system.radius.reserve(particles);
  system.mass.reserve(particles);
  system.species.reserve(particles);

  std::vector<std::size_t> taken(cohorts.size());
  const auto add = [&](std::int32_t k) {
    allow_interruption(system.radius.size());
    const std::size_t member = taken[k]++;
    const double diameter = cohorts[k].diameter(shuffled[k].empty() ? member : shuffled[k][member]);
    system.radius.push_back(diameter / 2);
    system.mass.push_back(cohorts[k].mass(diameter));
    system.species.push_back(k);
  };
  const auto sequences = chain_sequences(config, system.species_names);
  for_each_bead(config, [&](std::size_t index, std::uint32_t /*id*/, std::int64_t place) {
    add(sequences[index][place % sequences[index].size()]);
  });
  for (std::int32_t k = 0; k < std::ssize(cohorts); ++k) {
    while (taken[k] < cohorts[k].summary().count) add(k);
  }
  return system;
}

}  // namespace carom
