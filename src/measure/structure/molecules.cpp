#include "measure/structure/molecules.hpp"

#include <algorithm>
#include <numeric>

namespace carom::measure {

Molecules::Molecules(std::size_t particles, std::span<const Bond> bonds) {
  std::vector<std::size_t> starts(particles + 1);
  for (const Bond& bond : bonds) {
    ++starts[bond.first];
    ++starts[bond.second];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> partners(2 * bonds.size());
  for (const Bond& bond : bonds) {
    partners[--starts[bond.first]] = bond.second;
    partners[--starts[bond.second]] = bond.first;
  }
  const auto partners_of = [&](std::size_t id) {
    return std::span(partners).subspan(starts[id], starts[id + 1] - starts[id]);
  };

  std::vector<bool> seen(particles);
  const auto grow_from = [&](std::uint32_t root) {
    const std::size_t first = beads.size();
    bool is_linear = partners_of(root).size() == 1;
    seen[root] = true;
    beads.push_back({root, 0});
    for (std::uint32_t place = 0; first + place < beads.size(); ++place) {
      const auto others = partners_of(beads[first + place].id);
      is_linear = is_linear && others.size() <= 2;
      for (const std::uint32_t other : others) {
        if (seen[other]) continue;
        seen[other] = true;
        beads.push_back({other, place});
      }
    }
    all.push_back({first, beads.size() - first, is_linear});
  };
  // Ends go first, so that a linear chain starts from one.
  for (const bool ends_only : {true, false}) {
    for (std::uint32_t id = 0; id < particles; ++id) {
      const std::size_t count = partners_of(id).size();
      if (!seen[id] && (ends_only ? count == 1 : count > 0)) grow_from(id);
    }
  }
}

}  // namespace carom::measure
