#pragma once

#include <span>

#include "carom/system.hpp"

namespace carom::measure {

/// The sets of two or more particles that bonds connect, each as a tree.
struct Molecules {
  struct Bead {
    std::uint32_t id;
    /// The place, within the molecule, of an earlier bead that it is bonded to; 0 for the first.
    std::uint32_t parent;
  };
  struct Molecule {
    /// Its beads in `beads`. Those of a linear chain go from one end to the other.
    std::size_t first;
    std::size_t size;
    bool is_linear;
  };

  Molecules(std::size_t particles, std::span<const Bond> bonds);

  std::vector<Bead> beads;
  std::vector<Molecule> all;
};

}  // namespace carom::measure
