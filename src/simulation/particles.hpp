#pragma once

#include "carom/engine.hpp"

// Particles in the forms that a run hands out.

namespace carom {

/// One of a snapshot's arrays, on the host.
std::vector<Vec3> download(const Snapshot& snapshot, const Vec3* values);

std::vector<Vec3> unwrapped_positions(const System& system);

/// Divides the box and the positions by `factor`.
void shrink_box(double factor, Box& box, std::vector<Vec3>& positions);

void scale_bonds(std::vector<Bond>& bonds, double factor);

/// The digest as summaries give it.
std::string digest_text(const State& state);

}  // namespace carom
