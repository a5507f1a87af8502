#include "base/bond_graph.hpp"

#include <algorithm>
#include <numeric>

#include "base/interruption.hpp"

namespace carom {

BondGraph::BondGraph(const System& system) {
  const std::vector<Bond>& bonds = system.interactions.bonds;
  if (bonds.empty()) return;
  starts_ = interruptible_copies<std::size_t>(system.radius.size() + 1, 0);
  for (const Bond& bond : bonds) {
    ++starts_[bond.first];
    ++starts_[bond.second];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  links_ = interruptible_copies(2 * bonds.size(), Link{});
  for (std::uint32_t index = 0; index < bonds.size(); ++index) {
    allow_interruption(index);
    links_[--starts_[bonds[index].first]] = {bonds[index].second, index};
    links_[--starts_[bonds[index].second]] = {bonds[index].first, index};
  }
  for (std::size_t id = 0; id + 1 < starts_.size(); ++id) {
    allow_interruption(id);
    std::sort(links_.data() + starts_[id], links_.data() + starts_[id + 1],
              [](Link a, Link b) { return a.other < b.other; });
  }
}

const BondGraph::Link* BondGraph::link(std::uint32_t from, std::uint32_t to) const {
  const std::span<const Link> own = links(from);
  const auto found = std::partition_point(own.begin(), own.end(), [&](Link one) { return one.other < to; });
  return found != own.end() && found->other == to ? &*found : nullptr;
}

std::vector<BondGraph::Bead> BondGraph::reached_from(std::uint32_t root, std::vector<bool>& seen) const {
  std::vector<Bead> beads{{root, 0}};
  seen[root] = true;
  for (std::uint32_t done = 0; done < beads.size(); ++done) {
    allow_interruption(done + 1);
    for (const Link& next : links(beads[done].id)) {
      if (!seen[next.other]) beads.push_back({next.other, done});
      seen[next.other] = true;
    }
  }
  return beads;
}

std::vector<std::vector<BondGraph::Bead>> BondGraph::molecules() const {
  const auto rank = [&](Bead bead) { return links(bead.id).size() == 2 ? 0 : links(bead.id).size(); };
  std::vector<std::vector<Bead>> all;
  std::vector<bool> found(starts_.size());
  std::vector<bool> ordered(starts_.size());
  for (std::uint32_t id = 0; id + 1 < starts_.size(); ++id) {
    allow_interruption(id);
    if (found[id] || links(id).empty()) continue;
    const std::vector<Bead> beads = reached_from(id, found);
    const auto root =
        std::max_element(beads.begin(), beads.end(), [&](Bead a, Bead b) { return rank(a) < rank(b); });
    all.push_back(reached_from(root->id, ordered));
  }
  return all;
}

void make_molecules_whole(System& system) {
  for (const std::vector<BondGraph::Bead>& beads : BondGraph(system).molecules()) {
    system.wraps.resize(system.size());
    for (const auto [id, place] : std::span(beads).subspan(1)) {
      const std::uint32_t parent = beads[place].id;
      const Vec3 apart = system.box.edges().fractions(system.position[parent] - system.position[id]);
      for (int axis = 0; axis < 3; ++axis) {
        if (!system.box.periodic(axis)) continue;
        system.wraps[id][axis] = system.wraps[parent][axis] + std::lround(apart[axis]);
      }
    }
    // A fixed particle is always shown inside the box, so its molecule goes there.
    const auto anchor =
        std::ranges::find_if(beads, [&](BondGraph::Bead bead) { return system.is_fixed(bead.id); });
    if (anchor == beads.end()) continue;
    const Wraps shift = system.wraps[anchor->id];
    for (const BondGraph::Bead bead : beads) {
      for (int axis = 0; axis < 3; ++axis) system.wraps[bead.id][axis] -= shift[axis];
    }
  }
}

}  // namespace carom
