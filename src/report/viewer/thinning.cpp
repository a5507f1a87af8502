#include "report/viewer/thinning.hpp"

#include <numeric>

#include "base/bond_graph.hpp"
#include "dynamics/random.hpp"

namespace carom::report {

std::vector<std::uint32_t> sample_of_particles(const System& system, std::size_t most) {
  std::vector<std::uint32_t> ids(system.size());
  std::iota(ids.begin(), ids.end(), 0);
  if (ids.size() <= most) return ids;

  // The lowest lots are kept.
  std::vector<std::uint64_t> lots(ids.size());
  for (const std::uint32_t id : ids) lots[id] = philox({id, 0, 0, 0}, {})[0];
  // A molecule draws one lot. A network draws one for each patch of this many beads.
  const std::size_t patch = std::max<std::size_t>(most / 200, 1);
  for (const auto& beads : BondGraph(system).molecules()) {
    for (std::size_t k = 0; k < beads.size(); ++k) lots[beads[k].id] = lots[beads[k - k % patch].id];
  }
  // Rare species take a hundredth of the sample at the most.
  std::vector<std::size_t> counts(system.species_names.size());
  for (const std::int32_t species : system.species) ++counts[species];
  for (const std::uint32_t id : ids) {
    if (counts[system.species[id]] * counts.size() * 100 <= most) lots[id] = 0;
  }

  std::ranges::nth_element(ids, ids.begin() + static_cast<std::ptrdiff_t>(most), {},
                           [&](std::uint32_t id) { return std::pair(lots[id], id); });
  ids.resize(most);
  std::ranges::sort(ids);
  return ids;
}

std::vector<std::size_t> sample_of_frames(std::size_t count, std::size_t most) {
  if (count == 1 || most < 2) return {count - 1};
  const std::size_t stride = (count - 2) / (most - 1) + 1;
  std::vector<std::size_t> indices{0};
  for (std::size_t index = (count - 2) % stride + 1; index < count; index += stride) indices.push_back(index);
  return indices;
}

}  // namespace carom::report
