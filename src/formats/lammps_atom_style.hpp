#pragma once

#include "formats/line_reader.hpp"

namespace carom {

/// What a data file has said before its atoms.
struct AtomStyleClues {
  bool has_masses = false;
  bool has_bonds = false;
};

/// The names of the columns in the section Atoms of a LAMMPS data file, from the comment on its heading or
/// else from the clues. The reader must be on that heading, and is left before the first atom.
std::vector<std::string> atom_columns(LineReader& lines, AtomStyleClues clues);

}  // namespace carom
