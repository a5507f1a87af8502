// The constants here are part of what a seed means, and never change.

#include "setup/inserted.hpp"

#include "base/interruption.hpp"
#include "base/pair_search.hpp"
#include "setup/geometry.hpp"
#include "setup/pair_table.hpp"

namespace carom {
namespace {

constexpr int sweeps_per_search = 25;
/// Searches in a row that may pass without a tenth less of flaws.
constexpr int most_idle_searches = 12;

/// Two particles that are close and not bonded.
struct NearPair {
  std::uint32_t first;
  std::uint32_t second;
  double contact;

  // NOLINTNEXTLINE(modernize-use-nullptr): the 0 is the compiler's own.
  auto operator<=>(const NearPair&) const = default;
};

/// Sorted, so that the result does not depend on how the search works.
std::vector<NearPair> near_pairs(const System& system, const BondGraph& graph, const PairTable& table) {
  constexpr double reach = 1.5;
  const std::vector<double> radii = table.core_radii(system);
  const PairSearch search(system, radii, 1.01 * reach);
  std::vector<NearPair> pairs;
  search.for_each_pair([&](std::uint32_t a, std::uint32_t b, double /*squared*/) {
    const double contact = table.contact(system, a, b);
    if (a != b && graph.link(a, b) == nullptr && norm(shortest_way(system, a, b)) < reach * contact)
      pairs.push_back({std::min(a, b), std::max(a, b), contact});
  });
  std::sort(pairs.begin(), pairs.end());
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  return pairs;
}

/// Mends each flaw in turn, with some room to spare, and returns the sum of their sizes.
double mend_flaws(System& system, const std::vector<NearPair>& pairs) {
  std::vector<Vec3>& position = system.position;
  double flaws = 0;
  const auto set_distance = [&](std::uint32_t a, std::uint32_t b, Vec3 apart, double wanted) {
    const double distance = norm(apart);
    const Vec3 push = distance > 0 ? ((wanted / distance - 1) / 2) * apart : Vec3{wanted / 2, 0, 0};
    position[a] = position[a] - push;
    position[b] = position[b] + push;
    flaws += std::abs(wanted - distance);
  };
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    allow_interruption(k);
    const auto [a, b, contact] = pairs[k];
    const Vec3 apart = shortest_way(system, a, b);
    if (norm(apart) < (1 + 1e-6) * contact) set_distance(a, b, apart, 1.02 * contact);
  }
  for (const auto& [a, b, shortest, longest] : system.interactions.bonds) {
    const Vec3 apart = position[b] - position[a];
    const double room = longest - shortest;
    if (norm(apart) < shortest + 1e-3 * room) set_distance(a, b, apart, shortest + 0.3 * room);
    if (norm(apart) > longest - 1e-3 * room) set_distance(a, b, apart, longest - 0.3 * room);
  }
  for (std::size_t id = 0; system.box.has_walls() && id < system.size(); ++id) {
    const Vec3 clear = clear_of_walls(system.box, position[id], system.radius[id]);
    flaws += norm(clear - position[id]);
    position[id] = clear;
  }
  return flaws;
}

}  // namespace

bool relax(System& system, const BondGraph& graph) {
  const PairTable table(system);
  double least_flaws = never;
  for (int idle = 0; idle < most_idle_searches; ++idle) {
    const std::vector<NearPair> pairs = near_pairs(system, graph, table);
    const double flaws = mend_flaws(system, pairs);
    if (flaws == 0) return true;
    if (flaws < 0.9 * least_flaws) std::tie(least_flaws, idle) = std::pair{flaws, 0};
    for (int sweep = 1; sweep < sweeps_per_search; ++sweep) {
      if (mend_flaws(system, pairs) == 0) break;
    }
  }
  return false;
}

}  // namespace carom
