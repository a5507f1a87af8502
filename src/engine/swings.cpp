#include "engine/swings.hpp"

#include "dynamics/sine.hpp"

namespace carom {
namespace {

double within_a_turn(double phase) { return phase - std::floor(phase); }

/// The phase at which the sine is nearest to `share`, on its way up or down as it is at `phase`.
double phase_at(double share, double phase) {
  double low = -0.25;
  double high = 0.25;
  for (int halving = 0; halving < 60; ++halving) {
    const double middle = (low + high) / 2;
    (portable_sine(middle).sine < share ? low : high) = middle;
  }
  return within_a_turn(portable_sine(phase).cosine >= 0 ? high : 0.5 - high);
}

/// The swing that a wall begins a stage with, and how far its face moves for that.
std::pair<Swing, double> settled(Swing swing, double amplitude) {
  if (amplitude == 0)
    return {{swing.phase, swing.displacement, swing.displacement}, swing.displacement - swing.face};
  const double standing = swing.displacement - swing.face;
  if (amplitude * portable_sine(swing.phase).sine != swing.displacement) {
    swing.phase = phase_at(swing.displacement / amplitude, swing.phase);
    swing.displacement = amplitude * portable_sine(swing.phase).sine;
  }
  return {{swing.phase, swing.displacement, 0}, standing - swing.displacement};
}

}  // namespace

Swings swings_at(const Physics& physics, const Progress& progress, Swings earlier) {
  for (int wall = 0; wall < wall_count; ++wall) {
    const WallPhysics& own = physics.walls[wall];
    if (own.amplitude == 0) continue;
    const double phase = within_a_turn(
        std::fma(own.frequency, progress.clock - progress.lap_length, progress.wall_phases[wall]));
    earlier[wall] = {phase, own.amplitude * portable_sine(phase).sine, 0};
  }
  return earlier;
}

bool has_unsettled_face(const System& system, const Physics& physics) {
  for (int wall = 0; wall < wall_count; ++wall) {
    if (settled(system.swings[wall], physics.walls[wall].amplitude).first != system.swings[wall]) return true;
  }
  return false;
}

void settle_faces(System& system, const Physics& physics) {
  Vec3 corner;
  for (int wall = 0; wall < wall_count; ++wall) {
    const auto [swing, shift] = settled(system.swings[wall], physics.walls[wall].amplitude);
    system.swings[wall] = swing;
    system.box.length[wall / 2] += wall % 2 == 0 ? -shift : shift;
    if (wall % 2 == 0) corner[wall / 2] = shift;
  }
  for (Vec3& position : system.position) position = position - corner;
  for (Obstacle& obstacle : system.obstacles) obstacle.centre = obstacle.centre - corner;
}

}  // namespace carom
