// The constants here are part of what a seed means, and never change.

#include "setup/inserted.hpp"

#include "base/interruption.hpp"
#include "dynamics/streams.hpp"
#include "setup/geometry.hpp"

namespace carom {
namespace {

/// The mean squared end-to-end distance over bonds x bond length^2, in a melt of long tangent chains.
constexpr double melt_characteristic_ratio = 1.5;
constexpr int tries_per_bead = 48;
/// The first tries keep to the direction of the bond before.
constexpr int stiff_tries = 16;
constexpr std::size_t most_retreats_in_one_place = 1024;

/// Growth lengthens the bonds, but has no time to spread a long chain. So a shrunken walk is made stiff
/// enough to have the extent of the full-sized coil, and crumples as it grows.
double least_bond_cosine(double scale) {
  const double ratio = melt_characteristic_ratio / (scale * scale);
  return std::min(0.8, 2 * (ratio - 1) / (ratio + 1) - 1);
}

class MoleculeWalk {
 public:
  MoleculeWalk(Inserted& inserted, std::uint64_t seed)
      : inserted_(inserted),
        system_(inserted.system),
        position_(inserted.position),
        random_(seed, streams::molecules, 0),
        least_cosine_(least_bond_cosine(inserted.scale)),
        is_placed_(position_.size()) {}

  void place(const std::vector<BondGraph::Bead>& molecule) {
    molecule_ = &molecule;
    path_.clear();
    find_ring();
    std::size_t furthest = 0;
    std::size_t retreats = 0;
    while (path_.size() < molecule.size()) {
      allow_interruption(turn_++ * 16);
      const bool may_retreat = retreats < most_retreats_in_one_place && spare_retreats_ > 0;
      if (!advance(may_retreat)) {
        --spare_retreats_;
        // Mostly a short way, and twice as far half as often.
        const std::size_t back = std::size_t{2} << std::countr_zero(++retreats);
        retreat_to(std::min(path_.size(), furthest - std::min(furthest, back)));
      } else if (path_.size() > furthest) {
        ++furthest;
        ++spare_retreats_;
        retreats = 0;
      }
    }
  }

  [[nodiscard]] bool is_flawless() const { return is_flawless_; }

 private:
  struct Move {
    std::uint32_t id = 0;
    /// In a ring: the places of the two beads between which the rest is missing.
    std::size_t low = 0;
    std::size_t high = 0;
    /// False if the bead's bonds could not all be met.
    bool fits = true;
  };

  /// Lists the beads in their order round the ring, if the molecule is one.
  void find_ring() {
    ring_.clear();
    const auto links = [&](std::uint32_t id) { return inserted_.graph.links(id); };
    if (std::ranges::any_of(*molecule_, [&](BondGraph::Bead bead) { return links(bead.id).size() != 2; }))
      return;
    ring_ = {(*molecule_)[0].id, (*molecule_)[1].id};
    while (ring_.size() < molecule_->size()) {
      const auto both = links(ring_.back());
      ring_.push_back(both[both[0].other == ring_[ring_.size() - 2] ? 1 : 0].other);
    }
  }

  /// Adds a bead. If it may not fail, it leaves a flaw instead.
  bool advance(bool may_fail) {
    Move move;
    bool is_good = false;
    for (int attempt = 0; attempt < tries_per_bead && !is_good; ++attempt) {
      move = ring_.empty() ? branch_move(attempt < stiff_tries) : ring_move();
      is_good = move.fits && clears_walls(move.id) && inserted_.is_free(move.id);
    }
    if (!is_good && may_fail) return false;
    is_flawless_ = is_flawless_ && is_good && keeps_bonds(move.id);
    inserted_.add(move.id);
    is_placed_[move.id] = true;
    path_.push_back(move);
    return true;
  }

  void retreat_to(std::size_t beads) {
    for (; path_.size() > beads; path_.pop_back()) {
      is_placed_[path_.back().id] = false;
      inserted_.grid.remove_last();
    }
  }

  Move first_move(std::uint32_t id) {
    position_[id] = inserted_.draw_position(inserted_.scale * system_.radius[id], random_);
    return {id, 0, ring_.size()};
  }

