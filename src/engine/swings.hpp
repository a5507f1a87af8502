// How a wall's vibration goes on from one stage to the next.
#pragma once

#include "dynamics/state.hpp"

namespace carom {

/// `earlier`, with the walls that vibrate brought to the moment of `progress`. Their faces are at rest.
Swings swings_at(const Physics& physics, const Progress& progress, Swings earlier);

/// Whether `settle_faces` would change anything.
bool has_unsettled_face(const System& system, const Physics& physics);

/// Shows the walls that this physics vibrates at their rest positions, and the others where they stand.
/// Positions count from the low faces, so they move too.
///
/// A wall that gets a new amplitude goes on from where it stands, at the phase that puts it there. If the new
/// swing does not reach that far, it starts from its end, and its rest position moves.
void settle_faces(System& system, const Physics& physics);

}  // namespace carom
