#include "simulation/prospects.hpp"

#include <fmt/format.h>

#include "setup/stage_physics.hpp"

namespace carom {
namespace {

bool has_count(const Stop& stop) { return stop.collisions != Stop{}.collisions; }

/// Whether pistons have drawn back so far that the gas will not make up its count. Its collisions come no
/// faster than 1 / volume, even at a constant kT.
bool has_thinned_out(const Outlook& outlook) {
  const auto& [stage, kind, start, stop, progress] = outlook;
  if (!kind.changes_volume || kind.is_pressed || !start.interactions.plain()) return false;
  const Physics physics = stage_physics(stage);
  double growth = 1;
  for (int wall = 0; wall < 2 * start.box.dimensions; wall += 2) {
    const int axis = wall / 2;
    const double speed = physics.walls[wall + 1].velocity[axis] - physics.walls[wall].velocity[axis];
    growth *= 1 + speed * progress.time / start.box.length[axis];
  }
  return growth > (stop.collisions / 2 > progress.counts.collisions ? 1e3 : 1e5);
}

}  // namespace

std::string judge_block(const Outlook& outlook, std::int64_t halts, Prospects& prospects) {
  const auto& [stage, kind, start, stop, progress] = outlook;
  const bool is_timed = stop.time != never || stage.compress;
  if (!is_timed && kind.is_lone && !start.has_fixed_species())
    return "a lone particle has nothing to collide with; give the stage a time";
  if (!is_timed && has_thinned_out(outlook))
    return "a piston has drawn back until the particles hardly collide any more; give the stage a time";

  // Work that brings the end no nearer, in events. A halt visits every particle, and has a cost of its own.
  const auto particles = static_cast<double>(start.size());
  const auto since = [&](std::int64_t EventCounts::*events) {
    return static_cast<double>(outlook.progress.counts.*events - prospects.counts.*events);
  };
  const double steps = since(&EventCounts::step_events);
  const double hops = kind.comes_to_rest() ? since(&EventCounts::wall_hits) / 4 : 0;
  const double halted = kind.cools_freely() ? static_cast<double>(halts - prospects.halts) : 0;
  const double halting = halted * (particles + 1000) / 10;
  const double patience = 1000 * (particles + 1000);
  if (std::max({steps, hops, halting}) < patience) return {};

  const double collisions = since(&EventCounts::collisions);
  // Among grains that cool or settle, collisions only get rarer, so this is the least that is left to do.
  const double repeats = std::min(
      has_count(stop) ? static_cast<double>(stop.collisions - progress.counts.collisions) / collisions
                      : never,
      (stop.time - progress.time) / (progress.time - prospects.time));
  const double interval = (progress.time - prospects.time) / halted;
  prospects = {progress.time, progress.counts, halts, prospects.solid};

  if (halting >= patience && halted * particles > 1000 * collisions &&
      repeats * halting > (is_timed ? 1000 : 100) * patience)
    return fmt::format(
        "the gas has cooled until a particle collides less than once in a thousand of the stage's swaps, "
        "tests, frames or samples, which still come every {:.3g}; end the stage sooner, or space those by a "
        "`factor`",
        interval);
  if (is_timed) return {};
  if (hops >= patience && hops > 250 * collisions && repeats * hops > 100 * patience)
    return "the grains have come to rest on a surface and hardly collide any more; give the stage a time";
  if (steps >= patience && collisions == 0 && !stage.stop)
    return "the particles no longer collide, and step events do not count, so its count cannot be reached; "
           "give it a time";
  return {};
}

bool needs_every_block_judged(const StageKind& kind) {
  return kind.is_lone || kind.changes_volume || kind.cools_freely() || kind.comes_to_rest();
}

std::string why_idle(const StageKind& kind, const Progress& progress) {
  if (progress.frozen == 0) {
    return fmt::format("the particles no longer collide{}, so its count cannot be reached; give it a time",
                       progress.counts.step_events > 0 ? ", and step events do not count" : "");
  }
  if (kind.dissipates) {
    return "the particles have cooled until double precision hardly resolves their relative motion; end the "
           "stage sooner, or go on from here with new velocities";
  }
  return "the particles move together so fast that double precision hardly resolves their relative motion; "
         "end the stage sooner, or take their common velocity away";
}

}  // namespace carom
