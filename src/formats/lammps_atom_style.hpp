#pragma once

#include "formats/columns.hpp"

namespace carom {

/// What a data file has said before its atoms.
struct AtomStyleClues {
  bool has_masses = false;
  bool has_bonds = false;
};

/// The columns in the section Atoms of a LAMMPS data file, from the key atom_style, the comment on its
/// heading or else the clues. The reader must be on that heading, and is left before the first atom.
Columns atom_columns(LineReader& lines, const FileKeys& keys, AtomStyleClues clues);

}  // namespace carom