  Move branch_move(bool is_stiff) {
    const std::vector<BondGraph::Bead>& beads = *molecule_;
    const auto [id, parent] = beads[path_.size()];
    if (path_.empty()) return first_move(id);
    const std::uint32_t anchor = beads[parent].id;
    Vec3 direction = draw_direction();
    if (is_stiff && parent > 0) {
      const Vec3 before = position_[anchor] - position_[beads[beads[parent].parent].id];
      while (dot(direction, before) < least_cosine_ * norm(before)) direction = draw_direction();
    }
    position_[id] = position_[anchor] + draw_length(id, anchor) * direction;
    return {id};
  }

  /// A ring grows as a ribbon, whose two edges take turns at random. It can be closed at any step, and is
  /// neither knotted nor linked with another.
  Move ring_move() {
    if (path_.empty()) return first_move(ring_[0]);
    Move move = path_.back();
    const bool on_low_edge = path_.size() > 1 && random_.uniform() < 0.5;
    const std::uint32_t anchor = ring_[(on_low_edge ? move.low : move.high) % ring_.size()];
    const std::uint32_t opposite = ring_[(on_low_edge ? move.high : move.low) % ring_.size()];
    move.id = ring_[on_low_edge ? ++move.low : --move.high];
    const double length = draw_length(move.id, anchor);
    if (anchor == opposite) {
      position_[move.id] = position_[anchor] + length * draw_direction();
      move.fits = true;
      return move;
    }
    const double contact = inserted_.scale * inserted_.table.contact(system_, move.id, opposite);
    const double width = move.high - move.low == 1
                             ? draw_length(move.id, opposite)
                             : std::max(length, contact) * (1 + 0.4 * random_.uniform());
    const Vec3 across = position_[opposite] - position_[anchor];
    const double gap = norm(across);
    const double along = (length * length - width * width + gap * gap) / (2 * gap);
    move.fits = std::abs(along) < length;
    Vec3 aside = draw_direction();
    aside = aside - (dot(aside, across) / (gap * gap)) * across;
    const Vec3 to_apex = move.fits ? (along / gap) * across +
                                         (std::sqrt(length * length - along * along) / norm(aside)) * aside
                                   : length * draw_direction();
    position_[move.id] = position_[anchor] + to_apex;
    return move;
  }

  Vec3 draw_direction() {
    for (;;) {
      Vec3 point;
      for (int axis = 0; axis < system_.box.dimensions; ++axis) point[axis] = 2 * random_.uniform() - 1;
      if (const double size = norm(point); size < 1) return (1 / size) * point;
    }
  }

  /// Uniform in the volume between the limits, but for a margin.
  double draw_length(std::uint32_t id, std::uint32_t other) {
    const Bond& bond = system_.interactions.bonds[inserted_.graph.link(id, other)->bond];
    const int dimensions = system_.box.dimensions;
    const double inner =
        particle_volume(dimensions, bond.shortest / bond.longest) / particle_volume(dimensions, 1);
    const double share = inner + (1 - inner) * (0.01 + 0.98 * random_.uniform());
    return inserted_.scale * bond.longest * dimension_root(dimensions, share);
  }

  [[nodiscard]] bool clears_walls(std::uint32_t id) const {
    return position_[id] == clear_of_walls(system_.box, position_[id], inserted_.scale * system_.radius[id]);
  }

  [[nodiscard]] bool keeps_bonds(std::uint32_t id) const {
    return std::ranges::all_of(inserted_.graph.links(id), [&](BondGraph::Link link) {
      if (!is_placed_[link.other]) return true;
      const Bond& bond = system_.interactions.bonds[link.bond];
      const double length = norm(position_[id] - position_[link.other]) / inserted_.scale;
      return length > bond.shortest && length < bond.longest;
    });
  }

  Inserted& inserted_;
  const System& system_;
  std::vector<Vec3>& position_;
  Random random_;
  double least_cosine_;
  std::vector<bool> is_placed_;
  const std::vector<BondGraph::Bead>* molecule_ = nullptr;
  std::vector<std::uint32_t> ring_;
  std::vector<Move> path_;
  /// Each new bead earns one, which keeps the time linear where retreats do not help.
  std::size_t spare_retreats_ = 10'000;
  std::size_t turn_ = 0;
  bool is_flawless_ = true;
};

}  // namespace

bool walk_molecules(Inserted& inserted, std::uint64_t seed) {
  auto molecules = inserted.graph.molecules();
  std::stable_sort(molecules.begin(), molecules.end(),
                   [](const auto& a, const auto& b) { return a.size() > b.size(); });
  MoleculeWalk walk(inserted, seed);
  for (const auto& molecule : molecules) walk.place(molecule);
  return walk.is_flawless();
}

}  // namespace carom
