#pragma once

#include <span>

#include "carom/system.hpp"

namespace carom {

/// The bonds of each particle. Without any bonds it takes no memory.
class BondGraph {
 public:
  struct Link {
    std::uint32_t other;
    /// An index into the system's bonds.
    std::uint32_t bond;
  };

  explicit BondGraph(const System& system);

  /// In the order of the other particles' ids.
  [[nodiscard]] std::span<const Link> links(std::size_t id) const {
    if (links_.empty()) return {};
    return {links_.data() + starts_[id], starts_[id + 1] - starts_[id]};
  }
  /// Null if the two are not bonded.
  [[nodiscard]] const Link* link(std::uint32_t from, std::uint32_t to) const;

  struct Bead {
    std::uint32_t id;
    /// The place in the molecule of an earlier bead that this one is bonded to; 0 for the first.
    std::uint32_t parent;
  };
  /// The sets of two or more particles that bonds join, by their lowest ids. Each is in breadth-first order
  /// from its most branched bead, or from the end of a linear chain.
  [[nodiscard]] std::vector<std::vector<Bead>> molecules() const;

 private:
  std::vector<Bead> reached_from(std::uint32_t root, std::vector<bool>& seen) const;

  std::vector<std::size_t> starts_;
  std::vector<Link> links_;
};

/// Sets the wraps so that each molecule is in one piece once unwrapped. A start file may have no image flags.
void make_molecules_whole(System& system);

}  // namespace carom
